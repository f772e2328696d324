"""The one place where a failure becomes a gRPC status."""

from typing import NamedTuple

from grpc import StatusCode

from dhyan_server.admission import OverloadedError
from dhyan_server.engine import CancelledError, EngineError
from dhyan_server.errors import RequestError

# A caller whose deadline passes just hangs up, and its clock is ahead of ours by the call's way.
_DEADLINE_SKEW_SECONDS = 0.05


class DrainingError(Exception):
    """The call came after the last one that will be admitted."""


class Status(NamedTuple):
    code: StatusCode
    message: str = ""
    trailers: tuple[tuple[str, str], ...] = ()


OK = Status(StatusCode.OK)


def status_of(error: BaseException, request_id: str, seconds_left: float) -> Status:
    match error:
        case RequestError():
            return Status(StatusCode[error.status], str(error))
        case OverloadedError():
            pushback = ("grpc-retry-pushback-ms", str(error.retry_ms))
            return Status(StatusCode.RESOURCE_EXHAUSTED, str(error), (pushback,))
        case DrainingError() | EngineError():  # another replica may well succeed
            return Status(StatusCode.UNAVAILABLE, str(error))
        case CancelledError() | GeneratorExit() if seconds_left > _DEADLINE_SKEW_SECONDS:
            return Status(StatusCode.CANCELLED, "the call was cancelled")
        case CancelledError() | GeneratorExit() | TimeoutError():
            return Status(StatusCode.DEADLINE_EXCEEDED, "the deadline passed")
    return Status(StatusCode.INTERNAL, f"a bug in the server; see request {request_id} in its log")
