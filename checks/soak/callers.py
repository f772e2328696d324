"""The kinds of caller. They use the bare stubs, since a retry would hide a failure."""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from random import Random
from typing import Any

import grpc
from grpc import StatusCode
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub

from checks.soak.ledger import GAVE_UP, PATIENCE_SECONDS, Ledger
from dhyan.v1 import translation_pb2 as pb
from dhyan.v1.translation_pb2_grpc import TranslationServiceStub
from dhyan_server.limits import Limits

READER_TIMEOUT = 3.0

_LIMITS = Limits()
_OPTIONS = [
    ("grpc.enable_http_proxy", 0),
    ("grpc.use_local_subchannel_pool", 1),  # a connection for each caller
    ("grpc.http2.bdp_probe", 0),  # small buffers, so that the server feels a slow reader
]
_ANY_END = (StatusCode.OK, *GAVE_UP)


class Caller:
    def __init__(
        self, channel: grpc.Channel, pairs: Sequence[tuple[str, str]], ledger: Ledger, seed: int
    ) -> None:
        self._stub, self._health = TranslationServiceStub(channel), HealthStub(channel)
        self._raw = channel.unary_unary("/dhyan.v1.TranslationService/Translate")
        self._pairs, self._ledger, self._random = pairs, ledger, Random(seed)

    def short(self) -> None:
        self._translate("short", self._texts(1))

    def batch(self) -> None:
        self._translate("batch", self._texts(self._random.randint(2, 100)))

    def burst(self) -> None:
        """More at once than the server admits."""
        calls = [self._texts(40) for _ in range(24)]
        with ThreadPoolExecutor(len(calls)) as pool:
            list(pool.map(partial(self._translate, "burst"), calls))

    def varied(self) -> None:
        first, second = self._texts(2)
        text, options = self._random.choice(
            [
                (f"<p>{first} <b>{second}</b></p>", pb.Options(format=pb.TEXT_FORMAT_HTML)),
                (f"😆 {first} ₹1,250.50 https://example.com", pb.Options(beam_size=1)),
                (first, pb.Options(glossary=[{"source": first.split()[0], "target": "Dhyan"}])),
                (first, pb.Options(target_prefix="Well,", attention=pb.ATTENTION_LEVEL_WORDS)),
                (f"{first} {second}", pb.Options(beam_size=16, num_hypotheses=16)),
                ("".join(map(chr, self._random.sample(range(0xD800), 50))), pb.Options()),
            ]
        )
        request = pb.TranslateRequest(texts=[text], options=options)
        self._ledger.call("varied", "Translate", partial(self._stub.Translate, request))

    def align(self) -> None:
        pairs = [pb.Pair(source=s, target=t) for s, t in self._random.choices(self._pairs, k=5)]
        self._ledger.call("align", "Align", partial(self._stub.Align, pb.AlignRequest(pairs=pairs)))

    def bad(self) -> None:
        invalid, texts = StatusCode.INVALID_ARGUMENT, self._texts(2)
        fields, code = self._random.choice(
            [
                ({"model": f"none-{self._random.random()}"}, StatusCode.NOT_FOUND),
                ({"options": {"beam_size": -1}}, invalid),
                ({"options": {"offset_unit": 99}}, invalid),
                ({"options": {"target_prefix": "Of which text?"}}, invalid),
            ]
        )
        message = pb.TranslateRequest(texts=texts, **fields).SerializeToString()
        self._ledger.call("bad", "Translate", partial(self._raw, message), [code])
        self._ledger.call("bad", "Translate", partial(self._raw, b"\xffnot a message"), [invalid])

    def oversized(self) -> None:
        texts = self._random.choice(
            [["ab"] * (_LIMITS.max_texts + 1), ["a " * _LIMITS.max_characters], ["a" * 9 * 2**20]]
        )
        attempt = partial(self._stub.Translate, pb.TranslateRequest(texts=texts))
        self._ledger.call("oversized", "Translate", attempt, [StatusCode.INVALID_ARGUMENT])

    def cancelled(self) -> None:
        def attempt(**settings: Any) -> None:
            call = self._stub.Translate.future(request, **settings)
            time.sleep(self._random.uniform(0, 0.05))
            call.cancel()
            call.result()

        request = pb.TranslateRequest(texts=self._texts(100))
        self._ledger.call("cancelled", "Translate", attempt, _ANY_END)

    def hurried(self) -> None:
        def attempt(**settings: Any) -> None:
            self._stub.Translate(request, **settings | {"timeout": self._random.uniform(0, 0.05)})

        request = pb.TranslateRequest(texts=self._texts(100))
        self._ledger.call("hurried", "Translate", attempt, _ANY_END)

    def slow_reader(self) -> None:
        self._stream("slow reader", lambda call, index: time.sleep(0.01), [StatusCode.OK])

    def stalled_reader(self) -> None:
        def stall(call: Any, index: int) -> None:
            time.sleep(0 if index else 2 * READER_TIMEOUT)

        self._stream("stalled reader", stall, [StatusCode.OK, StatusCode.CANCELLED])

    def vanished_reader(self) -> None:
        self._stream("vanished reader", lambda call, index: call.cancel(), _ANY_END)

    def probe(self) -> None:
        for name in ("readiness", "liveness"):
            reply = self._health.Check(HealthCheckRequest(service=name), timeout=PATIENCE_SECONDS)
            if reply.status != HealthCheckResponse.SERVING:
                self._ledger.fault(f"{name} failed")

    def _texts(self, count: int) -> list[str]:
        return [source for source, _ in self._random.choices(self._pairs, k=count)]

    def _translate(self, kind: str, texts: list[str]) -> None:
        def attempt(**settings: Any) -> None:
            reply = self._stub.Translate(pb.TranslateRequest(texts=texts), **settings)
            for text, translation in zip(texts, reply.translations, strict=True):
                self._ledger.translated(text, translation.text)

        self._ledger.call(kind, "Translate", attempt)

    def _stream(
        self, kind: str, after_each: Callable[[Any, int], object], expected: Sequence[StatusCode]
    ) -> None:
        def attempt(**settings: Any) -> None:
            call = self._stub.StreamTranslation(request, **settings)
            versions, translations = set(), [""] * len(request.texts)
            for index, message in enumerate(call):
                versions.add(message.model_version)
                best = "".join(hypothesis.text for hypothesis in message.sentence.hypotheses)
                translations[message.text_index] += message.gap + best
                after_each(call, index)
            if len(versions) != 1:
                self._ledger.fault("a stream mixed versions")
            for text, translation in zip(request.texts, translations, strict=True):
                self._ledger.translated(text, translation)

        request = pb.StreamTranslationRequest(texts=self._texts(250))
        self._ledger.call(kind, "StreamTranslation", attempt, expected)


# Each has a thread, and rests for so many seconds between its calls.
MIX: list[tuple[Callable[[Caller], None], float]] = [
    *[(Caller.short, 0.05)] * 3,
    (Caller.batch, 1),
    (Caller.burst, 10),
    (Caller.varied, 0.2),
    (Caller.align, 0.5),
    (Caller.bad, 0.2),
    (Caller.oversized, 1),
    (Caller.cancelled, 0.5),
    (Caller.hurried, 0.5),
    (Caller.slow_reader, 2),
    (Caller.stalled_reader, 2),
    (Caller.vanished_reader, 3),
    (Caller.probe, 1),
]


def connect(address: str) -> grpc.Channel:
    return grpc.insecure_channel(address, _OPTIONS)
