"""Calls a Dhyan server: translations with their attention, as plain objects."""

from dhyan_client.async_client import AsyncClient
from dhyan_client.channel import Tls
from dhyan_client.client import Client
from dhyan_client.errors import (
    DeadlineExceededError,
    DhyanError,
    InvalidRequestError,
    ModelNotFoundError,
    OverloadedError,
    UnauthenticatedError,
    UnavailableError,
)
from dhyan_client.heatmap import Heatmap
from dhyan_client.local import local_server
from dhyan_client.options import Options
from dhyan_client.results import (
    Alignment,
    Chunk,
    FinishReason,
    Hypothesis,
    Limits,
    Link,
    Model,
    Sentence,
    Span,
    Token,
    Translation,
)

__all__ = [
    "Alignment",
    "AsyncClient",
    "Chunk",
    "Client",
    "DeadlineExceededError",
    "DhyanError",
    "FinishReason",
    "Heatmap",
    "Hypothesis",
    "InvalidRequestError",
    "Limits",
    "Link",
    "Model",
    "ModelNotFoundError",
    "Options",
    "OverloadedError",
    "Sentence",
    "Span",
    "Tls",
    "Token",
    "Translation",
    "UnauthenticatedError",
    "UnavailableError",
    "local_server",
]
