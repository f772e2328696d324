"""Beam search for one sentence. Greedy search is a beam of one, and forcing leaves it no choice."""

from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dhyan_model.text import END
from dhyan_server.engine.job import Finish, Job, Result
from dhyan_server.engine.path import Path
from dhyan_server.engine.repetition import SUSPICIOUS, surplus

# A candidate this many nats behind the step's best is dropped, unless n-best still needs it.
PRUNING_MARGIN = 2.0

_NO_ATTENTION = np.empty((0, 0), np.float32)

_Candidate = tuple[float, int, int, float]  # total, row, token, the token's log-probability


class Step(NamedTuple):
    """The decoder's outputs, with a row for each living path of the batch."""

    best_ids: list[list[int]]  # likeliest first
    best_log_probs: list[list[float]]
    attention: NDArray[np.float32]
    log_probs: NDArray[np.float32] | None  # of every token; only while a search is `guided`


class Search:
    """A path that ends narrows the beam by one, and the search is over when none is alive."""

    def __init__(self, job: Job, max_target_tokens: int, row: int) -> None:
        self.job = job
        self.paths = [Path(None, (), 0.0, 0.0, _NO_ATTENTION, row)]
        self._guided_steps = len(job.prefix) + bool(job.after_prefix)
        self.guided = self._guided_steps > 0
        allowed = min(max_target_tokens, len(job.prefix) + 2 * len(job.source) + 12)
        self._limit = max(allowed, len(job.prefix))
        self._finished: list[tuple[Path, Finish]] = []

    def advance(self, step: Step, first_row: int) -> None:
        """Extends each path by a token. The paths' rows in `step` begin at `first_row`."""
        if self.guided:
            chosen = self._narrow(self._permitted(step, first_row))
            self.guided = len(self.paths[0].ids) + 1 < self._guided_steps
        elif self.job.beam_size == 1:
            token, log_prob = step.best_ids[first_row][0], step.best_log_probs[first_row][0]
            chosen = [(self.paths[0].total + log_prob, first_row, token, log_prob)]
        else:
            chosen = self._narrow(self._likeliest(step, first_row))

        parents, self.paths = self.paths, []
        for total, row, token, log_prob in chosen:
            parent = parents[row - first_row]
            ids = (*parent.ids, token)
            path = Path(parent, ids, total, log_prob, step.attention, row)
            if token == END:
                self._finished.append((path, Finish.FORCED if self.job.forced else Finish.END))
            elif ids.count(token) >= SUSPICIOUS and (extra := surplus(ids, self.job)):
                self._finished.append((path.without(extra), Finish.REPETITION))
            elif len(ids) >= self._limit:
                self._finished.append((path, Finish.LENGTH))
            else:
                self.paths.append(path)

    def result(self) -> Result:
        """Hypotheses that were cut only fill the places that whole ones leave."""
        found, penalty = self._finished, self.job.length_penalty
        if len(found) > 1:
            found = list({path.ids: (path, finish) for path, finish in found}.values())
            found.sort(key=lambda each: (each[1] != Finish.END, -each[0].score(penalty)))
            del found[self.job.num_hypotheses :]
            found.sort(key=lambda each: -each[0].score(penalty))
        return tuple([path.hypothesis(len(self.job.source), penalty, why) for path, why in found])

    def _likeliest(self, step: Step, first_row: int) -> list[_Candidate]:
        ids, log_probs, ranks = step.best_ids, step.best_log_probs, range(self._width)
        return [
            (path.total + log_probs[row][rank], row, ids[row][rank], log_probs[row][rank])
            for row, path in enumerate(self.paths, first_row)
            for rank in ranks[: len(ids[row])]
        ]

    def _permitted(self, step: Step, row: int) -> list[_Candidate]:
        assert step.log_probs is not None
        [path] = self.paths
        position = len(path.ids)
        tokens = self.job.prefix[position : position + 1] or sorted(self.job.after_prefix or ())
        log_probs = step.log_probs[row].take(tokens).tolist()
        return [(path.total + p, row, token, p) for token, p in zip(tokens, log_probs, strict=True)]

    def _narrow(self, candidates: list[_Candidate]) -> list[_Candidate]:
        candidates.sort(key=itemgetter(0), reverse=True)
        del candidates[self._width :]
        floor = candidates[0][0] - PRUNING_MARGIN
        needed = self.job.num_hypotheses - len(self._finished)
        while len(candidates) > needed and candidates[-1][0] < floor:
            candidates.pop()
        return candidates

    @property
    def _width(self) -> int:
        return self.job.beam_size - len(self._finished)
