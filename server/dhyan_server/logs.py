"""The log: one JSON object a line, on standard error, and never a caller's text.

Lines are queued, and one thread writes them in batches. A call so pays for no system call, and a
log collector that stalls costs log lines, not translations.
"""

import contextlib
import logging
import os
import threading
import time
import traceback
from collections import deque
from datetime import UTC, datetime
from typing import Literal

import msgspec

Level = Literal["info", "warning", "error"]

_RANKS = {name.lower(): rank for name, rank in logging.getLevelNamesMapping().items()}
_BATCH_SECONDS = 0.05
_STDERR = 2

_lines: deque[dict[str, object]] = deque(maxlen=10_000)
_arrived = threading.Event()
_least_rank = logging.INFO


def configure(level: Level) -> None:
    """Takes over what libraries log, and what threads die of."""
    global _least_rank
    _least_rank = _RANKS[level]
    logging.basicConfig(level=max(_least_rank, logging.WARNING), handlers=[_Bridge()], force=True)
    logging.captureWarnings(True)
    threading.excepthook = lambda death: log("error", "thread_died", **trace(death.exc_value))


def start() -> None:
    """Until now, lines were only queued."""
    threading.Thread(target=_write_forever, name="log", daemon=True).start()


def log(level: Level, event: str, **fields: object) -> None:
    if _RANKS[level] >= _least_rank:
        _lines.append({"time": datetime.now(UTC), "level": level, "event": event, **fields})
        if not _arrived.is_set():
            _arrived.set()


def trace(error: BaseException | None) -> dict[str, object]:
    """What went wrong and where, without the message, which may quote a caller."""
    errors, stack = [], list[str]()
    while error is not None:
        errors.append(type(error).__name__)
        frames = traceback.extract_tb(error.__traceback__)
        stack += [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        error = error.__cause__
    return {"error": " from ".join(errors), "stack": stack}


def flush(seconds: float = 2) -> None:
    """Waits for the queued lines to be written, but not for ever."""
    deadline = time.monotonic() + seconds
    while _lines and time.monotonic() < deadline:
        _arrived.set()
        time.sleep(0.005)


def _write_forever() -> None:
    encoder = msgspec.json.Encoder(enc_hook=str)
    while _arrived.wait():
        time.sleep(_BATCH_SECONDS)
        _arrived.clear()
        batch = _lines.copy()
        with contextlib.suppress(OSError, UnicodeError):
            content = encoder.encode_lines(batch)
            while content:
                content = content[os.write(_STDERR, content) :]
        # Taken off only now, so that an empty queue means written.
        for _ in batch:
            _lines.popleft()


class _Bridge(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        # A record that comes with an exception tends to repeat its message.
        detail = trace(record.exc_info[1]) if record.exc_info else {"message": record.getMessage()}
        level: Level = "error" if record.levelno >= logging.ERROR else "warning"
        log(level, "library", logger=record.name, **detail)
