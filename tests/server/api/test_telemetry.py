"""Metrics, logs and traces: right, and free of callers' text."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor

import grpc
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc

from dhyan.v1 import translation_pb2 as pb
from tests import servers
from tests.server.api import wire
from tests.server.api.wire import failure, request
from tests.servers import Server, eventually


def test_metrics_count_what_was_returned(tiny_bundle):
    with Server("--model", tiny_bundle) as server:
        stub = wire.connect(server.address)
        replies = [stub.Translate(request("lal ghar. nila pani din.", "25")) for _ in range(2)]
        failure(stub.Translate, request("lal", model="invented"))

        def count(name, **labels):
            return server.metric(f"dhyan_{name}", **{"model": "toy", **labels})

        assert count("request_duration_seconds_count", method="Translate", code="OK") == 2
        assert count("request_duration_seconds_bucket", le="0.0005", code="OK") < 2
        assert count("request_duration_seconds_count", code="NOT_FOUND", model="") == 1
        assert count("sentences_total", finish_reason="end") == 4
        assert count("sentences_total", finish_reason="copied") == 2
        sentences = [sentence for reply in replies for sentence in reply.translations[0].sentences]
        assert count("tokens_total", side="source") == sum(len(s.source_tokens) for s in sentences)
        targets = sum(len(s.hypotheses[0].tokens) for s in sentences)
        assert count("tokens_total", side="target") == targets
        assert [count("cache_lookups_total", result=result) for result in ("hit", "miss")] == [2, 2]
        for stage in ["prepare", "queue", "encode", "decode", "finish"]:
            assert count("stage_duration_seconds_sum", stage=stage) > 0
        assert 1 < count("batch_size_sum") / count("batch_size_count") <= 2
        assert count("model_info", version=replies[0].model_version, precision="int8") == 1
        assert "invented" not in server.scrape()


def test_queued_sentences_are_shown(server, stub, faults):
    with faults.on("hold"):
        calls = [stub.Translate.future(request("phul nadi din raat hara lal"))]
        eventually(lambda: server.metric("dhyan_admitted_tokens"))
        calls.append(stub.Translate.future(request("phul nadi din raat hara nila")))
        eventually(lambda: server.metric("dhyan_queued_sentences", model="toy") >= 1)
    assert all(call.result().translations for call in calls)
    assert server.metric("dhyan_queued_sentences") == 0


def test_a_call_is_logged_under_its_request_id(server, stub):
    def call_id(metadata):
        _, call = stub.Translate.with_call(request("lal ghar"), metadata=metadata)
        return dict(call.trailing_metadata())["x-request-id"]

    assert call_id([("x-request-id", "order-17")]) == "order-17"
    [line] = eventually(lambda: wire.logged(server, request_id="order-17"))
    assert (line["method"], line["code"], line["model"]) == ("Translate", "OK", "toy")

    made = {call_id([]), call_id([]), call_id([("x-request-id", 'a "whole" sentence')])}
    assert len(made) == 3
    assert all(eventually(lambda id=id: wire.logged(server, request_id=id)) for id in made)
    assert "whole" not in server.log


def test_not_even_a_bug_logs_a_callers_text(server, stub, faults):
    secret = "ZQ-7741"
    failure(stub.Translate, request(secret, model=secret))
    failure(stub.Translate, request(f"{secret} lal " * 200, split="SPLIT_NONE"))
    with faults.on("bug"):
        error = failure(stub.Translate, request(secret), metadata=[("x-request-id", "bug-1")])

    assert error.code() == grpc.StatusCode.INTERNAL
    assert "bug-1" in error.details()
    [line] = eventually(lambda: wire.logged(server, request_id="bug-1"))
    assert (line["level"], line["error"]) == ("error", "KeyError")
    assert "faulty_fill" in line["stack"][-1]
    assert secret not in server.log + server.scrape()
    assert stub.Translate(request(secret)).translations[0].text == secret


def test_a_log_that_nobody_reads_stops_nothing(tiny_bundle):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    command = [*servers.COMMAND, "--model", tiny_bundle]
    with subprocess.Popen(command, env=servers.environment(), **pipes) as process:
        stub = wire.connect(json.loads(process.stdout.readline())["listen"])
        for _ in range(1000):  # three times what a pipe holds
            stub.ListModels(pb.ListModelsRequest(), timeout=10)
        process.terminate()
        assert process.wait(20) == 0


class Collector(trace_service_pb2_grpc.TraceServiceServicer):
    def __init__(self):
        self.spans = []

    def Export(self, request, context):  # noqa: N802
        for resource in request.resource_spans:
            self.spans += [span for scope in resource.scope_spans for span in scope.spans]
        return trace_service_pb2.ExportTraceServiceResponse()


def test_a_span_continues_the_callers_trace(tiny_bundle):
    collector, listener = Collector(), grpc.server(ThreadPoolExecutor(1))
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(collector, listener)
    endpoint = f"http://127.0.0.1:{listener.add_insecure_port('127.0.0.1:0')}"
    listener.start()
    trace, parent = "4bf9" * 8, "00f0" * 4
    direct = {"no_grpc_proxy": "127.0.0.1"}
    with Server("--model", tiny_bundle, "--otlp-endpoint", endpoint, env=direct) as server:
        metadata = [("traceparent", f"00-{trace}-{parent}-01")]
        wire.connect(server.address).Translate(request("lal ghar"), metadata=metadata)
        server.stop()
        assert wire.logged(server, event="call", trace_id=trace)
    listener.stop(None)

    [span] = collector.spans
    assert span.name == "dhyan.v1.TranslationService/Translate"
    assert (span.trace_id.hex(), span.parent_span_id.hex()) == (trace, parent)
    assert {a.key: a.value.string_value for a in span.attributes}["dhyan.model"] == "toy"
    assert "ghar" not in str(span)
