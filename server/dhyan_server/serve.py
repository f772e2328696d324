"""A server's life: start, watch over the engines, drain."""

import contextlib
import json
import os
import signal
import threading
import time
from collections.abc import Callable

from dhyan_server import logs, memory, metrics, watch
from dhyan_server.admission import Admission
from dhyan_server.api import Front
from dhyan_server.models import Models
from dhyan_server.settings import Settings

_STDIN = 0
_TICK_SECONDS = 0.1
_LAST_WORDS_SECONDS = 1.0


class Server:
    """Is ready when the constructor returns."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._stop_requests: list[str] = []
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda n, _: self._stop_requests.append(signal.Signals(n).name))
        memory.configure()
        self._models = Models(settings)
        self._admission = Admission(settings.max_admitted_tokens, settings.reader_timeout)
        self._metrics = metrics.serve(settings.metrics_listen) if settings.metrics_listen else None
        self._front = Front(settings, self._models, self._admission)
        self._alive = True
        memory.settle()

    def run(self) -> int:
        """Serves until it is told to stop, and gives the exit status."""
        if self._settings.exit_with_stdin:
            threading.Thread(target=self._await_end_of_input, name="stdin", daemon=True).start()
        if self._settings.reload_interval:
            watch.start(
                [*self._models.watches, *self._front.watches], self._settings.reload_interval
            )
        self._announce()
        self._tend(until=lambda: bool(self._stop_requests))
        self._drain()
        return 0 if self._alive else 1

    def _announce(self) -> None:
        addresses = {
            "listen": self._front.address,
            "metrics": self._metrics,
            "health": self._front.health_address,
        }
        ready = {name: address and str(address) for name, address in addresses.items()}
        versions = {model.name: model.version for model in self._models.current()}
        logs.log("info", "ready", **ready)
        print(json.dumps({**ready, "models": versions}), flush=True)

    def _tend(self, until: Callable[[], bool], seconds: float = float("inf")) -> None:
        end = time.monotonic() + seconds
        while not until() and time.monotonic() < end:
            time.sleep(_TICK_SECONDS)
            self._admission.sweep()
            self._models.close_retired()
            if self._models.abort_stalled(self._settings.engine_timeout):
                self._alive = False
                self._front.health.turn_dead()

    def _drain(self) -> None:
        cause = self._stop_requests[0]
        logs.log("info", "draining", cause=cause, calls=self._front.open_calls)
        self._front.health.turn_unready()
        if cause == "SIGTERM":  # only then may a balancer still be sending calls
            self._tend(self._in_a_hurry, self._settings.drain_delay)
        closed = self._front.close()
        self._tend(
            lambda: closed.is_set() or not self._front.open_calls or self._in_a_hurry(),
            self._settings.drain_timeout,
        )
        unfinished = self._front.open_calls
        # Health and reflection streams never end by themselves, so this wait has to be short.
        closed.wait(_LAST_WORDS_SECONDS)
        self._front.flush()
        logs.log("warning" if unfinished else "info", "stopped", unfinished_calls=unfinished)

    def _in_a_hurry(self) -> bool:
        return self._stop_requests.count("SIGINT") > 1

    def _await_end_of_input(self) -> None:
        with contextlib.suppress(OSError):
            while os.read(_STDIN, 4096):
                pass
        self._stop_requests.append("end of input")
