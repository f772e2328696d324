"""Muon (Jordan et al., 2024): momentum, with every singular value of a step made the same.

`torch.optim.Muon` works in bfloat16, which most CPUs only emulate.
"""

import torch
from torch import Tensor

_MOMENTUM = 0.95
_ADAM_RMS = 0.2  # a step of AdamW's usual size lets the two share a rate (Liu et al., 2025)
_WEAKEST = 1e-5  # directions with less than this share of the energy are not made whole


@torch.no_grad()
def muon_step(weight: Tensor, momentum: Tensor, rate: float, decay: float) -> None:
    assert weight.grad is not None
    momentum.lerp_(weight.grad, 1 - _MOMENTUM)
    direction = orthogonalise(weight.grad.lerp(momentum, _MOMENTUM))
    weight.mul_(1 - rate * decay)
    weight.sub_(direction, alpha=rate * _ADAM_RMS * max(weight.shape) ** 0.5)


def orthogonalise(matrix: Tensor) -> Tensor:
    """M (MᵀM)^-½. For matrices as small as ours this costs less than Newton-Schulz steps."""
    if matrix.size(0) < matrix.size(1):
        return orthogonalise(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    energies, axes = torch.linalg.eigh(matrix.T @ matrix)
    whitener: Tensor = (axes * (energies.clamp(min=0) + _WEAKEST).rsqrt()) @ axes.T
    return matrix @ whitener
