"""The fair sojourn protocol (Friedman and Henderson, 2003)."""

import heapq
from collections.abc import Iterator
from itertools import count
from typing import Generic, TypeVar

Item = TypeVar("Item")


class FairQueue(Generic[Item]):
    """Serves groups whole, in the order in which they would end if they took turns.

    So none ends later than by turns, and most end far sooner. One call's reply can then be written
    while the next is decoded.
    """

    def __init__(self) -> None:
        self._groups: list[tuple[float, int, list[Item]]] = []  # a heap, by last turn and arrival
        self._arrivals = count()
        # What taking turns would have come to: the rounds so far, and each unended group's last.
        self._round = 0.0
        self._last_rounds: list[float] = []

    def __bool__(self) -> bool:
        return bool(self._groups)

    def __iter__(self) -> Iterator[list[Item]]:
        return (items for _, _, items in self._groups)

    def add(self, items: list[Item]) -> None:
        """The last of them is served first."""
        if not self._groups:
            self._round, self._last_rounds = 0.0, []
        last_round = self._round + len(items)
        heapq.heappush(self._groups, (last_round, next(self._arrivals), items))
        heapq.heappush(self._last_rounds, last_round)

    def peek(self) -> Item:
        return self._groups[0][2][-1]

    def pop(self) -> Item:
        items = self._groups[0][2]
        if len(items) == 1:
            self.drop_group()
        self._round += 1 / max(1, len(self._last_rounds))
        while self._last_rounds and self._last_rounds[0] <= self._round:
            heapq.heappop(self._last_rounds)
        return items.pop()

    def drop_group(self) -> None:
        """Drops what is left of the group that `peek` looks into."""
        heapq.heappop(self._groups)
