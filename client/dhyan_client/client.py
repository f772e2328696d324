"""The blocking client."""

import time
from collections.abc import Callable, Generator, Iterable, Sequence
from typing import Any, Self, TypeVar, overload

import grpc
from grpc_health.v1 import health_pb2, health_pb2_grpc

from dhyan.v1 import translation_pb2 as pb
from dhyan.v1.translation_pb2_grpc import TranslationServiceStub
from dhyan_client import replies, requests
from dhyan_client.channel import (
    DEFAULT_ADDRESS,
    DEFAULT_TIMEOUT,
    CallSettings,
    Route,
    Tls,
    second_call,
)
from dhyan_client.errors import typed_errors
from dhyan_client.options import Options
from dhyan_client.results import Alignment, Chunk, Model, Translation

_Reply = TypeVar("_Reply")


class Client:
    """One channel to a server or its replicas. Share it between threads, but not across a fork.

    `address` is HOST:PORT, a list of those, or any gRPC target such as dns:///NAME:PORT.
    `timeout` is each call's deadline in seconds, retries included, unless the call has its own.
    """

    def __init__(
        self,
        address: str | Sequence[str] = DEFAULT_ADDRESS,
        *,
        timeout: float | None = DEFAULT_TIMEOUT,
        tls: Tls | None = None,
        token: str | None = None,
    ) -> None:
        self._route = route = Route(address, timeout, tls, token)
        if route.credentials:
            self._channel = grpc.secure_channel(route.target, route.credentials, route.arguments)
        else:
            self._channel = grpc.insecure_channel(route.target, route.arguments)
        self._stub = TranslationServiceStub(self._channel)
        self._health: Any = health_pb2_grpc.HealthStub(self._channel)  # typeshed omits its methods

    @overload
    def translate(  # type: ignore[overload-overlap]  # a str is also an Iterable[str]
        self,
        texts: str,
        options: Options | None = None,
        *,
        model: str = "",
        timeout: float | None = None,
        request_id: str | None = None,
    ) -> Translation: ...

    @overload
    def translate(
        self,
        texts: Iterable[str],
        options: Options | None = None,
        *,
        model: str = "",
        timeout: float | None = None,
        request_id: str | None = None,
    ) -> list[Translation]: ...

    def translate(
        self,
        texts: str | Iterable[str],
        options: Options | None = None,
        *,
        model: str = "",
        timeout: float | None = None,
        request_id: str | None = None,
    ) -> Translation | list[Translation]:
        """The translation of one text, or those of several in their order."""
        request = requests.for_texts(pb.TranslateRequest, texts, model, options)
        reply = self._ask(self._stub.Translate, request, self._route.call(timeout, request_id))
        translations = replies.translations(reply)
        return translations[0] if isinstance(texts, str) else translations

    def stream(
        self,
        texts: str | Iterable[str],
        options: Options | None = None,
        *,
        model: str = "",
        timeout: float | None = None,
        request_id: str | None = None,
    ) -> Generator[Chunk, None, None]:
        """Translations sentence by sentence. Closing the generator cancels the rest."""
        request = requests.for_texts(pb.StreamTranslationRequest, texts, model, options)
        with typed_errors(self._route.address):
            call = self._stub.StreamTranslation(request, **self._route.call(timeout, request_id))
            try:
                yield from map(replies.chunk, call)
            finally:
                call.cancel()

    def align(
        self,
        pairs: Iterable[tuple[str, str]],
        options: Options | None = None,
        *,
        model: str = "",
        timeout: float | None = None,
        request_id: str | None = None,
    ) -> list[Alignment]:
        """The attention, links and score of each (source, target) pair."""
        request = requests.for_pairs(pairs, model, options)
        reply = self._ask(self._stub.Align, request, self._route.call(timeout, request_id))
        return replies.alignments(request, reply)

    def models(self, *, timeout: float | None = None) -> list[Model]:
        """The models being served, the default first."""
        with typed_errors(self._route.address):
            reply = self._stub.ListModels(pb.ListModelsRequest(), **self._route.call(timeout))
        return replies.models(reply)

    def health(self, service: str = "", *, timeout: float | None = None) -> bool:
        """Whether a server says that it is serving. One that cannot be reached is an error."""
        request = health_pb2.HealthCheckRequest(service=service)
        with typed_errors(self._route.address):
            reply = self._health.Check(request, **self._route.call(timeout))
        return bool(reply.status == health_pb2.HealthCheckResponse.SERVING)

    def close(self) -> None:
        """Cancels the calls in flight."""
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _ask(self, method: Callable[..., _Reply], request: object, call: CallSettings) -> _Reply:
        started = time.monotonic()
        with typed_errors(self._route.address):
            try:
                return method(request, **call)
            except grpc.RpcError as error:
                return method(request, **second_call(error, call, started))
