"""What the callers saw, to be held against what the server says."""

import threading
import uuid
from collections import Counter
from collections.abc import Callable, Collection
from typing import Any

import grpc
from grpc import StatusCode

# No call should come near it, so one that reaches it has hung.
PATIENCE_SECONDS = 120.0

GAVE_UP = (StatusCode.CANCELLED, StatusCode.DEADLINE_EXCEEDED)


class Ledger:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._translations: dict[str, str] = {}
        self.outcomes: Counter[tuple[str, str]] = Counter()  # by kind of caller, and code
        self.answered: Counter[tuple[str, str]] = Counter()  # by method and code
        self.abandoned: set[str] = set()  # request ids: only the server knows how these ended
        self.faults: Counter[str] = Counter()

    def call(
        self,
        kind: str,
        method: str,
        attempt: Callable[..., Any],
        expected: Collection[StatusCode] = (StatusCode.OK,),
    ) -> None:
        """`attempt` takes a stub's keyword arguments, and sees its call to the end."""
        request_id, code = uuid.uuid4().hex, StatusCode.OK
        try:
            attempt(timeout=PATIENCE_SECONDS, metadata=[("x-request-id", request_id)])
        except grpc.FutureCancelledError:
            code = StatusCode.CANCELLED
        except grpc.RpcError as error:
            code = error.code()
            if code not in expected and not _was_shed(error):
                self.fault(f"a {kind} call ended in {code.name}")
        else:
            if code not in expected:
                self.fault(f"a {kind} call was accepted")
        with self._lock:
            self.outcomes[kind, code.name] += 1
            if code in GAVE_UP:
                self.abandoned.add(request_id)
            else:
                self.answered[method, code.name] += 1

    def translated(self, text: str, translation: str) -> None:
        """Every version has the same weights, so neither a reload nor a batch may change a word."""
        if not translation or self._translations.setdefault(text, translation) != translation:
            self.fault("a text's translation changed, or was empty")

    def fault(self, description: str) -> None:
        with self._lock:
            self.faults[description] += 1


def _was_shed(error: grpc.RpcError) -> bool:
    hints = [key for key, _ in error.trailing_metadata() or () if key == "grpc-retry-pushback-ms"]
    return error.code() is StatusCode.RESOURCE_EXHAUSTED and bool(hints)
