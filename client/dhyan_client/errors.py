"""One exception for each way that a caller would react to a failure."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import cast

import grpc


class DhyanError(Exception):
    """Any failure. The message names the cause, and `code` is the gRPC status."""

    code = grpc.StatusCode.UNKNOWN


class InvalidRequestError(DhyanError):
    """The request is malformed or past a limit. Sending it again cannot help."""

    code = grpc.StatusCode.INVALID_ARGUMENT


class ModelNotFoundError(DhyanError):
    """The server has no model of that name."""

    code = grpc.StatusCode.NOT_FOUND


class UnauthenticatedError(DhyanError):
    """The bearer token is missing or wrong."""

    code = grpc.StatusCode.UNAUTHENTICATED


class DeadlineExceededError(DhyanError):
    """The call, with its retries, took longer than its timeout."""

    code = grpc.StatusCode.DEADLINE_EXCEEDED


class UnavailableError(DhyanError):
    """No server could be reached or started, or every one is shutting down."""

    code = grpc.StatusCode.UNAVAILABLE


class OverloadedError(DhyanError):
    """The server shed every attempt, and asks for a pause of `retry_after` seconds."""

    code = grpc.StatusCode.RESOURCE_EXHAUSTED

    def __init__(self, message: str, retry_after: float = 1.0) -> None:
        super().__init__(message)
        self.retry_after = retry_after


_BY_CODE = {kind.code: kind for kind in DhyanError.__subclasses__()}


@contextmanager
def typed_errors(address: str) -> Iterator[None]:
    """Turns gRPC's failures, sync or asyncio, into the exceptions above."""
    try:
        yield
    except grpc.RpcError as error:
        raise _typed(error, address) from error


def _typed(error: grpc.RpcError, address: str) -> DhyanError:
    code, details = error.code(), error.details() or ""
    if code is OverloadedError.code:
        # gRPC's transport refuses an oversized message with the status that otherwise means load.
        if "larger than max" in details:
            return InvalidRequestError(f"the request is too large: {details}")
        trailers = cast("Iterable[tuple[str, str]]", error.trailing_metadata() or ())
        for key, value in trailers:
            if key == "grpc-retry-pushback-ms" and value.isdigit():
                return OverloadedError(details, int(value) / 1000)
    if code is UnavailableError.code:
        return UnavailableError(f"{address} is unavailable: {details}")
    if code is DeadlineExceededError.code:
        return DeadlineExceededError(f"{address} did not answer in time: {details}")
    if code in _BY_CODE:
        return _BY_CODE[code](details or f"{address} answered {code.name}")
    other = DhyanError(f"{address} answered {code.name}: {details}")
    other.code = code
    return other
