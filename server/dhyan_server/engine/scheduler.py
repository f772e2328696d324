"""Which sentence is decoded next. Knows nothing of tensors."""

import threading
from collections import deque
from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple

from dhyan_server.engine.job import Job
from dhyan_server.engine.room import Load, Room
from dhyan_server.engine.ticket import Ticket

_SHORT_CALL_TOKENS = 64


class Lane(IntEnum):
    """Each lane has its own batches, so a short call's steps stay small beside a document's."""

    SHORT = 0
    BULK = 1


class Task(NamedTuple):
    job: Job
    ticket: Ticket
    place: int  # in the ticket


class Scheduler:
    """Within a lane, tickets take turns, a sentence each."""

    def __init__(self) -> None:
        self._lanes: dict[Lane, deque[list[Task]]] = {lane: deque() for lane in Lane}
        self._change = threading.Condition(threading.Lock())
        self._closed = False

    def __len__(self) -> int:
        with self._change:
            waiting = [tasks for lane in self._lanes.values() for tasks in lane]
            return sum(len(tasks) for tasks in waiting if not tasks[0].ticket.error)

    def add(self, tasks: Iterable[Task]) -> None:
        """Queues the tasks of one ticket. Like lengths go together, which spares padding."""
        longest_last = sorted(tasks, key=lambda task: len(task.job.source))
        tokens = sum(len(task.job.source) for task in longest_last)
        with self._change:
            self._lanes[Lane.SHORT if tokens <= _SHORT_CALL_TOKENS else Lane.BULK].append(
                longest_last
            )
            self._change.notify()

    def waiting(self, lane: Lane) -> bool:
        return bool(self._lanes[lane])

    def take(self, lane: Lane, room: Room, load: Load) -> list[Task]:
        """As many tasks as can join `load`. The first that cannot keeps its turn."""
        taken: list[Task] = []
        joining = Load()
        with self._change:
            turns = self._lanes[lane]
            while turns:
                job, ticket, _ = turns[0][-1]
                if ticket.error:
                    turns.popleft()
                    continue
                load, joining = load.plus(job), joining.plus(job)
                if load.sentences > 1 and room.filled_by(load) > 1:
                    break
                if taken and joining.sentences * joining.longest > room.encoded:
                    break
                tasks = turns.popleft()
                taken.append(tasks.pop())
                if tasks:
                    turns.append(tasks)
            if turns:
                self._change.notify()  # an idle thread can take the rest
        return taken

    def wait(self) -> None:
        """Sleeps until there are tasks, or until the scheduler is closed."""
        with self._change:
            self._change.wait_for(lambda: self._closed or any(self._lanes.values()))

    def close(self) -> None:
        with self._change:
            self._closed = True
            self._change.notify_all()
