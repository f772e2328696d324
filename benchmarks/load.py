"""Load that costs little: requests are serialised beforehand, and timed replies are not parsed."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import cycle
from random import Random
from threading import Event

import grpc

from dhyan.v1 import translation_pb2 as pb

TEXTS_PER_CALL = 250

_SERVICE = "/dhyan.v1.TranslationService"


def request(texts: Sequence[str], beam_size: int = 1) -> bytes:
    """With the default options, so the reply has tokens, offsets, links and the full matrix."""
    options = pb.Options(beam_size=beam_size)
    return pb.TranslateRequest(texts=texts, options=options).SerializeToString()


def bulk_requests(texts: Sequence[str], beam_size: int) -> list[bytes]:
    starts = range(0, len(texts), TEXTS_PER_CALL)
    return [request(texts[start : start + TEXTS_PER_CALL], beam_size) for start in starts]


class Caller:
    """Any failed call ends the benchmark, but for those that `open_loop` counts as shed."""

    def __init__(self, channel: grpc.Channel) -> None:
        self._call: grpc.UnaryUnaryMultiCallable[bytes, bytes]
        self._call = channel.unary_unary(f"{_SERVICE}/Translate")
        self._stream: grpc.UnaryStreamMultiCallable[bytes, bytes]
        self._stream = channel.unary_stream(f"{_SERVICE}/StreamTranslation")

    def translate(self, texts: Sequence[str], beam_size: int) -> list[pb.Translation]:
        replies = map(self._call, bulk_requests(texts, beam_size))
        return [t for reply in replies for t in pb.TranslateResponse.FromString(reply).translations]

    def latency(self, call: bytes) -> float:
        start = time.perf_counter()
        self._call(call)
        return time.perf_counter() - start

    def closed_loop(self, calls: Sequence[bytes], callers: int) -> tuple[float, list[float]]:
        """Each caller waits for its reply. Gives the seconds for all calls, and those of each."""
        with ThreadPoolExecutor(callers) as pool:
            start = time.perf_counter()
            latencies = list(pool.map(self.latency, calls))
            return time.perf_counter() - start, latencies

    def open_loop(self, calls: Sequence[bytes], rate: float, seconds: float) -> list[float]:
        """Poisson arrivals that wait for no reply. Latency runs from when a call was due.

        A call that was shed has an infinite latency.
        """
        random, due = Random(0), time.perf_counter()
        dues: list[float] = []
        answered: dict[object, float] = {}
        futures = []
        for call, _ in zip(cycle(calls), range(max(1, round(rate * seconds)))):
            due += random.expovariate(rate)
            time.sleep(max(0, due - time.perf_counter()))
            dues.append(due)
            futures.append(self._call.future(call))
            futures[-1].add_done_callback(lambda done: answered.update({done: time.perf_counter()}))
        while len(answered) < len(futures):
            time.sleep(0.01)
        return [
            float("inf") if _was_shed(future) else answered[future] - due
            for future, due in zip(futures, dues, strict=True)
        ]

    @contextmanager
    def documents(self, texts: Sequence[str]) -> Iterator[None]:
        """Keeps the server translating one long text, from its first sentence onwards."""
        document = request(["\n".join(texts)])
        begun, enough = Event(), Event()

        def read() -> None:
            try:
                while not enough.is_set():
                    for _ in self._stream(document):
                        begun.set()
            finally:
                begun.set()

        with ThreadPoolExecutor(1) as pool:
            reader = pool.submit(read)
            begun.wait()
            try:
                yield
            finally:
                enough.set()
            reader.result()


def _was_shed(future: "grpc._CallFuture[bytes]") -> bool:
    if future.code() == grpc.StatusCode.RESOURCE_EXHAUSTED:
        return True
    future.result()
    return False
