"""How a model reads its source language."""

from msgspec import Struct


class TextSettings(Struct, frozen=True, forbid_unknown_fields=True):
    # Unicode script names. Words in any other script are carried through as they are.
    scripts: tuple[str, ...] = ("Latin",)
    # Write Devanagari in Latin letters, so that one vocabulary serves both.
    romanise: bool = False
