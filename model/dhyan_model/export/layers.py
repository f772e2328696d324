"""The encoder's stack of bidirectional GRUs. Both ways give [S, B, 2 × encoder]."""

from collections.abc import Callable
from functools import partial

import numpy as np
from onnx import TensorProto

from dhyan_model.bundle import Shape
from dhyan_model.export.graph import Graph, Value
from dhyan_model.export.gru import gates, next_state
from dhyan_model.export.weights import Linear, Weights

_DIRECTIONS = ("rightward", "leftward")


def fused_layers(weights: Weights, shape: Shape, embedded: Value, lengths: Value) -> Value:
    """With ONNX's GRU operator, which is float only, and which CUDA hands to cuDNN."""
    lengths = lengths.reshape(-1).apply("Cast", to=TensorProto.INT32)

    def layer(depth: int, inputs: Value) -> Value:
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
            lengths,
            direction="bidirectional",
            hidden_size=shape.encoder,
            linear_before_reset=1,
        )
        return outputs.apply("Transpose", perm=[0, 2, 1, 3]).reshape(0, 0, -1)

    hidden = layer(0, embedded)
    for depth in range(1, shape.encoder_layers):
        hidden += layer(depth, hidden)
    return hidden


def scanned_layers(
    weights: Weights, shape: Shape, embedding: Value, source: Value, mask: Value
) -> Value:
    """With a loop over time, whose products can be int8."""
    sizes = source.apply("Shape", start=1).apply("Concat", [shape.encoder], axis=0)
    zeros = sizes.apply("ConstantOfShape")

    def layer(depth: int, read: Callable[[Linear], Value]) -> Value:
        def cell(way: str, side: str) -> list[Linear]:
            prefix = f"encoder.layers.{depth}.{way}"
            return gates(f"{prefix}.weight_{side}_l0", f"{prefix}.bias_{side}_l0", shape.encoder)

        body = Graph(f"layer{depth}")
        states = [
            body.input(f"{way}{depth}", np.float32, "B", shape.encoder) for way in _DIRECTIONS
        ]
        sequences: list[Value] = []

        def at_this_time(sequence: Value) -> Value:
            sequences.append(sequence)
            return body.input(f"input{depth}.{len(sequences)}", np.float32, "B", None)

        rightward, leftward = (
            next_state(
                state,
                [at_this_time(read(gate)) for gate in cell(way, "ih")],
                [weights.product(state, gate) for gate in cell(way, "hh")],
            )
            for way, state in zip(_DIRECTIONS, states, strict=True)
        )
        forwards = len(sequences) // 2  # the leftward GRU's inputs, and the mask, run backwards
        leftward *= at_this_time(mask)  # it meets the padding first, and must stay zero there
        copies = [rightward.apply("Identity"), leftward.apply("Identity")]
        for index, value in enumerate([rightward, leftward, *copies]):
            body.output(f"output{depth}.{index}", value, np.float32, "B", shape.encoder)
        *_, rightward, leftward = weights.graph.node(
            "Scan",
            zeros,
            zeros,
            *sequences,
            outputs=4,
            body=body.proto,
            num_scan_inputs=len(sequences),
            scan_input_directions=[int(index >= forwards) for index in range(len(sequences))],
            scan_output_directions=[0, 1],
        )
        return rightward.apply("Concat", leftward, axis=2)

    hidden = layer(0, lambda gate: weights.look_up(embedding, gate, source))
    for depth in range(1, shape.encoder_layers):
        hidden += layer(depth, partial(weights.product, hidden, bound=depth))
    return hidden
