"""One call's way through the engine."""

from collections.abc import Generator

from dhyan_server.pipeline.results import Part


class Call:
    """Has passed the cheap checks, and does no work until `parts` is iterated."""

    cost: int  # estimated source tokens × beam size

    def parts(self, deadline: float | None = None) -> Generator[Part, None, None]:
        """In order, and lazily. `deadline` is a time of `time.monotonic()`.

        An InvalidArgumentError comes before the first part or not at all. The engine's
        TimeoutError, CancelledError and EngineError pass through. Closing drops what is left.
        """
        raise NotImplementedError

    def cancel(self) -> None:
        """May be called from any thread, at any time. `parts` then raises CancelledError."""
        raise NotImplementedError
