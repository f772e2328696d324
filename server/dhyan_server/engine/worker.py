"""One core's work: take sentences, step a batch, hand out results."""

import time
from collections.abc import Callable

from dhyan_model.bundle import Description
from dhyan_server.engine.batch import Batch
from dhyan_server.engine.job import Result
from dhyan_server.engine.observer import Observer
from dhyan_server.engine.room import Room
from dhyan_server.engine.runtime import Runtime
from dhyan_server.engine.scheduler import Lane, Scheduler, Task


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
        self._scheduler = scheduler
        self._observer = observer
        self._deliver = deliver
        self._short, self._bulk = Batch(runtime, description), Batch(runtime, description)
        self._short_credit = 0.0  # seconds that the bulk lane has had, and the short lane not
        self._empty = runtime.room

    def turn(self) -> None:
        """Runs one step, or sleeps until there is work."""
        short = bool(self._short) or self._scheduler.waiting(Lane.SHORT)
        bulk = bool(self._bulk) or self._scheduler.waiting(Lane.BULK)
        if short and (not bulk or self._short_credit >= 0):
            seconds = self._step(Lane.SHORT, self._short, admit=True)
            self._short_credit = self._short_credit - seconds if bulk else 0.0
        elif bulk:
            seconds = self._step(
                Lane.BULK, self._bulk, admit=self._worth_refilling(self._bulk.room)
            )
            self._short_credit = self._short_credit + seconds if short else seconds
        else:
            self._scheduler.wait()

    def _worth_refilling(self, room: Room) -> bool:
        """The encoder is far cheaper for many sentences at once, and bulk work can wait."""
        return all(3 * free >= whole for free, whole in zip(room, self._empty, strict=True))

    def _step(self, lane: Lane, batch: Batch, *, admit: bool) -> float:
        self.busy_since = start = time.perf_counter()
        if admit and self._scheduler.waiting(lane):
            self._admit(self._scheduler.take(lane, batch.room), batch)
        if batch:
            self._observer.batch(len(batch))
            for task, result in batch.step():
                self._deliver(task, result)
        self.busy_since = None
        return time.perf_counter() - start

    def _admit(self, tasks: list[Task], batch: Batch) -> None:
        if not tasks:
            return
        start = time.perf_counter()
        for _, ticket, _ in tasks:
            if ticket.started is None:
                ticket.started = start
                self._observer.stage("queue", start - ticket.submitted)
        batch.join(tasks)
        self._observer.stage("encode", time.perf_counter() - start)
