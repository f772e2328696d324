"""Examples as padded arrays of ids, grouped by length and sized in tokens."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import IterableDataset, get_worker_info

from dhyan_model.text import END, PAD, SLOTS, SPACE, Codec, placeholder_ids
from dhyan_model.training.example import Example, Hole
from dhyan_model.training.stream import Stream

# A pair waits, with others, for a batch of the first of these lengths that holds it.
LENGTHS = (5, 7, 9, 11, 13, 16, 19, 23, 28, 34, 42, 52, 66, 84, 110)
GUIDES = 2  # source words that one target token may be guided to
NO_GUIDE = -1
_FILLS = (PAD, PAD, 0, *[NO_GUIDE] * GUIDES)  # the padding of each row of a batch
_MERGE_DROPOUT = 0.3
_OTHER_SLOTS = 0.15  # most sentences would only ever train the first placeholders


class Batch(NamedTuple):
    """All [B, length]."""

    source: Tensor
    target: Tensor
    source_words: Tensor  # the word that each source token belongs to
    guides: Tensor  # [B, length, GUIDES]: the source words linked to each target token

    @classmethod
    def unpack(cls, packed: Tensor) -> "Batch":
        """Batches travel as one array [B, 3 + GUIDES, length]."""
        return cls(packed[:, 0], packed[:, 1], packed[:, 2], packed[:, 3:].transpose(1, 2))


class Batches(IterableDataset[Tensor]):
    def __init__(
        self, stream: Stream, codec: Codec, tokens: int, subwords: float, seed: int
    ) -> None:
        self._stream = stream
        self._codec = codec
        self._tokens = tokens
        self._subwords = subwords
        self._seed = seed
        self._cut_source = cache(lambda word: codec.source.cut(SPACE + word)[0])
        self._cut_target = cache(lambda word: codec.target.cut(word)[0])

    def __iter__(self) -> Iterator[Tensor]:
        worker = get_worker_info()
        random = Random(f"{self._seed} {worker.id if worker else 0}")
        waiting: defaultdict[int, list[list[int]]] = defaultdict(list)
        for example in self._stream.read(random):
            rows = self._encode(example, random)
            longest = max(map(len, rows))
            length = LENGTHS[min(bisect_left(LENGTHS, longest), len(LENGTHS) - 1)]
            batch = waiting[length]
            batch += (
                ids[:length] + [fill] * (length - len(ids))
                for ids, fill in zip(rows, _FILLS, strict=True)
            )
            if len(batch) * length >= self._tokens * len(_FILLS):
                array = np.array(waiting.pop(length), dtype=np.int64)
                yield torch.from_numpy(array).view(-1, len(_FILLS), length)

    def _encode(self, example: Example, random: Random) -> list[list[int]]:
        """The rows of `Batch` for one example, unpadded."""
        holes = [word for word in example.source if isinstance(word, Hole)]
        placeholders: dict[int, int] = {}
        if holes:
            first_slot = random.randrange(SLOTS) if random.random() < _OTHER_SLOTS else 0
            ids = placeholder_ids((hole.kind for hole in holes), first_slot)
            placeholders = dict(zip((hole.key for hole in holes), ids, strict=True))

        source: list[int] = []
        source_words: list[int] = []
        for i, word in enumerate(example.source):
            if isinstance(word, Hole):
                ids = [placeholders[word.key]]
            elif random.random() < self._subwords:
                ids = self._codec.source.cut(SPACE + word, _MERGE_DROPOUT)[0]
            else:
                ids = self._cut_source(word)
            source += ids
            source_words += [i] * len(ids)

        # Where the source is cut short, the words that it lost cannot guide.
        visible = source_words[LENGTHS[-1] - 1] if len(source) >= LENGTHS[-1] else len(source)
        first, last = [NO_GUIDE] * len(example.target), [NO_GUIDE] * len(example.target)
        for i, j in example.links:
            if i <= visible:
                (first if first[j] == NO_GUIDE else last)[j] = i

        target: list[int] = []
        target_words: list[int] = []
        for j, word in enumerate(example.target):
            if isinstance(word, Hole):
                ids = [placeholders[word.key] + (not word.spaced)]
            else:
                ids = self._cut_target(word)
            target += ids
            target_words += [j] * len(ids)
        end = len(example.source)
        return [
            [*source, END],
            [*target, END],
            [*source_words, end],
            [*(first[j] for j in target_words), end if len(source) < LENGTHS[-1] else NO_GUIDE],
            [last[j] for j in target_words],
        ]
