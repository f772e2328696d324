"""Calls as an outside program makes them: the bare stubs, stock limits and no retries."""

import json

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from dhyan.v1 import translation_pb2 as pb
from dhyan.v1.translation_pb2_grpc import TranslationServiceStub

HEALTH_NAMES = ["", "dhyan.v1.TranslationService", "readiness", "liveness"]
# Each channel gets a connection of its own.
_OPTIONS = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]


def channel(address, credentials=None, options=()):
    if credentials:
        return grpc.secure_channel(address, credentials, [*_OPTIONS, *options])
    return grpc.insecure_channel(address, [*_OPTIONS, *options])


def connect(address, credentials=None, options=()):
    return TranslationServiceStub(channel(address, credentials, options))


def request(*texts, model="", **options):
    return pb.TranslateRequest(texts=texts, model=model, options=options)


def stream_request(*texts, **options):
    return pb.StreamTranslationRequest(texts=texts, options=options)


def failure(call, *arguments, **keywords):
    with pytest.raises(grpc.RpcError) as raised:
        call(*arguments, **keywords)
    return raised.value


def serving(address):
    """The health names that are SERVING."""
    with channel(address) as probes:
        check = health_pb2_grpc.HealthStub(probes).Check
        return [
            name
            for name in HEALTH_NAMES
            if check(health_pb2.HealthCheckRequest(service=name), timeout=10).status
            == health_pb2.HealthCheckResponse.SERVING
        ]


def logged(server, **fields):
    """The log lines that have these fields. Every line must be JSON."""
    lines = map(json.loads, server.log.split("\n")[:-1])
    return [line for line in lines if fields.items() <= line.items()]
