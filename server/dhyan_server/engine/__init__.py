"""Ids in, ids out: search, continuous batching and onnxruntime."""

from dhyan_server.engine.cores import available_cores
from dhyan_server.engine.engine import Engine
from dhyan_server.engine.errors import CancelledError, DeviceError, EngineError
from dhyan_server.engine.job import Finish, Hypothesis, Job, Result
from dhyan_server.engine.observer import Observer
from dhyan_server.engine.settings import Device, EngineSettings, Precision
from dhyan_server.engine.ticket import Ticket

__all__ = [
    "CancelledError",
    "Device",
    "DeviceError",
    "Engine",
    "EngineError",
    "EngineSettings",
    "Finish",
    "Hypothesis",
    "Job",
    "Observer",
    "Precision",
    "Result",
    "Ticket",
    "available_cores",
]
