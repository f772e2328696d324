"""Any number of rows through a server: in order, several calls at a time, in bounded memory."""

import random
import re
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import click

from dhyan_client.cli.batches import batches
from dhyan_client.cli.reading import Row
from dhyan_client.client import Client
from dhyan_client.errors import InvalidRequestError, OverloadedError, UnavailableError
from dhyan_client.options import Options
from dhyan_client.results import Alignment, Model, Translation

_Result = TypeVar("_Result")

_LONGEST_PAUSE = 5.0
_BLAMED_ROW = re.compile(r"\b(?:texts|pairs)\[(\d+)\]")

in_flight_flag = click.option(
    "--in-flight",
    type=click.IntRange(1, 256),
    default=4,
    metavar="N",
    show_default=True,
    help="Calls at a time. Raise it for many cores or replicas.",
)


@dataclass(frozen=True)
class Bulk:
    client: Client
    model: str
    options: Options
    in_flight: int
    # For how many seconds a server that has gone away is waited for.
    patience: float

    def translate(self, rows: Iterable[Row]) -> Iterator[Translation]:
        def call(batch: list[Row]) -> list[Translation]:
            texts = [row.source for row in batch]
            return self.client.translate(texts, self.options, model=self.model)

        return self._in_order(rows, call)

    def align(self, rows: Iterable[Row]) -> Iterator[Alignment]:
        def call(batch: list[Row]) -> list[Alignment]:
            pairs = [(row.source, row.target) for row in batch]
            return self.client.align(pairs, self.options, model=self.model)

        return self._in_order(rows, call)

    def _in_order(
        self, rows: Iterable[Row], call: Callable[[list[Row]], list[_Result]]
    ) -> Iterator[_Result]:
        limits = self._served_model().limits
        pending: deque[Future[list[_Result]]] = deque()

        def answers(leave: int) -> Iterator[_Result]:
            while len(pending) > leave:
                yield from pending.popleft().result()

        # Nobody waits for this pool: after a failure, closing the client ends its calls.
        pool = ThreadPoolExecutor(self.in_flight)
        try:
            for batch in batches(rows, limits):
                if batch:
                    pending.append(pool.submit(self._insist, call, batch))
                yield from answers(leave=self.in_flight if batch else 0)
            yield from answers(leave=0)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _served_model(self) -> Model:
        """Asked without insisting, so that a wrong address fails at once."""
        models = self.client.models()
        return next((model for model in models if model.name == self.model), models[0])

    def _insist(
        self, call: Callable[[list[Row]], list[_Result]], batch: list[Row]
    ) -> list[_Result]:
        """Goes on where the channel's five attempts end: for ever under load."""
        pause, gone_since = 0.1, None
        while True:
            try:
                return call(batch)
            except InvalidRequestError as error:
                if blamed := _BLAMED_ROW.search(str(error)):
                    raise InvalidRequestError(f"{batch[int(blamed[1])].place}: {error}") from error
                raise
            except OverloadedError as error:
                pause, gone_since = max(pause, error.retry_after), None
            except UnavailableError:
                gone_since = gone_since or time.monotonic()
                if time.monotonic() - gone_since >= self.patience:
                    raise
            # The jitter keeps callers that were shed together from returning together.
            time.sleep(pause * random.uniform(1, 1.5))
            pause = min(2 * pause, _LONGEST_PAUSE)
