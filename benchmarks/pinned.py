"""Work on given cores: a block of this process, or a real server."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import grpc

from benchmarks.load import Caller
from tests.servers import Server

# Bulk calls at beam 4 would pass the default admission budget, and be shed.
_FLAGS = ("--cache-size=0", "--max-admitted-tokens=200000")


@contextmanager
def pinned(cores: Sequence[int]) -> Iterator[None]:
    """Holds for this thread, and for the threads and processes that it starts meanwhile."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


@dataclass(frozen=True)
class Served:
    server: Server
    caller: Caller
    start_seconds: float

    def megabytes(self, field: str = "VmRSS") -> float:
        status = Path(f"/proc/{self.server.process.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6


@contextmanager
def serving(bundle: Path, cores: Sequence[int], *flags: str) -> Iterator[Served]:
    start = time.perf_counter()
    with pinned(cores):
        server = Server("--model", bundle, *_FLAGS, f"--threads={len(cores)}", *flags)
    seconds = time.perf_counter() - start
    unlimited = [("grpc.max_receive_message_length", -1)]
    with server, grpc.insecure_channel(server.address, unlimited) as channel:
        yield Served(server, Caller(channel), seconds)
