"""Tokens grouped into words: runs between white space, with edge punctuation apart."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dhyan_server.pipeline.results import Matrix

_ALPHANUMERIC = re.compile(r"[^\W_]")


class Words(NamedTuple):
    """Parallel lists. Every token is in one word, and the end token is the last word."""

    firsts: list[int]  # the index of the first token
    starts: list[int]
    ends: list[int]


def find_words(text: str, starts: Sequence[int], ends: Sequence[int], ended: bool) -> Words:
    words = firsts, word_starts, word_ends = Words([], [], [])
    core = 0  # once this run has had a letter: the number of words up to that letter's
    first = 0  # an empty token goes with the word that it touches, or else with the next
    position = -1
    for token in range(len(starts) - ended):
        start, end = starts[token], ends[token]
        if start != position:
            core = 0
        if start == end:
            first += start == position and first == token
            continue
        wordy = text[start].isalnum() or _ALPHANUMERIC.search(text, start, end)
        if wordy and core:
            del firsts[core:], word_starts[core:], word_ends[core:]
            word_ends[-1] = end
        else:
            firsts.append(first)
            word_starts.append(start)
            word_ends.append(end)
            if wordy:
                core = len(firsts)
        first, position = token + 1, end
    if ended or not firsts:
        firsts.append(len(starts) - 1 if firsts else 0)
        word_starts.append(len(text))
        word_ends.append(len(text))
    return words


def merge_matrix(attention: Matrix, target: Words, source: Words) -> Matrix:
    """Columns are summed and rows averaged, so each row still sums to 1."""
    rows, columns = attention.shape
    if len(source.firsts) < columns:
        attention = np.add.reduceat(attention, source.firsts, axis=1)
    if len(target.firsts) < rows:
        sizes = np.array([[b - a] for a, b in pairwise([*target.firsts, rows])], np.float32)
        attention = np.add.reduceat(attention, target.firsts, axis=0)
        attention /= sizes
    return attention


def merge_log_probs(log_probs: Sequence[float], target: Words) -> list[float]:
    return [sum(log_probs[a:b]) for a, b in pairwise([*target.firsts, len(log_probs)])]
