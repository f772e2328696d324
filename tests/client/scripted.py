"""A gRPC server that fails on cue, for what a real one cannot be made to do at a chosen moment."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc

from dhyan.v1 import translation_pb2 as pb
from dhyan.v1 import translation_pb2_grpc as rpc


class Scripted(rpc.TranslationServiceServicer):
    """Answers in capitals, after `before(request, context)`, which may wait or abort."""

    def __init__(
        self, before=lambda request, context: None, max_texts=1024, max_characters=200_000
    ):
        self.before = before
        self.limits = pb.Limits(max_texts=max_texts, max_characters=max_characters)
        self.requests, self.times, self.headers = [], [], []
        self._lock = threading.Lock()
        self._server = grpc.server(ThreadPoolExecutor(16))
        rpc.add_TranslationServiceServicer_to_server(self, self._server)
        self.address = f"127.0.0.1:{self._server.add_insecure_port('127.0.0.1:0')}"

    def Translate(self, request, context):  # noqa: N802
        with self._lock:
            self.requests.append(request)
            self.times.append(time.monotonic())
            self.headers.append(dict(context.invocation_metadata()))
        self.before(request, context)
        translations = [pb.Translation(text=text.upper()) for text in request.texts]
        return pb.TranslateResponse(translations=translations, model="capitals", model_version="1")

    def ListModels(self, request, context):  # noqa: N802
        return pb.ListModelsResponse(models=[pb.Model(name="capitals", limits=self.limits)])

    def __enter__(self):
        self._server.start()
        return self

    def __exit__(self, *error):
        self._server.stop(0).wait()


def shed(context, milliseconds):
    context.set_trailing_metadata([("grpc-retry-pushback-ms", str(milliseconds))])
    context.abort(grpc.StatusCode.RESOURCE_EXHAUSTED, "too busy")


def failing(times, fail):
    """A `before` that calls `fail(context)` for the first calls."""
    left = iter(range(times))

    def before(request, context):
        if next(left, None) is not None:
            fail(context)

    return before
