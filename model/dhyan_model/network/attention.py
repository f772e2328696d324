"""Scores, weights and context: section 3.1 and appendix A.1.2 of the paper."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from dhyan_model.bundle import Scoring


class Memory(NamedTuple):
    """What the decoder reads of a batch of sources."""

    keys: Tensor  # [B, S, key size]
    values: Tensor  # [B, S, value size]
    mask: Tensor  # [B, S], false on padding


class Attention(nn.Module):
    """`additive` scores with vᵀtanh(Ws + Uh), and `dot` with s·h."""

    def __init__(self, scoring: Scoring, state_size: int, encoder_size: int, size: int) -> None:
        super().__init__()
        self.scoring = scoring
        if scoring == "additive":
            self.query = nn.Linear(state_size, size, bias=False)
            self.key = nn.Linear(encoder_size, size)
            self.energy = nn.Linear(size, 1, bias=False)

    def keys(self, states: Tensor) -> Tensor:
        """The encoder's side of the score, which is the same at every step."""
        return states if self.scoring == "dot" else self.key.forward(states)

    def forward(self, state: Tensor, memory: Memory) -> tuple[Tensor, Tensor, Tensor]:
        """Returns scores [B, S], weights [B, S] and context [B, value size]."""
        if self.scoring == "dot":
            scores = memory.keys @ state.unsqueeze(2)
        else:
            scores = self.energy(torch.tanh(memory.keys + self.query(state).unsqueeze(1)))
        scores = torch.where(memory.mask, scores.squeeze(2), -torch.inf)
        weights = scores.softmax(dim=1)
        return scores, weights, (weights.unsqueeze(1) @ memory.values).squeeze(1)
