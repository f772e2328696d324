"""One run of the benchmark: a method for each table that it prints."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path

from benchmarks import measure, report
from benchmarks.eager import Eager
from benchmarks.floor import Floor
from benchmarks.load import TEXTS_PER_CALL, bulk_requests, request
from benchmarks.measure import Latency, Rival
from benchmarks.pinned import Served, pinned, serving
from benchmarks.report import milliseconds, table
from benchmarks.transformer import Transformer
from benchmarks.workload import as_served
from dhyan_model.bundle import Bundle

OURS, OURS_TWICE = "Dhyan, through gRPC", "Dhyan, through gRPC, two cores"
CT2, TORCH, FLOOR = "CTranslate2 int8", "PyTorch eager", "Our matrix products alone"

_DOCUMENT_SENTENCES = 2000
_LOADS = (0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 1.0)  # as shares of what 64 callers reach


class Run:
    """`served` and the rivals have the first of `cores`."""

    def __init__(
        self, bundle: Bundle, served: Served, cores: Sequence[int], texts: list[str], rounds: int
    ) -> None:
        self.targets = report.Targets()
        self.sentences = {b: as_served(served.caller, bundle.codec, texts, b) for b in (1, 4)}
        self._bundle, self._served, self._cores, self._rounds = bundle, served, cores, rounds
        self._texts = [sentence.text for sentence in self.sentences[1]]
        self._calls = [request([text]) for text in self._texts[: len(texts) // 2 + 1]]
        with pinned(cores[:1]):
            self._rivals: dict[str, Rival] = {CT2: Transformer(), TORCH: Eager(bundle.path)}
            self._floor = Floor(bundle.description.shape)
            for rival in (*self._rivals.values(), self._floor):
                rival.translate(self.sentences[1][:64], 1)  # warms it up

    def throughput(self) -> None:
        with serving(self._bundle.path, self._cores[:2]) as twice:
            for beam, search in [(1, "greedy"), (4, "beam 4")]:
                self._throughput(beam, search, twice)

    def _throughput(self, beam: int, search: str, twice: Served) -> None:
        sentences = self.sentences[beam]
        trials: dict[str, Callable[[], float]] = {}
        trials[OURS] = partial(measure.bulk, self._served, sentences, beam)
        if len(self._cores) > 1:
            measure.bulk(twice, sentences, beam)
            trials[OURS_TWICE] = partial(measure.bulk, twice, sentences, beam)
        # A beam narrows as it goes, so its products have no fixed count.
        for name, rival in (self._rivals | ({FLOOR: self._floor} if beam == 1 else {})).items():
            trials[name] = partial(measure.in_process, rival, sentences, beam, self._cores[0])
        seconds = measure.medians(trials, self._rounds)
        counts = len(sentences), sum(sentence.target_tokens for sentence in sentences)
        rows = [[name, *(f"{n / took:,.0f}" for n in counts)] for name, took in seconds.items()]
        table(f"Bulk, {search}", ["", "Sentences/s", "Target tokens/s"], rows)
        for name, target in [(CT2, 2), (TORCH, 4)]:
            ratio = seconds[name] / seconds[OURS]
            self.targets.at_least(f"Bulk, {search}, against {name}", ratio, target)
        if OURS_TWICE in seconds:
            ratio = seconds[OURS] / seconds[OURS_TWICE]
            self.targets.at_least(f"Bulk, {search}, two cores against one", ratio, 1.6)

    def latency(self) -> float:
        """Returns the calls a second that 64 callers reach."""
        sentences = self.sentences[1][: len(self._calls)]
        idle, rivals = measure.one_at_a_time(self._served, self._rivals, sentences, self._cores[0])
        document = list(islice(cycle(self._texts), _DOCUMENT_SENTENCES))
        beside = measure.beside_a_document(self._served, self._calls, document)
        latencies = {OURS: idle, "The same, beside a 2,000-sentence document": beside, **rivals}
        rows = [[name, *milliseconds(latency)] for name, latency in latencies.items()]
        table("One sentence, greedy", ["", "p50 ms", "p99 ms"], rows)
        self.targets.at_most(f"One sentence, p50, against {CT2}", idle.p50 / rivals[CT2].p50, 0.6)
        self.targets.at_most("p99 beside a document, against idle p50", beside.p99 / idle.p50, 10)

        results = measure.callers(self._served, self._calls, [1, 8, 64], self._rounds)
        rows = [
            [str(n), f"{rate:,.0f}", *milliseconds(each)] for n, (rate, each) in results.items()
        ]
        table("Callers of one sentence each", ["Callers", "Calls/s", "p50 ms", "p99 ms"], rows)
        self.targets.at_least("64 callers against one", results[64][0] / results[1][0], 2.5)
        return results[64][0]

    def open_loop(self, capacity: float, chart: Path) -> None:
        seconds = self._rounds * len(self._calls) / capacity
        latencies = {
            rate: Latency.of(self._served.caller.open_loop(self._calls, rate, seconds))
            for rate in (share * capacity for share in _LOADS)
        }
        rows = [[f"{rate:,.0f}", *milliseconds(latency)] for rate, latency in latencies.items()]
        table("Latency against offered load", ["Calls/s", "p50 ms", "p99 ms"], rows)
        report.draw(latencies, chart)

    def stages(self) -> None:
        count = len(self._texts)
        columns = {
            "Alone": (self._calls, len(self._calls)),
            f"{TEXTS_PER_CALL} a call": (bulk_requests(self._texts, 1), count),
            f"{TEXTS_PER_CALL} a call, beam 4": (bulk_requests(self._texts, 4), count),
        }
        spent = [(measure.stages(self._served, calls), n) for calls, n in columns.values()]
        rows = [[s, *(f"{each[s] / n * 1e6:,.0f}" for each, n in spent)] for s in spent[0][0]]
        table("Where the time goes, in µs a sentence", ["Stage", *columns], rows)

    def memory(self, sentences: int) -> None:
        samples = measure.memory(self._served, self._texts, sentences)
        shares = [f"{tenth}0%" for tenth in range(1, len(samples) + 1)]
        row = ["Resident MB", *(f"{sample:.0f}" for sample in samples)]
        table(f"Memory over {sentences:,} mixed sentences", ["After", *shares], [row])
        self.targets.at_most("Peak memory", self._served.megabytes("VmHWM"), 250, "MB")
        growth = samples[-1] / samples[len(samples) // 2 - 1]
        self.targets.at_most("Memory at the end, against halfway", growth, 1.05)
        self.targets.at_most("Start to ready", self._served.start_seconds, 2, "s")

    def quality(self, pairs: Sequence[Sequence[str]]) -> None:
        with serving(self._bundle.path, self._cores, "--precision=float32") as exact:
            int8, float32 = measure.bleu(self._served, pairs), measure.bleu(exact, pairs)
        rows = [["int8", f"{int8:.2f}"], ["float32", f"{float32:.2f}"]]
        table(f"Greedy search on {len(pairs):,} pairs", ["Precision", "BLEU"], rows)
        self.targets.at_most("What int8 loses against float32", float32 - int8, 0.3, "BLEU")
