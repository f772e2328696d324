"""The GRU's equations, with PyTorch's order of gates: reset, update, new."""

from collections.abc import Sequence

from dhyan_model.export.graph import Value
from dhyan_model.export.weights import Linear


def gates(weight: str, bias: str, size: int) -> list[Linear]:
    """A product for each gate spares the copies that splitting one wide product would make."""
    return [Linear(weight, bias, outputs=(gate * size, (gate + 1) * size)) for gate in range(3)]


def next_state(state: Value, from_input: Sequence[Value], from_state: Sequence[Value]) -> Value:
    reset = (from_input[0] + from_state[0]).sigmoid()
    update = (from_input[1] + from_state[1]).sigmoid()
    new = (from_input[2] + reset * from_state[2]).tanh()
    return new + update * (state - new)
