"""The engine's front: callers submit jobs, and a thread for each core decodes them."""

import logging
import math
import threading
import time
from collections.abc import Sequence
from weakref import WeakSet

from dhyan_model.bundle import Bundle
from dhyan_model.errors import ModelError
from dhyan_model.text import END
from dhyan_server.engine.batch import Batch
from dhyan_server.engine.cache import Cache
from dhyan_server.engine.cores import available_cores
from dhyan_server.engine.cuda import CudaRuntime
from dhyan_server.engine.errors import DeviceError, EngineError
from dhyan_server.engine.job import Job, Result
from dhyan_server.engine.observer import Observer
from dhyan_server.engine.runtime import Runtime, one_line
from dhyan_server.engine.scheduler import Scheduler, Task
from dhyan_server.engine.settings import EngineSettings, Precision
from dhyan_server.engine.ticket import Ticket
from dhyan_server.engine.worker import Worker

_log = logging.getLogger(__name__)

_CLOSING_SECONDS = 1.0


class Engine:
    """Is warm and running when the constructor returns. Raises DeviceError or ModelError."""

    def __init__(
        self,
        bundle: Bundle,
        settings: EngineSettings | None = None,
        observer: Observer | None = None,
    ) -> None:
        settings = settings or EngineSettings()
        on_gpu = settings.device == "cuda"
        self.precision: Precision = settings.precision or ("float32" if on_gpu else "int8")
        self.threads = settings.threads or (1 if on_gpu else available_cores())
        runtime = (CudaRuntime if on_gpu else Runtime)(bundle, self.precision)
        self.provider = runtime.provider
        try:
            _warm_up(Batch(runtime, bundle.description))
        except Exception as error:  # onnxruntime's errors have no other common base
            kind = DeviceError if on_gpu else ModelError
            raise kind(f"{bundle.path} fails on {self.provider}: {one_line(error)}") from error

        self._description = bundle.description
        self._observer = observer or Observer()
        self._cache = Cache(settings.cache_bytes) if settings.cache_bytes else None
        self._scheduler = Scheduler()
        self._tickets: WeakSet[Ticket] = WeakSet()
        self._failure: str | None = None
        self._lock = threading.Lock()  # no ticket may slip in while `abort` fails the others
        self._workers = [
            Worker(runtime, bundle.description, self._scheduler, self._observer, self._deliver)
            for _ in range(self.threads)
        ]
        self._threads = [
            threading.Thread(target=self._work, args=[worker], name="decoder", daemon=True)
            for worker in self._workers
        ]
        for thread in self._threads:
            thread.start()

    @property
    def queued(self) -> int:
        """Sentences that wait for a place in a batch."""
        return len(self._scheduler)

    def submit(self, jobs: Sequence[Job]) -> Ticket:
        """Queues one call's sentences, or one window of a stream, and returns at once."""
        if not all(job.fits(self._description) for job in jobs):
            raise ValueError("a job does not fit the model")  # in a batch, it would fail everyone
        known: dict[int, Result] = {}
        if self._cache:
            known = self._cache.find(jobs)
            self._observer.cache(len(known), len(jobs) - len(known))
        ticket = Ticket(jobs, known)
        tasks = [Task(job, ticket, place) for place, job in enumerate(jobs) if place not in known]
        with self._lock:
            if self._failure:
                ticket.fail(EngineError(self._failure))
            elif tasks:
                self._tickets.add(ticket)
                self._scheduler.add(tasks)
        return ticket

    def stalled_for(self) -> float:
        """Seconds that the oldest running step has taken: 0 when idle, infinite when dead."""
        if self._failure:
            return math.inf
        starts = [start for worker in self._workers if (start := worker.busy_since)]
        return time.perf_counter() - min(starts) if starts else 0.0

    def abort(self, reason: str) -> None:
        """Makes every waiting and later ticket raise EngineError. Waits for no thread."""
        with self._lock:
            self._failure = self._failure or reason
            for ticket in self._tickets:
                ticket.fail(EngineError(self._failure))
        self._scheduler.close()

    def close(self) -> None:
        """Aborts what is left, and waits a moment for the threads to end."""
        self.abort("the engine was closed")
        for thread in self._threads:
            thread.join(_CLOSING_SECONDS)
        self._workers = []  # they point back here, and would hold the model until a collection

    def _work(self, worker: Worker) -> None:
        try:
            while not self._failure:
                worker.turn()
        except Exception as error:
            _log.exception("a decoding thread has died")
            self.abort(f"a decoding thread has died of {type(error).__name__}")

    def _deliver(self, task: Task, result: Result) -> None:
        job, ticket, place = task
        if self._cache:
            self._cache.add(job, result)
        if ticket.deliver(place, result) and ticket.started:
            self._observer.stage("decode", time.perf_counter() - ticket.started)


def _warm_up(batch: Batch) -> None:
    """Runs every graph, so that a broken one fails now and the first caller waits for nothing."""
    job = Job(source=(END,), prefix=(END + 1, END), forced=True)
    for _ in job.prefix:
        batch.join([Task(job, Ticket([job], {}), 0)])
        batch.step()
