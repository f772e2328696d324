"""Sentences that are decoded together. Any of them may join or leave between two steps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dhyan_model.bundle import Description
from dhyan_model.text import END, START
from dhyan_server.engine.job import Result
from dhyan_server.engine.memory import PADDING, Memory
from dhyan_server.engine.room import Load
from dhyan_server.engine.runtime import Ids, Runtime, Tensor
from dhyan_server.engine.scheduler import Task
from dhyan_server.engine.search import Search, Step

# Sources are padded to a multiple of this, so that vector units sum a sentence's weights in the
# same order however much padding follows. In int8, the last bit of a sum can change a word.
_COLUMN_MULTIPLE = 8

_OUTPUTS = ["next_states", "best_ids", "best_log_probs", "attention"]


class _Member(NamedTuple):
    task: Task
    search: Search
    memory_rows: list[int]
    columns: Ids  # the same rows, padded to the longest source that the model takes


class Batch:
    def __init__(self, runtime: Runtime, description: Description) -> None:
        self._runtime = runtime
        self._description = description
        self._memory = Memory(runtime, max(runtime.room.attended, description.max_source_tokens))
        self._members: list[_Member] = []
        self._states: Tensor = None
        self._state_count = 0

    def __len__(self) -> int:
        return len(self._members)

    @property
    def load(self) -> Load:
        jobs = [member.task.job for member in self._members]
        longest = max([len(job.source) for job in jobs], default=0)
        return Load(len(jobs), sum([job.beam_size for job in jobs]), longest)

    def join(self, tasks: Sequence[Task]) -> None:
        rows, states = self._memory.add([task.job.source for task in tasks])
        first = self._state_count if self._members else 0
        self._states = self._runtime.append(self._states, states) if first else states
        self._state_count = first + len(tasks)
        for row, (task, memory_rows) in enumerate(zip(tasks, rows, strict=True), first):
            columns = np.full(_padded(self._description.max_source_tokens), PADDING)
            columns[: len(memory_rows)] = memory_rows
            search = Search(task.job, self._description.max_target_tokens, row)
            self._members.append(_Member(task, search, memory_rows, columns))

    def step(self) -> list[tuple[Task, Result]]:
        """Decodes one token of every sentence. Returns those that this has finished."""
        step = self._decode()
        finished, staying = [], []
        row = 0
        for member in self._members:
            task, search, memory_rows, _ = member
            first_row, row = row, row + len(search.paths)
            search.advance(step, first_row)
            if search.paths and not task.ticket.error:
                staying.append(member)
                continue
            self._memory.release(memory_rows)
            if not search.paths:
                finished.append((task, search.result()))
        self._members = staying
        return finished

    def _decode(self) -> Step:
        searches = [member.search for member in self._members]
        paths = [path for search in searches for path in search.paths]
        width = _padded(max([len(member.memory_rows) for member in self._members]))
        columns = np.array([member.columns for member in self._members])[:, :width]
        widest = max([search.job.beam_size for search in searches])
        guided = True in [search.guided for search in searches]
        feed = {
            "previous": np.array([path.ids[-1] if path.ids else START for path in paths]),
            "parents": np.array([path.row for path in paths]),
            "columns": columns.repeat([len(search.paths) for search in searches], axis=0),
            "k": np.array([min(widest, self._description.shape.target_vocabulary - END)]),
            "states": self._states,
            "keys": self._memory.keys,
            "values": self._memory.values,
        }
        outputs = self._runtime.decode(feed, [*_OUTPUTS, "log_probs"] if guided else _OUTPUTS)
        self._states, ids, log_probs, attention = outputs[:4]
        self._state_count = len(paths)
        return Step(ids.tolist(), log_probs.tolist(), attention, outputs[4] if guided else None)


def _padded(length: int) -> int:
    return -(-length // _COLUMN_MULTIPLE) * _COLUMN_MULTIPLE
