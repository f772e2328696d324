"""A caller's handle on the jobs that it submitted together."""

import threading
import time
from collections.abc import Sequence

from dhyan_server.engine.errors import CancelledError
from dhyan_server.engine.job import Job, Result


class Ticket:
    """Callers use `wait` and `cancel`. The rest is the engine's."""

    def __init__(self, jobs: Sequence[Job], known: dict[int, Result]) -> None:
        self.jobs = jobs
        self.error: Exception | None = None  # once it is set, the jobs leave queue and batch
        self.submitted = time.perf_counter()
        self.started: float | None = None
        self._results = known
        self._change = threading.Lock()
        # Held while results are due. A bare lock is the cheapest wake-up that Python has.
        self._due = threading.Lock()
        self._settled = len(known) == len(jobs)
        if not self._settled:
            self._due.acquire()

    def wait(self, deadline: float | None = None) -> list[Result]:
        """The results, in the jobs' order. `deadline` is a time of `time.monotonic()`.

        Raises TimeoutError, CancelledError or EngineError, and the work is then dropped.
        """
        timeout = -1 if deadline is None else max(0, deadline - time.monotonic())
        if self._due.acquire(timeout=min(timeout, threading.TIMEOUT_MAX)):
            self._due.release()
        else:
            self.fail(TimeoutError("the deadline has passed"))
        if self.error:
            raise self.error
        return [self._results[index] for index in range(len(self.jobs))]

    def cancel(self) -> None:
        """May be called from any thread. Does nothing once the results are in."""
        self.fail(CancelledError("the call was cancelled"))

    def deliver(self, index: int, result: Result) -> bool:
        """Says whether that was the last one."""
        with self._change:
            self._results[index] = result
            return len(self._results) == len(self.jobs) and self._settle(None)

    def fail(self, error: Exception) -> None:
        with self._change:
            self._settle(error)

    def _settle(self, error: Exception | None) -> bool:
        if self._settled:
            return False
        self._settled, self.error = True, error
        self._due.release()
        return True
