"""`network.Encoder` and `Decoder.start` as a graph. Time runs along the first axis."""

import numpy as np
from onnx import TensorProto

from dhyan_model.bundle import Shape
from dhyan_model.bundle.graphs import Precision
from dhyan_model.export.decoder import key_size, readout_blocks, value_size
from dhyan_model.export.graph import Graph
from dhyan_model.export.layers import fused_layers, scanned_layers
from dhyan_model.export.weights import Linear, Weights
from dhyan_model.network import STATE_BOUND
from dhyan_model.text import PAD


def encoder_graph(shape: Shape, file: bytes, precision: Precision) -> Graph:
    graph = Graph("encoder")
    weights = Weights(graph, file, precision)
    source = graph.input("source", np.int64, "S", "B")
    mask = source.apply("Greater", PAD).apply("Cast", to=TensorProto.FLOAT).reshape(0, 0, 1)
    lengths = mask.apply("ReduceSum", [0], keepdims=0)  # [B, 1]

    embedding = weights.embedding("encoder.embedding.weight")
    if precision == "float32":
        hidden = fused_layers(weights, shape, embedding[source], lengths)
    else:
        hidden = scanned_layers(weights, shape, embedding, source, mask)
    hidden += weights.look_up(embedding, Linear("encoder.shortcut.weight"), source)
    norm = weights["encoder.norm.weight"], weights["encoder.norm.bias"]
    states = hidden.apply("LayerNormalization", *norm).apply("Clip", -STATE_BOUND, STATE_BOUND)

    keys = states
    if shape.scoring == "additive":
        key = Linear("decoder.attention.key.weight", "decoder.attention.key.bias")
        keys = weights.product(states, key, STATE_BOUND)
    # The readout is linear in the context, so the words' share of it is taken once, here.
    words = weights.look_up(embedding.tanh(), readout_blocks(shape).words, source)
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
