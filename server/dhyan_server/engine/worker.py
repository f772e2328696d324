"""One core's work: take sentences, step a batch, hand out results."""

import time
from collections.abc import Callable

from dhyan_model.bundle import Description
from dhyan_server.engine.batch import Batch
from dhyan_server.engine.job import Result
from dhyan_server.engine.observer import Observer
from dhyan_server.engine.runtime import Runtime
from dhyan_server.engine.scheduler import Lane, Scheduler, Task

# Sentences join a batch that is no fuller than this. The encoder is far cheaper for many at once,
# and bulk work can wait a few steps for that.
_REFILL_AT = {Lane.SHORT: 1.0, Lane.BULK: 2 / 3}


class Worker:
    """Has a batch for each lane, and shares its time equally between those that have work."""

    def __init__(
        self,
        runtime: Runtime,
        description: Description,
        scheduler: Scheduler,
        observer: Observer,
        deliver: Callable[[Task, Result], None],
    ) -> None:
        self.busy_since: float | None = None
        self._room = runtime.room
        self._scheduler = scheduler
        self._observer = observer
        self._deliver = deliver
        self._batches = {lane: Batch(runtime, description) for lane in Lane}
        self._short_credit = 0.0  # seconds that the bulk lane has had, and the short lane not

    def turn(self) -> None:
        """Runs one step, or sleeps until there is work."""
        short, bulk = self._has_work(Lane.SHORT), self._has_work(Lane.BULK)
        if short and (not bulk or self._short_credit >= 0):
            seconds = self._step(Lane.SHORT)
            self._short_credit = self._short_credit - seconds if bulk else 0.0
        elif bulk:
            seconds = self._step(Lane.BULK)
            self._short_credit = self._short_credit + seconds if short else seconds
        else:
            self._scheduler.wait()

    def _has_work(self, lane: Lane) -> bool:
        return bool(self._batches[lane]) or self._scheduler.waiting(lane)

    def _step(self, lane: Lane) -> float:
        self.busy_since = start = time.perf_counter()
        batch = self._batches[lane]
        if self._scheduler.waiting(lane):
            self._refill(lane, batch)
        if batch:
            self._observer.batch(len(batch))
            for task, result in batch.step():
                self._deliver(task, result)
        self.busy_since = None
        return time.perf_counter() - start

    def _refill(self, lane: Lane, batch: Batch) -> None:
        load = batch.load
        if self._room.filled_by(load) > _REFILL_AT[lane]:
            return
        if tasks := self._scheduler.take(lane, self._room, load):
            start = time.perf_counter()
            for _, ticket, _ in tasks:
                if ticket.started is None:
                    ticket.started = start
                    self._observer.stage("queue", start - ticket.submitted)
            batch.join(tasks)
            self._observer.stage("encode", time.perf_counter() - start)
