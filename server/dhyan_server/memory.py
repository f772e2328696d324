"""Keeping the process small and level, and the garbage collector out of the calls' way."""

import ctypes
import gc
import platform

# Results are many small tuples, freed by their counts. The default, (700, 10, 10), would have the
# collector walk them again and again while a call builds them.
_COLLECTION_THRESHOLDS = (20_000, 3, 3)

_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def configure() -> None:
    """For before any thread starts or any model loads."""
    gc.set_threshold(*_COLLECTION_THRESHOLDS)
    if _GLIBC:
        # Left to itself, glibc gives threads eight heaps a core, each of which stays at its peak,
        # and learns to put weights on them, which then grow with every reload.
        _GLIBC.mallopt(_M_ARENA_MAX, 2)
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 2 * 2**20)
        _GLIBC.mallopt(_M_TRIM_THRESHOLD, 16 * 2**20)


def settle() -> None:
    """For after a model was loaded or closed: frees what that left, and sets the rest aside."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    if _GLIBC:
        _GLIBC.malloc_trim(0)
