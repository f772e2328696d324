"""The results of recent sentences."""

import threading
from collections import OrderedDict
from collections.abc import Sequence

from dhyan_server.engine.job import Job, Result

# What Python's objects take beside the matrices, roughly.
_HYPOTHESIS_BYTES = 600
_TOKEN_BYTES = 70


class Cache:
    """Drops the least recently used results to stay within a number of bytes."""

    def __init__(self, capacity: int) -> None:
        self._free = capacity
        self._results: OrderedDict[Job, Result] = OrderedDict()
        self._lock = threading.Lock()

    def find(self, jobs: Sequence[Job]) -> dict[int, Result]:
        """The known results, by their job's place."""
        found = {}
        with self._lock:
            for place, job in enumerate(jobs):
                if result := self._results.get(job):
                    self._results.move_to_end(job)
                    found[place] = result
        return found

    def add(self, job: Job, result: Result) -> None:
        with self._lock:
            if self._results.setdefault(job, result) is result:
                self._free -= _size(job, result)
            while self._free < 0:
                self._free += _size(*self._results.popitem(last=False))


def _size(job: Job, result: Result) -> int:
    return _TOKEN_BYTES * len(job.source) + sum(
        _HYPOTHESIS_BYTES + _TOKEN_BYTES * len(each.ids) + each.attention.nbytes for each in result
    )
