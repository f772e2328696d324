"""The four RPCs. They take and give bytes: see requests.py and replies.py for why."""

from collections.abc import Callable, Iterator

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

    def translate(self, rpc: Rpc) -> bytes:
        request = requests.parse(pb.TranslateRequest, rpc.read(), self._limits)
        model = rpc.model(request.model)
        options = requests.options(request.options, self._limits)
        call = model.pipeline.translate(request.texts[:], options)
        return replies.translate(rpc.run(call), model, self._limits.max_reply_bytes)

    def stream_translation(self, rpc: Rpc) -> Iterator[bytes]:
        request = requests.parse(pb.StreamTranslationRequest, rpc.read(), self._limits)
        model = rpc.model(request.model)
        options = requests.options(request.options, self._limits)
        call = model.pipeline.translate(request.texts[:], options)
        return replies.stream(rpc.run(call, streamed=True), model)

    def align(self, rpc: Rpc) -> bytes:
        request = requests.parse(pb.AlignRequest, rpc.read(), self._limits)
        model = rpc.model(request.model)
        options = requests.options(request.options, self._limits)
        check_limit("pairs", len(request.pairs), "entries", self._limits.max_texts)
        call = model.pipeline.align([(pair.source, pair.target) for pair in request.pairs], options)
        return replies.align(rpc.run(call), model, self._limits.max_reply_bytes)

    def list_models(self, rpc: Rpc) -> bytes:
        rpc.read(even_if_full=True)
        return replies.list_models(self._desk.models.current(), self._limits)

    def add_to(self, server: grpc.Server) -> None:
        # On the wire a request is a stream of one message. Taking it as such lets us refuse a call
        # before its message is read, at half the cost.
        def unary(method: str, answer: Callable[[Rpc], bytes]) -> None:
            def handle(body: Iterator[bytes], context: grpc.ServicerContext) -> bytes:
                with Rpc(self._desk, method, body, context) as rpc:
                    return answer(rpc)

            handlers[method] = grpc.stream_unary_rpc_method_handler(handle)

        def streaming(method: str, answer: Callable[[Rpc], Iterator[bytes]]) -> None:
            def handle(body: Iterator[bytes], context: grpc.ServicerContext) -> Iterator[bytes]:
                with Rpc(self._desk, method, body, context) as rpc:
                    yield from rpc.send(answer(rpc))

            handlers[method] = grpc.stream_stream_rpc_method_handler(handle)

        handlers: dict[str, grpc.RpcMethodHandler[bytes, bytes]] = {}
        unary("Translate", self.translate)
        streaming("StreamTranslation", self.stream_translation)
        unary("Align", self.align)
        unary("ListModels", self.list_models)
        server.add_registered_method_handlers(SERVICE, handlers)
