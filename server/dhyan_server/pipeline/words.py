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


def find_words(text: str, starts: list[int], ends: list[int], ended: bool) -> Words:
    """An empty token goes with the word before it, unless it opens a run."""
    firsts: list[int] = []
    core = 0  # once this run has had a letter: the number of words up to that letter's
    position = -1
    for token in range(len(starts) - ended):
        start, end = starts[token], ends[token]
        wordy = start < end and (text[start].isalnum() or _ALPHANUMERIC.search(text, start, end))
        if start != position:
            firsts.append(token)
            core = len(firsts) if wordy else 0
        elif wordy and core:
            del firsts[core:]
        elif start < end:
            if starts[firsts[-1]] < start:
                firsts.append(token)
            if wordy:
                core = len(firsts)
        position = end
    if ended:
        firsts.append(len(starts) - 1)
    if len(firsts) == len(starts):
        return Words(firsts, starts, ends)
    word_ends = [ends[first - 1] for first in firsts[1:]] + ends[-1:]
    return Words(firsts, [starts[first] for first in firsts], word_ends)


def merge_matrix(attention: Matrix, target: Words, source: Words) -> Matrix:
    """Columns are summed and rows averaged, so each row still sums to 1."""
    rows, columns = attention.shape
    if len(source.firsts) < columns:
        attention = np.add.reduceat(attention, source.firsts, 1)
    if len(target.firsts) < rows:
        attention = np.add.reduceat(attention, target.firsts, 0)
        attention /= np.add.reduce(attention, 1, keepdims=True)  # a row's sum counts its tokens
    return attention


def merge_log_probs(log_probs: Sequence[float], target: Words) -> list[float]:
    return [sum(log_probs[a:b]) for a, b in pairwise([*target.firsts, len(log_probs)])]
