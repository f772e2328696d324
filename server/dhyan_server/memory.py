"""Keeping the process small, and the garbage collector out of the calls' way."""

import ctypes
import gc
import platform

# Results are many small tuples, freed by their counts. The default, 700, would have the collector
# walk them again and again while a call builds them.
_ALLOCATIONS_PER_COLLECTION = 20_000


def settle() -> None:
    """For after a model was loaded or closed: frees what that left, and sets the rest aside."""
    gc.unfreeze()
    gc.collect()
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
