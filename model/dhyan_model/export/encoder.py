"""`network.Encoder` and `Decoder.start` as a graph. Time runs along the first axis."""

import numpy as np
from onnx import TensorProto

from dhyan_model.bundle import Shape
from dhyan_model.bundle.graphs import Precision
from dhyan_model.export.decoder import key_size, readout_blocks, value_size
from dhyan_model.export.graph import Graph, Value
from dhyan_model.export.weights import Linear, Weights
from dhyan_model.network import STATE_BOUND
from dhyan_model.text import PAD

_DIRECTIONS = ("rightward", "leftward")


def encoder_graph(shape: Shape, file: bytes, precision: Precision) -> Graph:
    graph = Graph("encoder")
    weights = Weights(graph, file, precision)
    source = graph.input("source", np.int64, "S", "B")
    mask = source.apply("Greater", PAD).apply("Cast", to=TensorProto.FLOAT).reshape(0, 0, 1)
    lengths = mask.apply("ReduceSum", [0], keepdims=0)  # [B, 1]

    embedding = weights.embedding("encoder.embedding.weight")
    embedded = embedding[source]
    hidden = _fused_layer(weights, shape, 0, embedded, lengths)
    for depth in range(1, shape.encoder_layers):
        hidden += _fused_layer(weights, shape, depth, hidden, lengths)
    hidden += weights.float_product(embedding, Linear("encoder.shortcut.weight"))[source]
    norm = weights["encoder.norm.weight"], weights["encoder.norm.bias"]
    states = hidden.apply("LayerNormalization", *norm).apply("Clip", -STATE_BOUND, STATE_BOUND)

    keys = states
    if shape.scoring == "additive":
        key = Linear("decoder.attention.key.weight", "decoder.attention.key.bias")
        keys = weights.product(states, key, STATE_BOUND)
    # The readout is linear in the context, so the words' share of it is taken once, here.
    words = weights.float_product(embedding.tanh(), readout_blocks(shape).words)[source]
    values = states.apply("Concat", words, axis=2)
    mean = (states * mask).apply("ReduceSum", [0], keepdims=0) / lengths
    bridge = Linear("decoder.bridge.weight", "decoder.bridge.bias")
    first = weights.product(mean, bridge, STATE_BOUND).tanh()

    for name, value, size in [
        ("keys", keys, key_size(shape)),
        ("values", values, value_size(shape)),
    ]:
        graph.output(name, value.reshape(-1, size), np.float32, "S×B", size)
    graph.output("states", first, np.float32, "B", shape.decoder)
    return graph


def _fused_layer(
    weights: Weights, shape: Shape, depth: int, inputs: Value, lengths: Value
) -> Value:
    def both_ways(name: str) -> Value:
        """[2, 3 × size, inputs], with the gates in ONNX's order: update, reset, new."""
        rightward, leftward = (
            weights[f"encoder.layers.{depth}.{way}.{name}_l0"].reshape(3, -1)[[1, 0, 2]]
            for way in _DIRECTIONS
        )
        return rightward.apply("Concat", leftward, axis=0).reshape(2, 3 * shape.encoder, -1)

    outputs = inputs.apply(
        "GRU",
        both_ways("weight_ih"),
        both_ways("weight_hh"),
        both_ways("bias_ih").apply("Concat", both_ways("bias_hh"), axis=1).reshape(2, -1),
        lengths.reshape(-1).apply("Cast", to=TensorProto.INT32),
        direction="bidirectional",
        hidden_size=shape.encoder,
        linear_before_reset=1,
    )
    return outputs.apply("Transpose", perm=[0, 2, 1, 3]).reshape(0, 0, -1)
