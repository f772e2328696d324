"""A sentence as ids, with the span that each one came from."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from dhyan_model.text.graphemes import has_plain_edges, widen_to_graphemes
from dhyan_model.text.normalise import Form, model_form, target_form
from dhyan_model.text.protect import LONGEST_WORD, Protected
from dhyan_model.text.settings import TextSettings
from dhyan_model.text.units import split_units
from dhyan_model.text.vocabulary import END, SPACE, Vocabulary, placeholder_ids

_CACHED_RUNS = 30_000
_RUN = re.compile(r"\S+")

# The ids of a run of text without white space, and where each ends within the run.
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
        self._source = _Side(source, partial(model_form, settings=settings), sees_spacing=False)
        self._target = _Side(target, target_form, sees_spacing=True)

    def encode_source(self, text: str, protected: Sequence[Protected]) -> Encoded:
        """Spacing does not reach the model: "है ।" and "है।" give the same ids."""
        placeholders = placeholder_ids(span.kind for span in protected) if protected else ()
        return self._source.encode(text, protected, placeholders)

    def encode_target(
        self, text: str, protected: Sequence[Protected], placeholders: Sequence[int]
    ) -> Encoded:
        """`placeholders` has, for each protected span, the id of its twin in the source."""
        return self._target.encode(text, protected, placeholders)

    def target_text(self, ids: Sequence[int], protected: Sequence[Protected]) -> str:
        """The plain text of an output, up to END, given the source's protected spans."""
        placeholders = placeholder_ids(span.kind for span in protected)
        texts: dict[int, str] = {}
        for placeholder, span in zip(placeholders, protected, strict=True):
            texts |= {placeholder: SPACE + span.text, placeholder + 1: span.text}
        ids = ids[: ids.index(END)] if END in ids else ids
        pieces = (texts.get(token, self.target.pieces[token]) for token in ids)
        return "".join(pieces).replace(SPACE, " ").strip()


class _Side:
    """One language's way from text to ids."""

    def __init__(
        self, vocabulary: Vocabulary, form: Callable[[str], Form], *, sees_spacing: bool
    ) -> None:
        self._vocabulary = vocabulary
        self._form = form
        self._always_spaced = not sees_spacing
        self._cached_cut = lru_cache(_CACHED_RUNS)(self._cut)

    def encode(
        self, text: str, protected: Sequence[Protected], placeholders: Sequence[int]
    ) -> Encoded:
        encoded = ids, starts, ends = Encoded([], [], [])
        position = 0
        for span, placeholder in zip(protected, placeholders, strict=True):
            self._add_runs(encoded, text, position, span.start)
            spaced = self._always_spaced or not ids or text[span.start - 1].isspace()
            ids.append(placeholder + (not spaced))
            starts.append(span.start)
            ends.append(position := span.end)
        self._add_runs(encoded, text, position, len(text))
        if not has_plain_edges(text):
            widen_to_graphemes(text, starts, ends)
        ids.append(END)
        starts.append(len(text))
        ends.append(len(text))
        return encoded

    def _add_runs(self, encoded: Encoded, text: str, begin: int, stop: int) -> None:
        ids, starts, ends = encoded
        for run in _RUN.finditer(text, begin, stop):
            start, end = run.span()
            cut = self._cached_cut if end - start <= LONGEST_WORD else self._cut
            run_ids, run_ends = cut(run[0], self._always_spaced or start > begin or not ids)
            ids += run_ids
            position = start
            for run_end in run_ends:
                starts.append(position)
                ends.append(position := start + run_end)

    def _cut(self, run: str, spaced: bool) -> Cut:
        """The tokens cover the run: an invisible character goes with its neighbour."""
        units = split_units(run, ())
        if len(units) == 1:
            return self._cut_unit(run, spaced)
        ids: list[int] = []
        ends: list[int] = []
        for start, end, _ in units:
            cut = self._cached_cut if end - start <= LONGEST_WORD else self._cut
            unit_ids, unit_ends = cut(run[start:end], self._always_spaced or (spaced and not ids))
            ids += unit_ids
            ends += [start + unit_end for unit_end in unit_ends]
        return tuple(ids), (*ends[:-1], len(run)) if ids else ()

    def _cut_unit(self, unit: str, spaced: bool) -> Cut:
        """A grapheme that two pieces share goes to the first, and the last piece takes the rest."""
        form = self._form(unit)
        if not form.text:
            return (), ()
        ids, pieces = self._vocabulary.cut(SPACE * spaced + form.text)
        ends, used = [], -spaced
        for piece in pieces[:-1]:
            used += len(piece)
            ends.append(form.ends[used - 1] if used else 0)
        return tuple(ids), (*ends, len(unit))
