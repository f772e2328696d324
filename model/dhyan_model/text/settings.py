"""How a model reads its source language."""

import regex
from msgspec import UNSET, Struct, UnsetType, structs


class TextSettings(Struct, frozen=True, forbid_unknown_fields=True):
    # Unicode script names. Words in any other script are carried through as they are.
    scripts: tuple[str, ...] = ("Latin",)
    # Write Devanagari in Latin letters, so that one vocabulary serves both.
    romanise: bool = False
    # Read "aa", "ee" and "oo" as "a", "i" and "u", since people type a long vowel either way.
    # Unset is off, and is not encoded, so the hashes of models and runs that lack it stay the same.
    fold_vowels: bool | UnsetType = UNSET

    def __post_init__(self) -> None:
        if self.fold_vowels is False:
            structs.force_setattr(self, "fold_vowels", UNSET)
        if not self.scripts:
            raise ValueError("scripts is empty")
        for name in self.scripts:
            if not _is_script(name):
                raise ValueError(f"{name!r} is not the name of a Unicode script")


def _is_script(name: str) -> bool:
    try:
        return name.isidentifier() and bool(regex.compile(rf"\p{{Script={name}}}"))
    except regex.error:
        return False
