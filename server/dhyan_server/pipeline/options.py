"""What a caller may ask for. Members are named as in the proto, without its prefixes."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple


class AttentionLevel(Enum):
    TOKENS = auto()
    WORDS = auto()
    NONE = auto()


class OffsetUnit(Enum):
    CODE_POINTS = auto()
    UTF8 = auto()
    UTF16 = auto()


class Split(Enum):
    SENTENCES = auto()
    NONE = auto()


class TextFormat(Enum):
    PLAIN = auto()
    HTML = auto()


Pair = tuple[str, str]  # source, target


class Options(NamedTuple):
    beam_size: int | None = None  # None: the server's default, or num_hypotheses if that is more
    num_hypotheses: int = 1
    length_penalty: float = 1.0
    attention: AttentionLevel = AttentionLevel.TOKENS
    offset_unit: OffsetUnit = OffsetUnit.CODE_POINTS
    split: Split = Split.SENTENCES
    format: TextFormat = TextFormat.PLAIN
    glossary: Sequence[Pair] = ()
    target_prefix: str = ""
