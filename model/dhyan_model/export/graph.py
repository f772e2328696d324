"""Writes an ONNX graph as Python expressions."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, DTypeLike
from onnx import helper, numpy_helper

# The first with LayerNormalization. The CUDA provider has long had all our operators at it.
_OPSETS = {"": 17, "com.microsoft": 1}
_IR_VERSION = 8

Dimension = int | str | None


@dataclass(frozen=True)
class Value:
    """A tensor that the graph will compute."""

    graph: "Graph"
    name: str

    def apply(self, operator: str, *others: "Operand", **attributes: Any) -> "Value":
        return self.graph.node(operator, self, *others, **attributes)[0]

    def __add__(self, other: "Operand") -> "Value":
        return self.apply("Add", other)

    def __sub__(self, other: "Operand") -> "Value":
        return self.apply("Sub", other)

    def __mul__(self, other: "Operand") -> "Value":
        return self.apply("Mul", other)

    def __truediv__(self, other: "Operand") -> "Value":
        return self.apply("Div", other)

    def __matmul__(self, other: "Operand") -> "Value":
        return self.apply("MatMul", other)

    def __getitem__(self, rows: "Operand") -> "Value":
        return self.apply("Gather", rows)

    def tanh(self) -> "Value":
        return self.apply("Tanh")

    def sigmoid(self) -> "Value":
        return self.apply("Sigmoid")

    def reshape(self, *shape: int) -> "Value":
        """As in ONNX, 0 keeps a dimension."""
        return self.apply("Reshape", shape)

    def slice(self, axis: int, start: int, stop: int) -> "Value":
        return self.apply("Slice", [start], [stop], [axis])


Operand = Value | ArrayLike


class Graph:
    def __init__(self, name: str) -> None:
        self.proto = onnx.GraphProto(name=name)

    def input(self, name: str, dtype: DTypeLike, *shape: Dimension) -> Value:
        self.proto.input.append(_declare(name, dtype, shape))
        return Value(self, name)

    def output(self, name: str, value: Value, dtype: DTypeLike, *shape: Dimension) -> None:
        """Renames `value`, which is then no more to be used: an Identity node would copy it."""
        for node in self.proto.node:
            for names in (node.input, node.output):
                names[:] = [name if old == value.name else old for old in names]
        self.proto.output.append(_declare(name, dtype, shape))

    def constant(self, value: ArrayLike) -> Value:
        """Python's floats become float32, and its integers int64."""
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        return self.initializer(numpy_helper.from_array(array))

    def initializer(self, tensor: onnx.TensorProto) -> Value:
        tensor.name = tensor.name or f"{self.proto.name}.constant{len(self.proto.initializer)}"
        self.proto.initializer.append(tensor)
        return Value(self, tensor.name)

    def node(
        self, operator: str, *inputs: Operand, outputs: int = 1, **attributes: Any
    ) -> list[Value]:
        name = f"{self.proto.name}.{operator}{len(self.proto.node)}"
        sources = [(x if isinstance(x, Value) else self.constant(x)).name for x in inputs]
        results = [f"{name}.{index}" for index in range(outputs)]
        self.proto.node.append(helper.make_node(operator, sources, results, name, **attributes))
        return [Value(self, result) for result in results]

    def serialise(self) -> bytes:
        opsets = [helper.make_opsetid(domain, version) for domain, version in _OPSETS.items()]
        model = helper.make_model(
            self.proto, opset_imports=opsets, ir_version=_IR_VERSION, producer_name="dhyan"
        )
        return bytes(model.SerializeToString())


def _declare(name: str, dtype: DTypeLike, shape: tuple[Dimension, ...]) -> onnx.ValueInfoProto:
    element = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    return helper.make_tensor_value_info(name, element, shape)
