"""One soak: the load, and then the audit."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

from prometheus_client.parser import text_string_to_metric_families

from checks.soak import callers
from checks.soak.ledger import Ledger
from checks.soak.publisher import Publisher
from tests.servers import Server, eventually

_RELOAD_SECONDS = 8
_FLAGS = {
    "--reload-interval": 0.5,
    "--reader-timeout": callers.READER_TIMEOUT,
    "--max-admitted-tokens": 30_000,  # less than a burst
}
_GAUGES = ("dhyan_admitted_tokens", "dhyan_queued_sentences", "dhyan_stalled_streams")


class Soak:
    def __init__(
        self, server: Server, publisher: Publisher, pairs: Sequence[tuple[str, str]]
    ) -> None:
        self.server, self.publisher, self._pairs = server, publisher, pairs
        self.ledger = Ledger()
        self.megabytes: list[float] = []  # resident, once a second

    def load(self, seconds: float) -> None:
        with ExitStack() as stack:
            chores = [(partial(self.publisher.publish, self.server), _RELOAD_SECONDS)]
            chores.append((self._weigh, 1))
            for seed, (behaviour, rest) in enumerate(callers.MIX):
                channel = stack.enter_context(callers.connect(self.server.address))
                caller = callers.Caller(channel, self._pairs, self.ledger, seed)
                chores.append((partial(behaviour, caller), rest))
            over = Event()
            for chore, rest in chores:
                thread = Thread(target=self._repeat, args=(chore, rest, over))
                thread.start()
                stack.callback(thread.join)
            stack.callback(over.set)
            end = time.monotonic() + seconds
            while time.monotonic() < end and self.server.process.poll() is None:
                time.sleep(0.5)

    def audit(self) -> list[str]:
        """Stops the server, and says what went wrong."""
        faults = [f"{fault} (×{count})" for fault, count in self.ledger.faults.items()]
        if (status := self.server.process.poll()) is not None:
            return [f"the server crashed with status {status}", *faults]
        try:
            eventually(lambda: not any(self._disagreements()))
        except AssertionError:
            faults += self._disagreements()
        if status := self.server.stop():
            faults.append(f"the exit status was {status}")
        errors = Counter(line["event"] for line in self._log() if line["level"] == "error")
        del errors["reload_failed"]
        return faults + [f"the log has {count} errors of {name}" for name, count in errors.items()]

    def memory_floors(self) -> tuple[float, float]:
        """Of the second quarter and of the last. Bursts and reloads come and go; a leak stays."""
        quarter = len(self.megabytes) // 4
        return min(self.megabytes[quarter : 2 * quarter]), min(self.megabytes[-quarter:])

    def _repeat(self, chore: Callable[[], None], rest: float, over: Event) -> None:
        while not over.is_set():
            try:
                chore()
            except Exception as error:
                self.ledger.fault(f"{type(error).__name__}: {error}")
            over.wait(rest)

    def _weigh(self) -> None:
        self.megabytes.append(self.server.metric("process_resident_memory_bytes") / 1e6)

    def _disagreements(self) -> Iterator[str]:
        # A caller who gave up does not know whether its call arrived, or had just finished.
        calls = self.ledger.answered + Counter(
            (line["method"], line["code"])
            for line in self._log()
            if line.get("request_id") in self.ledger.abandoned
        )
        counted = self._counted_calls()
        figures = [(" ".join(key), counted[key], calls[key]) for key in counted | calls]
        shed = sum(count for (_, code), count in calls.items() if code == "RESOURCE_EXHAUSTED")
        figures.append(("shed calls", self.server.metric("dhyan_shed_calls_total"), shed))
        for result, count in self.publisher.published.items():
            reloads = self.server.metric("dhyan_reloads_total", result=result)
            figures.append((f"{result} reloads", reloads, count))
        figures += [(gauge, self.server.metric(gauge), 0) for gauge in _GAUGES]
        for name, theirs, ours in figures:
            if theirs != ours:
                yield f"{name}: the server says {theirs:.0f}, and the callers {ours}"

    def _counted_calls(self) -> Counter[tuple[str, str]]:
        counted: Counter[tuple[str, str]] = Counter()
        for family in text_string_to_metric_families(self.server.scrape()):
            for sample in family.samples:
                if sample.name == "dhyan_request_duration_seconds_count":
                    counted[sample.labels["method"], sample.labels["code"]] += int(sample.value)
        return counted

    def _log(self) -> Iterator[dict[str, str]]:
        return map(json.loads, self.server.log.split("\n")[:-1])


@contextmanager
def soaking(bundle: Path, pairs: Sequence[tuple[str, str]]) -> Iterator[Soak]:
    with TemporaryDirectory(prefix="dhyan-soak-") as folder:
        publisher = Publisher(bundle, Path(folder))
        flags = [f"{flag}={value}" for flag, value in _FLAGS.items()]
        with Server("--model", publisher.path, *flags) as server:
            yield Soak(server, publisher, pairs)
