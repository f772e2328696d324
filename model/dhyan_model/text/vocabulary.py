"""A SentencePiece vocabulary, with the special and placeholder ids that all models share."""

import io
from collections.abc import Iterable, Mapping
from typing import Self

import sentencepiece

from dhyan_model.text.protect import Kind

PAD, UNKNOWN, START, END = range(4)
SPACE = "▁"  # opens a piece that follows white space

# Each kind has this many placeholders, which a sentence uses in turn. Each placeholder has two
# ids: the even one follows white space, and the odd one, in targets only, does not.
SLOTS = 8
_PLACEHOLDERS = [
    f"{space}<{kind.name.lower()}{slot}>"
    for kind in Kind
    for slot in range(SLOTS)
    for space in (SPACE, "")
]
PLACEHOLDER_IDS = range(END + 1, END + 1 + len(_PLACEHOLDERS))


def placeholder_ids(kinds: Iterable[Kind], first_slot: int = 0) -> list[int]:
    """The placeholder of each protected span of a sentence."""
    seen = [0] * len(Kind)
    ids = []
    for kind in kinds:
        ids.append(PLACEHOLDER_IDS[2 * (kind * SLOTS + (first_slot + seen[kind]) % SLOTS)])
        seen[kind] += 1
    return ids


class Vocabulary:
    def __init__(self, model: bytes) -> None:
        self.model = model
        self._processor = sentencepiece.SentencePieceProcessor(model_proto=model)
        self.pieces: list[str] = self._processor.id_to_piece(list(range(len(self._processor))))
        self._ids = {piece: index for index, piece in enumerate(self.pieces)}

    @classmethod
    def learn(cls, counts: Mapping[str, int], size: int) -> Self:
        """Learns at most `size` BPE pieces from forms, which open with SPACE where they should."""
        model = io.BytesIO()
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=(form for form, count in counts.items() for _ in range(count)),
            model_writer=model,
            model_type="bpe",
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=0.99999,
            normalization_rule_name="identity",
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            split_by_unicode_script=False,
            pad_id=PAD,
            unk_id=UNKNOWN,
            bos_id=START,
            eos_id=END,
            control_symbols=_PLACEHOLDERS,  # which no text can spell
            minloglevel=2,
        )
        return cls(model.getvalue())

    def cut(self, form: str, dropout: float = 0.0) -> tuple[list[int], list[str]]:
        """The ids and pieces of a form. `dropout` is the chance of skipping each merge."""
        pieces = self._processor.encode(
            form, out_type=str, enable_sampling=dropout > 0, alpha=dropout
        )
        return [self._ids.get(piece, UNKNOWN) for piece in pieces], pieces
