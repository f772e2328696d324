"""How much work the server takes on at once. The rest is refused early, while that is cheap."""

import math
import random
import threading
import time
from collections.abc import Callable

from dhyan_server import metrics

MAX_CALLS = 256
MAX_PARKED = 64  # streams that wait for their readers
_PARK_AFTER_SECONDS = 0.2
_RETRY_SECONDS = (0.05, 5.0)
_REFUSALS_PER_SECOND = 100
_PACING_SECONDS = 4  # both the burst that is let through, and the longest sleep

# A call holds its thread while it works, is parked or sleeps.
MAX_THREADS = MAX_CALLS + MAX_PARKED + _REFUSALS_PER_SECOND * _PACING_SECONDS


class OverloadedError(Exception):
    def __init__(self, message: str, retry_ms: int) -> None:
        super().__init__(message)
        self.retry_ms = retry_ms


class Permit:
    def __init__(self, tokens: int, cancel: Callable[[], object]) -> None:
        self.tokens = tokens
        self.cancel = cancel
        self.granted = time.monotonic()
        self.streamed = False  # its reader then sets its pace, and not the load
        self.sending_since: float | None = None  # a stream sets it while it waits for its reader


class Admission:
    """Counts source tokens × beam size over the calls in progress.

    A call may take at most half of what is free, and counts for at most a quarter of the whole.
    So an idle server admits any call, and large calls always leave room for small ones.
    """

    def __init__(self, capacity: int, reader_timeout: float) -> None:
        self._capacity = capacity
        self._least, self._most = math.ceil(capacity / MAX_CALLS), math.ceil(capacity / 4)
        self._reader_timeout = reader_timeout
        self._lock = threading.Lock()
        self._working: set[Permit] = set()
        self._parked: dict[Permit, None] = {}  # the longest parked first
        self._tokens = 0  # of the working
        self._usual_seconds = 0.0  # a running mean of how long a call takes
        self._last_refusal = 0.0
        metrics.CAPACITY.set(capacity)
        metrics.ADMITTED.set_function(lambda: self._tokens)
        metrics.STALLED.set_function(lambda: len(self._parked))

    def admit(self, tokens: int, cancel: Callable[[], object]) -> Permit:
        permit = Permit(min(max(tokens, self._least), self._most), cancel)
        with self._lock:
            self._check_room(permit.tokens)
            self._start(permit)
        return permit

    def refuse_if_full(self) -> None:
        """Raises if no call at all would be admitted, so that this one need not even be read."""
        self._check_room(self._least)

    def pace_refusal(self, most_seconds: float) -> None:
        """Sleeps once refusals come faster than they can be afforded.

        A refusal costs a good part of a short translation, and callers who ignore the hint and
        come straight back would otherwise spend the whole core on being refused.
        """
        now = time.monotonic()
        with self._lock:
            turn = max(self._last_refusal, now - _PACING_SECONDS) + 1 / _REFUSALS_PER_SECOND
            if turn > now + _PACING_SECONDS:
                return
            self._last_refusal = turn
        time.sleep(min(max(0, turn - now), most_seconds))

    def release(self, permit: Permit) -> None:
        with self._lock:
            self._parked.pop(permit, None)
            if permit in self._working:
                self._stop(permit)
            if not permit.streamed:
                seconds = time.monotonic() - permit.granted
                self._usual_seconds += (seconds - self._usual_seconds) / 16

    def resume(self, permit: Permit) -> None:
        """The reader took a message. What was once admitted is never refused."""
        with self._lock:
            permit.streamed, permit.sending_since = True, None
            if permit in self._parked:
                del self._parked[permit]
                self._start(permit)

    def sweep(self) -> None:
        """Parks the streams that wait for their readers, and ends those that have waited most."""
        now = time.monotonic()
        with self._lock:
            for permit in list(self._working):
                if now - (permit.sending_since or now) > _PARK_AFTER_SECONDS:
                    self._stop(permit)
                    self._parked[permit] = None
            surplus = len(self._parked) - MAX_PARKED
            abandoned = [
                permit
                for place, permit in enumerate(self._parked)
                if place < surplus or now - (permit.sending_since or now) > self._reader_timeout
            ]
        for permit in abandoned:
            permit.cancel()

    def _check_room(self, tokens: int) -> None:
        if 2 * tokens <= self._capacity - self._tokens:
            return
        metrics.SHED.inc()
        # A full server turns over in the time that a call takes. The spread keeps those who were
        # refused together from coming back together.
        shortest, longest = _RETRY_SECONDS
        seconds = min(max(self._usual_seconds, shortest), longest) * random.uniform(0.5, 1.5)
        retry_ms = round(1000 * seconds)
        raise OverloadedError(
            f"the server is busy with {self._tokens} of {self._capacity} tokens and has no"
            f" room for {tokens} more; retry in {retry_ms} ms",
            retry_ms,
        )

    def _start(self, permit: Permit) -> None:
        self._working.add(permit)
        self._tokens += permit.tokens

    def _stop(self, permit: Permit) -> None:
        self._working.remove(permit)
        self._tokens -= permit.tokens
