"""The experiments. Rivals take turns within each round, so that noise falls on all alike."""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import Protocol, Self

import numpy as np
import sacrebleu

from benchmarks.load import bulk_requests, request
from benchmarks.pinned import Served, pinned
from benchmarks.workload import Sentence, mixed_calls

_BULK_CALLERS = 4
_MEMORY_SAMPLES = 10


class Rival(Protocol):
    def translate(self, sentences: Sequence[Sentence], beam_size: int) -> None: ...


@dataclass(frozen=True)
class Latency:
    p50: float  # milliseconds
    p99: float

    @classmethod
    def of(cls, seconds: Sequence[float]) -> Self:
        p50, p99 = np.percentile(seconds, [50, 99], method="higher") * 1000
        return cls(p50, p99)


def medians(trials: Mapping[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    results = defaultdict(list)
    for _ in range(rounds):
        for name, trial in trials.items():
            results[name].append(trial())
    return {name: median(values) for name, values in results.items()}


def in_process(rival: Rival, sentences: Sequence[Sentence], beam_size: int, core: int) -> float:
    with pinned([core]):
        start = time.perf_counter()
        rival.translate(sentences, beam_size)
        return time.perf_counter() - start


def bulk(served: Served, sentences: Sequence[Sentence], beam_size: int) -> float:
    calls = bulk_requests([sentence.text for sentence in sentences], beam_size)
    return served.caller.closed_loop(calls, _BULK_CALLERS)[0]


def one_at_a_time(
    served: Served, rivals: Mapping[str, Rival], sentences: Sequence[Sentence], core: int
) -> tuple[Latency, dict[str, Latency]]:
    ours: list[float] = []
    theirs: dict[str, list[float]] = defaultdict(list)
    for start in range(0, len(sentences), 50):
        turn = sentences[start : start + 50]
        ours += [served.caller.latency(request([sentence.text])) for sentence in turn]
        for name, rival in rivals.items():
            theirs[name] += [in_process(rival, [sentence], 1, core) for sentence in turn]
    return Latency.of(ours), {name: Latency.of(seconds) for name, seconds in theirs.items()}


def callers(
    served: Served, calls: Sequence[bytes], counts: Sequence[int], rounds: int
) -> dict[int, tuple[float, Latency]]:
    """Calls a second, and their latency, for each number of callers."""
    latencies: dict[int, list[float]] = defaultdict(list)

    def trial(count: int) -> float:
        seconds, each = served.caller.closed_loop(calls, count)
        latencies[count] += each
        return len(calls) / seconds

    rates = medians({str(count): partial(trial, count) for count in counts}, rounds)
    return {count: (rates[str(count)], Latency.of(latencies[count])) for count in counts}


def beside_a_document(served: Served, calls: Sequence[bytes], document: Sequence[str]) -> Latency:
    with served.caller.documents(document):
        return Latency.of(served.caller.closed_loop(calls, 1)[1])


def stages(served: Served, calls: Sequence[bytes]) -> dict[str, float]:
    """Where the seconds go, by the server's own metrics. One caller, so that none overlap."""

    def totals() -> dict[str, float]:
        return {
            stage: served.server.metric("dhyan_stage_duration_seconds_sum", stage=stage)
            for stage in ("prepare", "queue", "encode", "decode", "finish")
        }

    before = totals()
    seconds, _ = served.caller.closed_loop(calls, 1)
    spent = {stage: total - before[stage] for stage, total in totals().items()}
    spent["decode"] -= spent["encode"]  # which it includes
    return spent | {"gRPC and protobuf": seconds - sum(spent.values())}


def memory(served: Served, texts: Sequence[str], sentences: int) -> list[float]:
    """Resident megabytes after each tenth of the sentences."""
    samples = []
    for part in range(_MEMORY_SAMPLES):
        served.caller.closed_loop(mixed_calls(texts, sentences // _MEMORY_SAMPLES, seed=part), 8)
        samples.append(served.megabytes())
    return samples


def bleu(served: Served, pairs: Sequence[Sequence[str]]) -> float:
    translations = served.caller.translate([pair[0] for pair in pairs], beam_size=1)
    references = [pair[1] for pair in pairs]
    return sacrebleu.corpus_bleu([each.text for each in translations], [references]).score
