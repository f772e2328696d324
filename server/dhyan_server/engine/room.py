"""How much a batch may hold. This bounds both a step's time and the server's memory."""

from typing import NamedTuple


class Room(NamedTuple):
    sentences: int
    paths: int  # the sum of their beam sizes
    tokens: int  # of their sources
    encoded: int  # tokens of one encoder run, with padding


# On a CPU, a larger batch leaves the cache and decodes no faster.
CPU_ROOM = Room(sentences=48, paths=128, tokens=2048, encoded=384)
GPU_ROOM = Room(sentences=512, paths=1024, tokens=16384, encoded=8192)
