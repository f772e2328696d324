"""The names of a bundle's ONNX graphs. docs/bundles.md has their inputs and outputs."""

from typing import Literal

Precision = Literal["int8", "float32"]
Part = Literal["encoder", "decoder"]


def graph_name(part: Part, precision: Precision) -> str:
    return f"{part}.{precision}.onnx"
