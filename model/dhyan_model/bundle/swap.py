"""Putting one folder in another's place."""

import ctypes
import os
import sys
from pathlib import Path

_AT_FDCWD, _RENAME_EXCHANGE = -100, 2


def replace_folder(new: Path, path: Path) -> None:
    """What stood at `path` is left in `new`'s parent.

    This is one atomic step on Linux, where the file system allows it, and otherwise two renames.
    """
    if not path.exists():
        new.rename(path)
    elif not _exchange(new, path):
        old = path.rename(new.with_suffix(".old"))
        try:
            new.rename(path)
        except BaseException:
            old.rename(path)
            raise


def _exchange(one: Path, other: Path) -> bool:
    rename = getattr(ctypes.CDLL(None), "renameat2", None) if sys.platform == "linux" else None
    if not rename:
        return False
    return not rename(_AT_FDCWD, os.fsencode(one), _AT_FDCWD, os.fsencode(other), _RENAME_EXCHANGE)
