"""The sentences that every contender translates."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from benchmarks.load import Caller, request
from dhyan_model.text import Codec, find_protected


@dataclass(frozen=True)
class Sentence:
    text: str
    source_ids: tuple[int, ...]
    target_tokens: int  # in the server's translation; both counts include the end token


def read_rows(path: Path) -> list[list[str]]:
    """A text in each line's first column, and perhaps a reference in its second."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [row for row in rows if row and row[0].strip()]


def sample(rows: Sequence[list[str]], count: int) -> list[str]:
    """The same texts in every run. A short file is used several times over."""
    texts = [row[0] for row in rows] * -(-count // len(rows))
    return Random(0).sample(texts, count)


def as_served(caller: Caller, codec: Codec, texts: list[str], beam_size: int) -> list[Sentence]:
    """The sentences into which the server splits the texts, less those that it only copies."""
    sentences = []
    for text, translation in zip(texts, caller.translate(texts, beam_size), strict=True):
        for sentence in translation.sentences:
            if tokens := len(sentence.hypotheses[0].tokens):
                part = text[sentence.source_span.start : sentence.source_span.end]
                ids = codec.encode_source(part, find_protected(part, codec.settings)).ids
                sentences.append(Sentence(part, tuple(ids), tokens))
    return sentences


def mixed_calls(texts: Sequence[str], sentences: int, seed: int) -> list[bytes]:
    """Calls of all sizes and beams. One text in 50 is a run-on of several sentences."""
    random = Random(seed)
    calls = []
    while sentences > 0:
        chosen = random.choices(texts, k=min(sentences, random.choice([1, 1, 4, 30, 200])))
        for place in range(49, len(chosen), 50):
            chosen[place] = " ".join(text[:-1] for text in random.choices(texts, k=8))
        calls.append(request(chosen, random.choice([1, 1, 1, 1, 1, 2, 4, 8])))
        sentences -= len(chosen)
    return calls
