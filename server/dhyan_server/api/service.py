"""The four RPCs. They take and give bytes: see requests.py and replies.py for why."""

from collections.abc import Iterator

import grpc

from dhyan.v1 import translation_pb2 as pb
from dhyan_server.api import replies, requests
from dhyan_server.api.rpc import SERVICE, Desk, Rpc
from dhyan_server.errors import check_limit
from dhyan_server.limits import Limits


class Service:
    def __init__(self, desk: Desk, limits: Limits) -> None:
        self._desk = desk
        self._limits = limits

    def add_to(self, server: grpc.Server) -> None:
        # On the wire a request is a stream of one message. Taking it as such lets us refuse a call
        # before its message is read, at half the cost.
        handlers: dict[str, grpc.RpcMethodHandler[bytes, bytes]] = {
            "Translate": grpc.stream_unary_rpc_method_handler(self.translate),
            "StreamTranslation": grpc.stream_stream_rpc_method_handler(self.stream_translation),
            "Align": grpc.stream_unary_rpc_method_handler(self.align),
            "ListModels": grpc.unary_unary_rpc_method_handler(self.list_models),
        }
        server.add_registered_method_handlers(SERVICE, handlers)

    def translate(self, body: Iterator[bytes], context: grpc.ServicerContext) -> bytes:
        with Rpc(self._desk, "Translate", context) as rpc:
            request = requests.parse(pb.TranslateRequest, rpc.read(body), self._limits)
            model = rpc.model(request.model)
            options = requests.options(request.options, self._limits)
            call = model.pipeline.translate(request.texts[:], options)
            return replies.translate(rpc.run(call), model, self._limits.max_reply_bytes)

    def stream_translation(
        self, body: Iterator[bytes], context: grpc.ServicerContext
    ) -> Iterator[bytes]:
        with Rpc(self._desk, "StreamTranslation", context) as rpc:
            request = requests.parse(pb.StreamTranslationRequest, rpc.read(body), self._limits)
            model = rpc.model(request.model)
            options = requests.options(request.options, self._limits)
            call = model.pipeline.translate(request.texts[:], options)
            yield from rpc.send(replies.stream(rpc.run(call, streamed=True), model))

    def align(self, body: Iterator[bytes], context: grpc.ServicerContext) -> bytes:
        with Rpc(self._desk, "Align", context) as rpc:
            request = requests.parse(pb.AlignRequest, rpc.read(body), self._limits)
            model = rpc.model(request.model)
            check_limit("pairs", len(request.pairs), "entries", self._limits.max_texts)
            pairs = [(pair.source, pair.target) for pair in request.pairs]
            call = model.pipeline.align(pairs, requests.options(request.options, self._limits))
            return replies.align(rpc.run(call), model, self._limits.max_reply_bytes)

    def list_models(self, body: bytes, context: grpc.ServicerContext) -> bytes:
        with Rpc(self._desk, "ListModels", context):
            return replies.list_models(self._desk.models.current(), self._limits)
