"""The GRU's equations, with PyTorch's order of gates: reset, update, new."""

from collections.abc import Sequence

from dhyan_model.export.graph import Value
from dhyan_model.export.weights import Linear


def gates(weight: str, bias: str, size: int) -> list[Linear]:
    """Reset and update in one product, since they go through the same operators; then new."""
    return [Linear(weight, bias, outputs=span) for span in [(0, 2 * size), (2 * size, 3 * size)]]


def next_state(state: Value, from_input: Sequence[Value], from_state: Sequence[Value]) -> Value:
    both = (from_input[0] + from_state[0]).sigmoid()
    reset, update = both.graph.node("Split", both, outputs=2, axis=1)
    new = (from_input[1] + reset * from_state[1]).tanh()
    return new + update * (state - new)
