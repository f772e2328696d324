"""One step of `network.Decoder` as a graph, for N hypotheses that need not share a sentence."""

from typing import NamedTuple

import numpy as np

from dhyan_model.bundle import Shape
from dhyan_model.bundle.graphs import Precision
from dhyan_model.export.attention import attend
from dhyan_model.export.best import best, best_by_blocks
from dhyan_model.export.graph import Graph
from dhyan_model.export.gru import gates, next_state
from dhyan_model.export.weights import Linear, Weights
from dhyan_model.network import STATE_BOUND


class Readout(NamedTuple):
    """The readout's weight, cut by what each block reads."""

    state: Linear
    context: Linear
    words: Linear
    previous: Linear


def readout_blocks(shape: Shape) -> Readout:
    a, b, c, d = np.cumsum([shape.decoder, 2 * shape.encoder, *[shape.embedding] * 2]).tolist()
    weight = "decoder.readout.weight"
    return Readout(
        Linear(weight, "decoder.readout.bias", inputs=(0, a)),
        Linear(weight, inputs=(a, b)),
        Linear(weight, inputs=(b, c)),
        Linear(weight, inputs=(c, d)),
    )


def key_size(shape: Shape) -> int:
    return shape.attention if shape.scoring == "additive" else 2 * shape.encoder


def value_size(shape: Shape) -> int:
    return 2 * shape.encoder + shape.embedding


def decoder_graph(shape: Shape, file: bytes, precision: Precision) -> Graph:
    graph = Graph("decoder")
    weights = Weights(graph, file, precision)
    previous = graph.input("previous", np.int64, "N")
    parents = graph.input("parents", np.int64, "N")
    columns = graph.input("columns", np.int64, "N", "S")
    k = graph.input("k", np.int64, 1)
    state = graph.input("states", np.float32, "P", shape.decoder)[parents]
    keys = graph.input("keys", np.float32, "M", key_size(shape))[columns]
    values = graph.input("values", np.float32, "M", value_size(shape))[columns]
    embedding = weights.embedding("decoder.embedding.weight")

    def cell(name: str, side: str) -> list[Linear]:
        return gates(f"decoder.{name}.weight_{side}", f"decoder.{name}.bias_{side}", shape.decoder)

    state = next_state(
        state,
        [weights.look_up(embedding, gate, previous) for gate in cell("before", "ih")],
        [weights.product(state, gate) for gate in cell("before", "hh")],
    )
    padding = columns.apply("Less", 0)
    _, attention, both = attend(weights, shape.scoring, state, keys, values, padding)
    sizes = [2 * shape.encoder, shape.embedding]
    context, words = graph.node("Split", both, sizes, outputs=2, axis=1)
    state = next_state(
        state,
        [weights.product(context, gate, STATE_BOUND) for gate in cell("after", "ih")],
        [weights.product(state, gate) for gate in cell("after", "hh")],
    )

    readout = readout_blocks(shape)
    hidden = (
        weights.product(state, readout.state)
        + weights.product(context, readout.context, STATE_BOUND)
        + words
        + weights.look_up(embedding, readout.previous, previous)
    ).tanh()
    logits = weights.product(hidden, Linear("decoder.embedding.weight", "decoder.output_bias"))
    log_probs = logits.apply("LogSoftmax")
    select = best_by_blocks if precision == "int8" else best
    best_log_probs, best_ids = select(log_probs, k, shape.target_vocabulary)

    graph.output("next_states", state, np.float32, "N", shape.decoder)
    graph.output("attention", attention, np.float32, "N", "S")
    graph.output("best_ids", best_ids, np.int64, "N", "K")
    graph.output("best_log_probs", best_log_probs, np.float32, "N", "K")
    graph.output("log_probs", log_probs, np.float32, "N", shape.target_vocabulary)
    graph.output("logits", logits, np.float32, "N", shape.target_vocabulary)
    return graph
