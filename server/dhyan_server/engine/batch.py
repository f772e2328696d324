"""Sentences that are decoded together. Any of them may join or leave between two steps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dhyan_model.bundle import Description
from dhyan_model.text import END
from dhyan_server.engine.job import Result
from dhyan_server.engine.memory import PADDING, Memory
from dhyan_server.engine.room import Room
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
        self._memory = Memory(runtime, max(runtime.room.tokens, description.max_source_tokens))
        self._members: list[_Member] = []
        self._states: Tensor = None
        self._state_count = 0
        self._beams = 0  # the sum of their sizes

    def __len__(self) -> int:
        return len(self._members)

    @property
    def room(self) -> Room:
        sentences, paths, _, encoded = self._runtime.room
        return Room(sentences - len(self), paths - self._beams, self._memory.room, encoded)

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
            self._beams += task.job.beam_size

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
            else:
                self._beams -= task.job.beam_size
                self._memory.release(memory_rows)
                finished.append((task, search.result()))
        self._members = staying
        return [(task, result) for task, result in finished if not task.ticket.error]

    def _decode(self) -> Step:
        previous, parents, columns = [], [], []
        longest, widest, guided = 0, 0, False
        for _, search, memory_rows, own_columns in self._members:
            longest = max(longest, len(memory_rows))
            widest = max(widest, search.job.beam_size)
            guided |= search.guided
            for path in search.paths:
                previous.append(path.last)
                parents.append(path.row)
                columns.append(own_columns)
        feed = {
            "previous": np.array(previous),
            "parents": np.array(parents),
            "columns": np.array(columns)[:, : _padded(longest)].copy(),
            "k": np.array([min(widest, self._description.shape.target_vocabulary - END)]),
            "states": self._states,
            "keys": self._memory.keys,
            "values": self._memory.values,
        }
        outputs = self._runtime.decode(feed, [*_OUTPUTS, "log_probs"] if guided else _OUTPUTS)
        self._states, ids, log_probs, attention = outputs[:4]
        self._state_count = len(parents)
        return Step(ids.tolist(), log_probs.tolist(), attention, outputs[4] if guided else None)


def _padded(length: int) -> int:
    return -(-length // _COLUMN_MULTIPLE) * _COLUMN_MULTIPLE
