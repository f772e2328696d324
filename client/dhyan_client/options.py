"""What a caller can ask for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

AttentionLevel = Literal["tokens", "words", "none"]
OffsetUnit = Literal["code_points", "utf8", "utf16"]
Split = Literal["sentences", "none"]
TextFormat = Literal["plain", "html"]


@dataclass(frozen=True, kw_only=True)
class Options:
    """The fields of `dhyan.v1.Options`. `None` leaves the choice to the server."""

    beam_size: int | None = None
    num_hypotheses: int | None = None
    length_penalty: float | None = None
    attention: AttentionLevel | None = None
    offset_unit: OffsetUnit | None = None
    split: Split | None = None
    format: TextFormat | None = None
    glossary: Mapping[str, str] = field(default_factory=dict)
    target_prefix: str = ""
