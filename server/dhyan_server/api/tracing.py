"""A span for each call, continuing the caller's trace. Needs the `otel` extra."""

import threading
from collections.abc import Mapping
from importlib.metadata import version

import grpc
from opentelemetry import propagate
from opentelemetry.exporter.otlp.proto.grpc.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from opentelemetry.trace import Span, SpanKind, StatusCode, format_trace_id

_FLUSH_SECONDS = 2.0
# By OpenTelemetry's conventions the other codes are no fault of a server's.
_FAULTS = {
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.INTERNAL,
    grpc.StatusCode.UNAVAILABLE,
}


class Tracing:
    """Sampling, propagators, headers and the service's name follow the OTEL_* variables."""

    def __init__(self, endpoint: str) -> None:
        ours = Resource.create({"service.name": "dhyan", "service.version": version("dhyan")})
        resource = ours.merge(OTELResourceDetector().detect())
        self._provider = TracerProvider(resource=resource, shutdown_on_exit=False)
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(endpoint)))
        self._tracer = self._provider.get_tracer("dhyan_server")

    def begin(self, service: str, method: str, headers: Mapping[str, str | bytes]) -> "CallSpan":
        attributes = {"rpc.system": "grpc", "rpc.service": service, "rpc.method": method}
        parent = propagate.extract(headers)
        return CallSpan(
            self._tracer.start_span(f"{service}/{method}", parent, SpanKind.SERVER, attributes)
        )

    def flush(self) -> None:
        """Sends the last spans, but a collector that is down must not hold up the exit."""
        sender = threading.Thread(target=self._provider.shutdown, daemon=True)
        sender.start()
        sender.join(_FLUSH_SECONDS)


class CallSpan:
    def __init__(self, span: Span) -> None:
        self._span = span
        self.trace_id = format_trace_id(span.get_span_context().trace_id)

    def end(self, code: grpc.StatusCode, facts: Mapping[str, str | int]) -> None:
        self._span.set_attribute("rpc.grpc.status_code", code.value[0])
        self._span.set_attributes({f"dhyan.{name}": fact for name, fact in facts.items()})
        if code in _FAULTS:
            self._span.set_status(StatusCode.ERROR)
        self._span.end()
