"""The asyncio client."""

import time
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Self, TypeVar, cast, overload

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

if TYPE_CHECKING:
    from dhyan.v1.translation_pb2_grpc import TranslationServiceAsyncStub

_Reply = TypeVar("_Reply")


class AsyncClient:
    """`Client` for asyncio, with the same arguments. Make it in the event loop that uses it."""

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
            self._channel = grpc.aio.secure_channel(
                route.target, route.credentials, route.arguments
            )
        else:
            self._channel = grpc.aio.insecure_channel(route.target, route.arguments)
        self._stub = cast("TranslationServiceAsyncStub", TranslationServiceStub(self._channel))
        self._health: Any = health_pb2_grpc.HealthStub(self._channel)  # typeshed omits its methods

    @overload
    async def translate(  # type: ignore[overload-overlap]  # a str is also an Iterable[str]
        self,
        texts: str,
        options: Options | None = None,
        *,
        model: str = "",
        timeout: float | None = None,
        request_id: str | None = None,
    ) -> Translation: ...

    @overload
    async def translate(
        self,
        texts: Iterable[str],
        options: Options | None = None,
        *,
        model: str = "",
        timeout: float | None = None,
        request_id: str | None = None,
    ) -> list[Translation]: ...

    async def translate(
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
        reply = await self._ask(
            self._stub.Translate, request, self._route.call(timeout, request_id)
        )
        translations = replies.translations(reply)
        return translations[0] if isinstance(texts, str) else translations

    async def stream(
        self,
        texts: str | Iterable[str],
        options: Options | None = None,
        *,
        model: str = "",
        timeout: float | None = None,
        request_id: str | None = None,
    ) -> AsyncGenerator[Chunk, None]:
        """Translations sentence by sentence. Closing the generator cancels the rest."""
        request = requests.for_texts(pb.StreamTranslationRequest, texts, model, options)
        with typed_errors(self._route.address):
            call = self._stub.StreamTranslation(request, **self._route.call(timeout, request_id))
            try:
                async for reply in call:
                    yield replies.chunk(reply)
            finally:
                call.cancel()

    async def align(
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
        reply = await self._ask(self._stub.Align, request, self._route.call(timeout, request_id))
        return replies.alignments(request, reply)

    async def models(self, *, timeout: float | None = None) -> list[Model]:
        """The models being served, the default first."""
        with typed_errors(self._route.address):
            reply = await self._stub.ListModels(pb.ListModelsRequest(), **self._route.call(timeout))
        return replies.models(reply)

    async def health(self, service: str = "", *, timeout: float | None = None) -> bool:
        """Whether a server says that it is serving. One that cannot be reached is an error."""
        request = health_pb2.HealthCheckRequest(service=service)
        with typed_errors(self._route.address):
            reply = await self._health.Check(request, **self._route.call(timeout))
        return bool(reply.status == health_pb2.HealthCheckResponse.SERVING)

    async def close(self) -> None:
        """Cancels the calls in flight."""
        await self._channel.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def _ask(
        self, method: Callable[..., Awaitable[_Reply]], request: object, call: CallSettings
    ) -> _Reply:
        started = time.monotonic()
        with typed_errors(self._route.address):
            try:
                return await method(request, **call)
            except grpc.RpcError as error:
                return await method(request, **second_call(error, call, started))
