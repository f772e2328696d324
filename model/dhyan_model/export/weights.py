"""A checkpoint's weights as a graph sees them, and products with them in either precision."""

import json
import math
from dataclasses import dataclass

import numpy as np
import safetensors.numpy
from onnx import StringStringEntryProto, TensorProto

from dhyan_model.bundle import WEIGHTS
from dhyan_model.bundle.graphs import Precision
from dhyan_model.export.graph import Graph, Value

# Without VNNI, x86 adds two uint8 × int8 products in 16 bits, and 2 × 255 × 64 just fits.
_WEIGHT_STEPS = 64
_INPUT_STEPS = 127
_INPUT_ZERO = np.uint8(128)

Span = tuple[int, int]


@dataclass(frozen=True)
class Linear:
    """A weight [outputs, inputs] and its bias, by their names in PyTorch, or a block of them."""

    weight: str
    bias: str | None = None
    outputs: Span | None = None
    inputs: Span | None = None


class Weights:
    """Float weights are not copied: the graph points into the bundle's safetensors file.

    onnxruntime folds whatever depends on weights alone into constants, as it loads the graph.
    """

    def __init__(self, graph: Graph, file: bytes, precision: Precision) -> None:
        self.graph = graph
        self.precision = precision
        self._arrays = safetensors.numpy.load(file)
        self._data_start = 8 + int.from_bytes(file[:8], "little")
        self._header = json.loads(file[8 : self._data_start])
        self._values: dict[str, Value] = {}
        self._quantised: dict[Value, Value] = {}

    def __getitem__(self, name: str) -> Value:
        if name not in self._values:
            start, end = self._header[name]["data_offsets"]
            place = {"location": WEIGHTS, "offset": self._data_start + start, "length": end - start}
            tensor = TensorProto(
                name=name,
                data_type=TensorProto.FLOAT16,
                dims=self._arrays[name].shape,
                data_location=TensorProto.EXTERNAL,
                external_data=[StringStringEntryProto(key=k, value=str(place[k])) for k in place],
            )
            self._values[name] = self.graph.initializer(tensor).apply("Cast", to=TensorProto.FLOAT)
        return self._values[name]

    def embedding(self, name: str) -> Value:
        """The table, scaled as `network.Embedding` scales it."""
        return self[name] * math.sqrt(self._arrays[name].shape[1])

    def look_up(self, embedding: Value, linear: Linear, ids: Value) -> Value:
        """`product(embedding[ids], linear)`, from a table that is computed once, at load."""
        table = embedding.apply("Gemm", self._block(linear), *self._bias(linear), transB=1)
        if self.precision == "float32":
            return table[ids]
        halved = table.apply("Cast", to=TensorProto.FLOAT16)  # tables are most of the memory
        return halved[ids].apply("Cast", to=TensorProto.FLOAT)

    def float_product(self, inputs: Value, linear: Linear) -> Value:
        product = inputs @ self._block(linear).apply("Transpose")
        return product + self._bias(linear)[0] if linear.bias else product

    def product(self, inputs: Value, linear: Linear, bound: float = 1.0) -> Value:
        """`inputs` lie within ±`bound`. That fixes int8's scale, so no row affects another."""
        if self.precision == "float32":
            return self.float_product(inputs, linear)
        step = bound / _INPUT_STEPS
        if inputs not in self._quantised:
            self._quantised[inputs] = inputs.apply("QuantizeLinear", step, _INPUT_ZERO)
        block = tuple(slice(*span or (None,)) for span in (linear.outputs, linear.inputs))
        weight = self._arrays[linear.weight][block].astype(np.float32).T
        scales = np.maximum(np.abs(weight).max(axis=0), 1e-8) / _WEIGHT_STEPS
        return self._quantised[inputs].apply(
            "MatMulIntegerToFloat",
            np.rint(weight / scales).astype(np.int8),
            step,
            scales,
            _INPUT_ZERO,
            np.int8(0),
            *self._bias(linear),
            domain="com.microsoft",
        )

    def _block(self, linear: Linear) -> Value:
        weight = self[linear.weight]
        for axis, span in enumerate([linear.outputs, linear.inputs]):
            weight = weight.slice(axis, *span) if span else weight
        return weight

    def _bias(self, linear: Linear) -> list[Value]:
        if not linear.bias:
            return []
        bias = self[linear.bias]
        return [bias.slice(0, *linear.outputs) if linear.outputs else bias]
