"""A sentence as ids, with the span that each one came from."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from dhyan_model.text.normalise import Form, source_form, target_form
from dhyan_model.text.protect import Protected
from dhyan_model.text.settings import TextSettings
from dhyan_model.text.units import split_units
from dhyan_model.text.vocabulary import END, SPACE, Vocabulary, placeholder_ids

_CACHED_WORDS = 30_000

# A word's ids, and where each ends within the word.
Cut = tuple[tuple[int, ...], tuple[int, ...]]


class Encoded(NamedTuple):
    """Parallel lists, in code points. The last entry is END, with an empty span."""

    ids: list[int]
    starts: list[int]
    ends: list[int]


class Codec:
    def __init__(self, settings: TextSettings, source: Vocabulary, target: Vocabulary) -> None:
        self.settings = settings
        self.source = source
        self.target = target
        self._source_word = lru_cache(_CACHED_WORDS)(
            lambda word, _: _cut(source, source_form(word, settings), len(word), spaced=True)
        )
        self._target_word = lru_cache(_CACHED_WORDS)(
            lambda word, spaced: _cut(target, target_form(word), len(word), spaced=spaced)
        )

    def encode_source(self, text: str, protected: Sequence[Protected]) -> Encoded:
        """Spacing does not reach the model: "है ।" and "है।" give the same ids."""
        placeholders = placeholder_ids(span.kind for span in protected)
        return _encode(text, protected, self._source_word, lambda index, _: placeholders[index])

    def encode_target(
        self, text: str, protected: Sequence[Protected], placeholders: Sequence[int]
    ) -> Encoded:
        """`placeholders` has, for each protected span, the id of its twin in the source."""
        return _encode(
            text,
            protected,
            self._target_word,
            lambda index, spaced: placeholders[index] + (not spaced),
        )

    def target_text(self, ids: Sequence[int], protected: Sequence[Protected]) -> str:
        """The plain text of an output, up to END, given the source's protected spans."""
        placeholders = placeholder_ids(span.kind for span in protected)
        texts: dict[int, str] = {}
        for placeholder, span in zip(placeholders, protected, strict=True):
            texts |= {placeholder: SPACE + span.text, placeholder + 1: span.text}
        ids = ids[: ids.index(END)] if END in ids else ids
        pieces = (texts.get(token, self.target.pieces[token]) for token in ids)
        return "".join(pieces).replace(SPACE, " ").strip()


def _encode(
    text: str,
    protected: Sequence[Protected],
    cut_word: Callable[[str, bool], Cut],
    placeholder: Callable[[int, bool], int],
) -> Encoded:
    ids: list[int] = []
    starts: list[int] = []
    ends: list[int] = []
    for start, end, index in split_units(text, protected):
        spaced = not ids or text[start - 1].isspace()
        if index is None:
            word_ids, word_ends = cut_word(text[start:end], spaced)
        else:
            word_ids, word_ends = (placeholder(index, spaced),), (end - start,)
        ids += word_ids
        position = start
        for word_end in word_ends:
            starts.append(position)
            position = start + word_end
            ends.append(position)
    return Encoded([*ids, END], [*starts, len(text)], [*ends, len(text)])


def _cut(vocabulary: Vocabulary, form: Form, length: int, *, spaced: bool) -> Cut:
    """A grapheme that two pieces share goes to the first, and the last piece takes the rest."""
    if not form.text:
        return (), ()
    ids, pieces = vocabulary.cut(SPACE * spaced + form.text)
    ends, used = [], -spaced
    for piece in pieces[:-1]:
        used += len(piece)
        ends.append(form.ends[used - 1] if used else 0)
    return tuple(ids), (*ends, length)
