"""One call's way through the engine, a window of sentences at a time."""

import time
from collections import Counter, deque
from collections.abc import Generator, Iterator
from itertools import islice
from typing import NamedTuple

from dhyan_server.engine import CancelledError, Engine, Ticket
from dhyan_server.pipeline.assembler import Assembler
from dhyan_server.pipeline.observer import Observer
from dhyan_server.pipeline.plan import Step
from dhyan_server.pipeline.results import Part

# A window closes at either size. They bound what a call holds, however slowly it is read.
WINDOW_STEPS = 256
WINDOW_TOKENS = 4096  # source tokens × hypotheses
WINDOWS_AHEAD = 2  # so that the engine has work while a window's results are written


class _Window(NamedTuple):
    steps: list[Step]
    ticket: Ticket


class Call:
    """Has passed the cheap checks, and does no work until `parts` is iterated."""

    def __init__(
        self,
        steps: Iterator[Step],
        assembler: Assembler,
        engine: Engine,
        observer: Observer,
        cost: int,
    ) -> None:
        self.cost = cost  # estimated source tokens × beam size
        self._steps = steps
        self._assembler = assembler
        self._engine = engine
        self._observer = observer
        self._windows: deque[_Window] = deque()
        self._cancelled = False

    def parts(
        self, deadline: float | None = None, window_steps: int = WINDOW_STEPS
    ) -> Generator[Part, None, None]:
        """In order, and lazily. `deadline` is a time of `time.monotonic()`.

        Smaller windows bring the first part sooner and hold less, at some cost in throughput.
        An InvalidArgumentError comes before the first part or not at all. The engine's
        TimeoutError, CancelledError and EngineError pass through. Closing drops what is left.
        """
        try:
            while len(self._windows) < WINDOWS_AHEAD and self._submit(window_steps):
                pass
            while self._windows:
                # `cancel` sets the flag first, so it is seen here or it reaches the ticket.
                if self._cancelled:
                    raise CancelledError("the call was cancelled")
                yield from self._finish(self._windows[0], deadline)
                self._windows.popleft()
                self._submit(window_steps)
        finally:
            self.cancel()

    def cancel(self) -> None:
        """May be called from any thread, at any time. `parts` then raises CancelledError."""
        self._cancelled = True
        for window in self._windows.copy():
            window.ticket.cancel()

    def _submit(self, window_steps: int) -> bool:
        """Prepares and queues the next window, if there is one."""
        started = time.perf_counter()
        steps, jobs, tokens = [], [], 0
        for step in islice(self._steps, window_steps):
            steps.append(step)
            for job in step.jobs:
                jobs.append(job)
                tokens += len(job.source) * job.num_hypotheses
            if tokens >= WINDOW_TOKENS:
                break
        if steps:
            self._observer.stage("prepare", time.perf_counter() - started)
            self._windows.append(_Window(steps, self._engine.submit(jobs)))
        return bool(steps)

    def _finish(self, window: _Window, deadline: float | None) -> list[Part]:
        results = window.ticket.wait(deadline)
        started = time.perf_counter()
        parts, first = [], 0
        finishes: Counter[str] = Counter()
        source_tokens = target_tokens = 0
        for step in window.steps:
            own = results[first : first + len(step.jobs)]
            first += len(own)
            parts.append(part := self._assembler.part(step, own))
            if part.sentence:
                finishes[part.sentence.hypotheses[0].finish_reason] += 1
            if own:
                source_tokens += len(step.jobs[0].source)
                target_tokens += len(own[0][0].ids)
        self._observer.stage("finish", time.perf_counter() - started)
        self._observer.sentences(finishes, source_tokens, target_tokens)
        return parts
