"""What /metrics shows. Every label value is ours or the operator's, and never a caller's."""

from collections.abc import Mapping
from functools import cache

import prometheus_client
from prometheus_client import Counter, Gauge, Histogram

from dhyan_server.pipeline import FinishReason, Observer
from dhyan_server.settings import Address, SettingError

prometheus_client.disable_created_metrics()  # type: ignore[no-untyped-call]

# From 0.5 ms to 70 s. A quantile can be out by a bucket's width, so the steps are small.
_SECONDS = [round(step * 10**power, 4) for power in range(-3, 2) for step in (1, 1.5, 2, 3, 5, 7)]
_STAGES = ("prepare", "queue", "encode", "decode", "finish")

_REQUESTS = Histogram(
    "dhyan_request_duration_seconds",
    "From a call's arrival to its status.",
    ["method", "code", "model"],
    buckets=[0.0005, 0.0007, *_SECONDS],
)
_STAGE_SECONDS = Histogram(
    "dhyan_stage_duration_seconds",
    "Time in each stage of a call.",
    ["model", "stage"],
    buckets=[0.00005, 0.0001, 0.0002, 0.0005, *_SECONDS[::2]],
)
_SENTENCES = Counter("dhyan_sentences", "Sentences returned.", ["model", "finish_reason"])
_TOKENS = Counter("dhyan_tokens", "Tokens of sources and of best hypotheses.", ["model", "side"])
_BATCH_SIZE = Histogram(
    "dhyan_batch_size", "Sentences in a decoder step.", ["model"], buckets=[2**n for n in range(11)]
)
_CACHE = Counter("dhyan_cache_lookups", "Sentences looked up in the cache.", ["model", "result"])
_RELOADS = Counter("dhyan_reloads", "Attempts to load changed files.", ["target", "result"])
_RELOAD_FAILING = Gauge("dhyan_reload_failing", "1 while the files cannot be loaded.", ["target"])

QUEUED = Gauge("dhyan_queued_sentences", "Sentences that wait for a place in a batch.", ["model"])
MODEL_INFO = Gauge(
    "dhyan_model_info", "1 for each model served.", ["model", "version", "provider", "precision"]
)
ADMITTED = Gauge("dhyan_admitted_tokens", "Source tokens × beam size of the calls in progress.")
CAPACITY = Gauge("dhyan_max_admitted_tokens", "The most that dhyan_admitted_tokens may be.")
SHED = Counter("dhyan_shed_calls", "Calls refused for load.")
STALLED = Gauge("dhyan_stalled_streams", "Streams that wait for their readers.")


def serve(address: Address) -> Address:
    try:
        server, _ = prometheus_client.start_http_server(address.port, address.host)
    except OSError as error:
        raise SettingError(f"cannot listen on {address}: {error.strerror}") from error
    return Address(address.host, server.server_port)


@cache
def request_seconds(method: str, code: str, model: str) -> Histogram:
    return _REQUESTS.labels(method, code, model)


class Reloads:
    """Its series start at 0, since a rate over one that starts at 1 misses the first event."""

    def __init__(self, target: str) -> None:
        self._ok, self._failed = (_RELOADS.labels(target, result) for result in ("ok", "failed"))
        self._failing = _RELOAD_FAILING.labels(target)

    def count(self, ok: bool) -> None:
        (self._ok if ok else self._failed).inc()
        self._failing.set(not ok)


class ModelMetrics(Observer):
    """Looks its series up once: `labels` costs more than the count itself."""

    def __init__(self, model: str) -> None:
        self._stages = {stage: _STAGE_SECONDS.labels(model, stage) for stage in _STAGES}
        self._batch_size = _BATCH_SIZE.labels(model)
        self._sentences = {why.value: _SENTENCES.labels(model, why.value) for why in FinishReason}
        self._source, self._target = (_TOKENS.labels(model, side) for side in ("source", "target"))
        self._hits, self._misses = (_CACHE.labels(model, result) for result in ("hit", "miss"))

    def stage(self, name: str, seconds: float) -> None:
        self._stages[name].observe(seconds)

    def batch(self, sentences: int) -> None:
        self._batch_size.observe(sentences)

    def cache(self, hits: int, misses: int) -> None:
        self._hits.inc(hits)
        self._misses.inc(misses)

    def sentences(
        self, finishes: Mapping[str, int], source_tokens: int, target_tokens: int
    ) -> None:
        for reason, count in finishes.items():
            self._sentences[reason].inc(count)
        self._source.inc(source_tokens)
        self._target.inc(target_tokens)
