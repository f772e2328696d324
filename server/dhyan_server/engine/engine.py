"""The engine's front. Signatures first; the bodies follow."""

from collections.abc import Sequence

from dhyan_model.bundle import Bundle
from dhyan_server.engine.job import Job
from dhyan_server.engine.observer import Observer
from dhyan_server.engine.settings import EngineSettings, Precision
from dhyan_server.engine.ticket import Ticket


class Engine:
    """Is warm and running when the constructor returns. Raises DeviceError or ModelError."""

    provider: str
    precision: Precision
    threads: int
    queued: int  # sentences that wait for a place in a batch

    def __init__(
        self,
        bundle: Bundle,
        settings: EngineSettings | None = None,
        observer: Observer | None = None,
    ) -> None:
        raise NotImplementedError

    def submit(self, jobs: Sequence[Job]) -> Ticket:
        """Queues one call's sentences, or one window of a stream, and returns at once."""
        raise NotImplementedError

    def stalled_for(self) -> float:
        """Seconds that the oldest running step has taken: 0 when idle, infinite when dead."""
        raise NotImplementedError

    def abort(self, reason: str) -> None:
        """Makes every waiting and later ticket raise EngineError. Waits for no thread."""
        raise NotImplementedError

    def close(self) -> None:
        """Aborts what is left, and lets the threads end."""
        raise NotImplementedError
