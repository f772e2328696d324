"""How an engine runs."""

from dataclasses import dataclass
from typing import Literal

from dhyan_model.bundle.graphs import Precision

__all__ = ["Device", "EngineSettings", "Precision"]

Device = Literal["cpu", "cuda"]


@dataclass(frozen=True)
class EngineSettings:
    device: Device = "cpu"
    precision: Precision | None = None  # None: int8 on the CPU, and float32 on CUDA
    threads: int | None = None  # None: `available_cores()`
    cache_bytes: int = 16 * 2**20  # 0 turns the cache off
