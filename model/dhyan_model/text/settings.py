"""How a model reads its source language."""

import regex
from msgspec import Struct


class TextSettings(Struct, frozen=True, forbid_unknown_fields=True):
    # Unicode script names. Words in any other script are carried through as they are.
    scripts: tuple[str, ...] = ("Latin",)
    # Write Devanagari in Latin letters, so that one vocabulary serves both.
    romanise: bool = False

    def __post_init__(self) -> None:
        if not self.scripts:
            raise ValueError("scripts is empty")
        for script in self.scripts:
            try:
                regex.compile(rf"\p{{Script={regex.escape(script)}}}")
            except regex.error:
                raise ValueError(f"{script!r} is not the name of a Unicode script") from None
