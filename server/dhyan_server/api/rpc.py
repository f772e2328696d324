"""What happens around every call: who may make it, what it holds, and how it is recorded."""

import random
import re
import threading
import time
from collections.abc import Generator, Iterator
from traceback import clear_frames
from types import TracebackType
from typing import TYPE_CHECKING, Self

import grpc

from dhyan.v1 import translation_pb2 as pb
from dhyan_server import logs, metrics
from dhyan_server.admission import Admission, OverloadedError, Permit
from dhyan_server.api.status import OK, DrainingError, Status, status_of
from dhyan_server.api.tokens import Tokens
from dhyan_server.engine import CancelledError
from dhyan_server.errors import UnauthenticatedError
from dhyan_server.models import Model, Models
from dhyan_server.pipeline import Call, Part

if TYPE_CHECKING:
    from dhyan_server.api.tracing import Tracing

SERVICE = pb.DESCRIPTOR.services_by_name["TranslationService"].full_name

_REQUEST_ID = "x-request-id"
# The id goes into the log, so anything that could be prose is replaced.
_IS_ID = re.compile(r"[\w.:/+=-]{1,128}", re.ASCII).fullmatch
# A stream has only small windows of sentences in the engine, however long its texts are.
_STREAM_WINDOW = 64
_STREAM_TOKENS = 4096


class Desk:
    """What all calls share."""

    def __init__(
        self, models: Models, admission: Admission, tokens: Tokens | None, tracing: "Tracing | None"
    ) -> None:
        self.models, self.admission, self.tokens, self.tracing = models, admission, tokens, tracing
        self.open: set[Rpc] = set()  # until the last byte of the reply has left
        self.closing, self.closed = False, threading.Event()


class Rpc:
    """A `with` block around a handler's body. Whatever that raises leaves as a status."""

    def __init__(
        self, desk: Desk, method: str, body: Iterator[bytes], context: grpc.ServicerContext
    ) -> None:
        self._arrived = time.perf_counter()
        self._desk, self._method, self._body, self._context = desk, method, body, context
        self._headers = dict(context.invocation_metadata())
        offered = str(self._headers.get(_REQUEST_ID, ""))
        self._id = offered if _IS_ID(offered) else random.randbytes(8).hex()
        self._span = desk.tracing.begin(SERVICE, method, self._headers) if desk.tracing else None
        self._model: Model | None = None
        self._call: Call | None = None
        self._permit: Permit | None = None
        self._parts: Generator[Part, None, None] | None = None
        self._over = False

    def __enter__(self) -> Self:
        self._desk.open.add(self)
        if not self._context.add_callback(self._on_over):
            self._on_over()
        tokens = self._desk.tokens
        if tokens and not tokens.accept(str(self._headers.get("authorization", ""))):
            cause = "is not valid" if "authorization" in self._headers else "is missing"
            self._end(UnauthenticatedError(f"the bearer token in `authorization` {cause}"))
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._end(error or (CancelledError() if self._over else None))

    def read(self, even_if_full: bool = False) -> bytes:
        if self._desk.closing:
            self._desk.closed.wait()
            raise DrainingError("the server is shutting down")
        if not even_if_full:
            self._desk.admission.refuse_if_full()
        try:
            return next(self._body)
        except (grpc.RpcError, StopIteration):  # the caller hung up before its message
            raise CancelledError from None

    def model(self, name: str) -> Model:
        self._model = self._desk.models.borrow(name)
        return self._model

    def run(self, call: Call, streamed: bool = False) -> Iterator[Part]:
        """Admits the call, or raises. It stops when its caller hangs up or its deadline passes."""
        tokens = min(call.cost, _STREAM_TOKENS) if streamed else call.cost
        self._permit = self._desk.admission.admit(tokens, self._context.cancel)
        self._call = call
        if self._over:
            call.cancel()
        deadline = time.monotonic() + self._context.time_remaining()
        self._parts = call.parts(deadline, _STREAM_WINDOW) if streamed else call.parts(deadline)
        return self._parts

    def send(self, messages: Iterator[bytes]) -> Iterator[bytes]:
        """gRPC resumes a stream when its reader has made room, so each pause is the reader's."""
        assert self._permit
        for message in messages:
            self._permit.sending_since = time.monotonic()
            yield message
            self._desk.admission.resume(self._permit)

    def _on_over(self) -> None:
        self._over = True
        self._desk.open.discard(self)
        if call := self._call:
            call.cancel()

    def _end(self, error: BaseException | None) -> None:
        self._call = None
        if self._parts:
            self._parts.close()
        if self._permit:
            self._desk.admission.release(self._permit)
        if self._model:
            self._desk.models.give_back(self._model)
        if error:
            # They hold the request, and a cycle through the ticket would keep them for long.
            clear_frames(error.__traceback__)
        if isinstance(error, OverloadedError):
            self._desk.admission.pace_refusal(self._context.time_remaining() / 2)

        status = status_of(error, self._id, self._context.time_remaining()) if error else OK
        self._record(status, error)
        self._context.set_trailing_metadata(((_REQUEST_ID, self._id), *status.trailers))
        if isinstance(error, Exception):
            self._context.abort(status.code, status.message)

    def _record(self, status: Status, error: BaseException | None) -> None:
        seconds = time.perf_counter() - self._arrived
        code, model = status.code.name, self._model
        metrics.request_seconds(self._method, code, model.name if model else "").observe(seconds)

        facts: dict[str, str | int] = {"request_id": self._id}
        if model:
            facts |= {"model": model.name, "version": model.version}
        if self._span:
            self._span.end(status.code, facts)
            facts["trace_id"] = self._span.trace_id
        bug = logs.trace(error) if status.code is grpc.StatusCode.INTERNAL else {}
        logs.log(
            "error" if bug else "info",
            "call",
            method=self._method,
            code=code,
            ms=round(1000 * seconds, 2),
            peer=self._context.peer(),
            **facts,
            **bug,
        )
