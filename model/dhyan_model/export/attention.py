"""`network.Attention` as a graph."""

import numpy as np

from dhyan_model.bundle import Scoring
from dhyan_model.export.graph import Value
from dhyan_model.export.weights import Linear, Weights


def attend(
    weights: Weights, scoring: Scoring, state: Value, keys: Value, values: Value, padding: Value
) -> tuple[Value, Value, Value]:
    """Returns scores [N, S], weights [N, S] and context [N, value size]."""
    if scoring == "dot":
        scores = keys @ state.reshape(0, -1, 1)
    else:
        query = weights.product(state, Linear("decoder.attention.query.weight"))
        hidden = (keys + query.reshape(0, 1, -1)).tanh()
        scores = weights.float_product(hidden, Linear("decoder.attention.energy.weight"))
    scores = padding.apply("Where", -np.inf, scores.reshape(0, -1))
    alphas = scores.apply("Softmax")
    return scores, alphas, (alphas.reshape(0, 1, -1) @ values).reshape(0, -1)
