"""Why a call was refused. The api turns `status` into the gRPC code of that name."""

from typing import ClassVar


class RequestError(Exception):
    """The message names the field, the limit and the value, and never quotes a caller's text."""

    status: ClassVar[str]


class InvalidArgumentError(RequestError):
    status = "INVALID_ARGUMENT"


class NotFoundError(RequestError):
    status = "NOT_FOUND"


class UnauthenticatedError(RequestError):
    status = "UNAUTHENTICATED"


def check_limit(field: str, value: int, unit: str, limit: int, advice: str = "") -> None:
    if value > limit:
        raise InvalidArgumentError(f"{field} has {value} {unit}; the limit is {limit}{advice}")
