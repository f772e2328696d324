"""The k likeliest tokens of each row: log-probabilities and ids. No id below END is among them."""

import math

import numpy as np

from dhyan_model.export.graph import Value
from dhyan_model.text import END


def best(log_probs: Value, k: Value, vocabulary: int) -> tuple[Value, Value]:
    scores, places = _top(log_probs.slice(1, END, vocabulary), k)
    return scores, places + END


def best_by_blocks(log_probs: Value, k: Value, vocabulary: int) -> tuple[Value, Value]:
    """The same, for CPUs, where TopK looks at one number at a time but ReduceMax is vectorised.

    The k best tokens lie in the k blocks that have the highest maxima.
    """
    size = 64
    blocks = math.ceil((vocabulary - END) / size)
    allowed = log_probs.apply("Pad", [0, -END, 0, blocks * size + END - vocabulary], -np.inf)
    maxima = allowed.reshape(0, blocks, size).apply("ReduceMax", axes=[2], keepdims=0)
    _, chosen = _top(maxima, k.apply("Min", blocks))
    members = log_probs.graph.constant(np.arange(blocks * size).reshape(blocks, size))
    candidates = members[chosen].reshape(0, -1)
    scores, places = _top(allowed.apply("GatherElements", candidates, axis=1), k)
    return scores, candidates.apply("GatherElements", places, axis=1) + END


def _top(rows: Value, k: Value) -> tuple[Value, Value]:
    scores, places = rows.graph.node("TopK", rows, k, outputs=2)
    return scores, places
