"""Beam search for one sentence. Greedy search is a beam of one, and forcing leaves it no choice."""

from operator import itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dhyan_model.text import END, START
from dhyan_server.engine.job import Finish, Hypothesis, Job, Result
from dhyan_server.engine.repetition import SUSPICIOUS, surplus

# A candidate this many nats behind the step's best is dropped, unless n-best still needs it.
PRUNING_MARGIN = 4.0

_Candidate = tuple[float, int, int, float]  # total, row, token, the token's log-probability


class Step(NamedTuple):
    """The decoder's outputs, with a row for each living path of the batch."""

    best_ids: list[list[int]]  # likeliest first
    best_log_probs: list[list[float]]
    attention: NDArray[np.float32]
    log_probs: NDArray[np.float32] | None  # of every token; only while a search is `guided`


class Path(NamedTuple):
    """A hypothesis in the making. It carries its own attention, so none can be another's."""

    total: float
    row: int  # of the decoder states that it goes on from
    last: int
    ids: tuple[int, ...]
    log_probs: tuple[float, ...]
    attention: tuple[NDArray[np.float32], ...]


class Search:
    """A path that ends narrows the beam by one, and the search is over when none is alive."""

    def __init__(self, job: Job, max_target_tokens: int, row: int) -> None:
        self.job = job
        self.paths = [Path(0.0, row, START, (), (), ())]
        self.guided = bool(job.prefix or job.after_prefix)
        self._guided_steps = len(job.prefix) + bool(job.after_prefix)
        allowed = min(max_target_tokens, len(job.prefix) + 2 * len(job.source) + 12)
        self._limit = max(allowed, len(job.prefix))
        self._finished: list[Hypothesis] = []

    def advance(self, step: Step, first_row: int) -> None:
        """Extends each path by a token. The paths' rows in `step` begin at `first_row`."""
        old, self.paths = self.paths, []
        length = len(old[0].ids) + 1
        if self.guided:
            chosen = self._follow(old[0], step, first_row)
            self.guided = length < self._guided_steps
        elif self.job.beam_size == 1:
            log_prob = step.best_log_probs[first_row][0]
            chosen = [(old[0].total + log_prob, first_row, step.best_ids[first_row][0], log_prob)]
        else:
            chosen = self._choose(old, step, first_row)
        for total, row, token, log_prob in chosen:
            _, _, _, ids, log_probs, attention = old[row - first_row]
            ids += (token,)
            path = Path(
                total, row, token, ids, (*log_probs, log_prob), (*attention, step.attention[row])
            )
            if token == END:
                self._finish(path, length, Finish.FORCED if self.job.forced else Finish.END)
            elif ids.count(token) >= SUSPICIOUS and (extra := surplus(ids, self.job)):
                self._finish(path, length - extra, Finish.REPETITION)
            elif length >= self._limit:
                self._finish(path, length, Finish.LENGTH)
            else:
                self.paths.append(path)

    def result(self) -> Result:
        """Hypotheses that were cut only fill the places that whole ones leave."""
        found = self._finished
        if len(found) > 1:
            found = list({hypothesis.ids: hypothesis for hypothesis in found}.values())
            found.sort(key=lambda hypothesis: (hypothesis.finish != Finish.END, -hypothesis.score))
            found = sorted(found[: self.job.num_hypotheses], key=lambda each: -each.score)
        return tuple(found)

    def _choose(self, paths: list[Path], step: Step, first_row: int) -> list[_Candidate]:
        width = self.job.beam_size - len(self._finished)
        candidates = [
            (path.total + log_prob, row, token, log_prob)
            for row, path in enumerate(paths, first_row)
            for token, log_prob in zip(
                step.best_ids[row][:width], step.best_log_probs[row], strict=False
            )
        ]
        return self._narrow(candidates)

    def _follow(self, path: Path, step: Step, row: int) -> list[_Candidate]:
        assert step.log_probs is not None
        position = len(path.ids)
        tokens = self.job.prefix[position : position + 1] or sorted(self.job.after_prefix or ())
        log_probs = step.log_probs[row].take(tokens).tolist()
        return self._narrow(
            [(path.total + p, row, token, p) for token, p in zip(tokens, log_probs, strict=True)]
        )

    def _narrow(self, candidates: list[_Candidate]) -> list[_Candidate]:
        candidates.sort(key=itemgetter(0), reverse=True)
        del candidates[self.job.beam_size - len(self._finished) :]
        floor = candidates[0][0] - PRUNING_MARGIN
        needed = self.job.num_hypotheses - len(self._finished)
        while len(candidates) > needed and candidates[-1][0] < floor:
            candidates.pop()
        return candidates

    def _finish(self, path: Path, length: int, finish: Finish) -> None:
        columns, log_probs = len(self.job.source), path.log_probs[:length]
        attention = np.array([row[:columns] for row in path.attention[:length]])
        score = sum(log_probs) / length**self.job.length_penalty
        self._finished.append(Hypothesis(path.ids[:length], log_probs, attention, score, finish))
