"""The bidirectional encoder: section 3.2 of the paper, stacked, with residual connections."""

import torch
from torch import Tensor, nn

from dhyan_model.bundle import Shape
from dhyan_model.network.embedding import Embedding

# Encoder states are clipped to this, so that int8 has a fixed scale with no calibration.
STATE_BOUND = 4.0


class BidirectionalGRU(nn.Module):
    """Two one-way GRUs. The leftward one reads mirrored sentences, and so never their padding."""

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.rightward = nn.GRU(input_size, size, batch_first=True)
        self.leftward = nn.GRU(input_size, size, batch_first=True)

    def forward(self, inputs: Tensor, mirror: Tensor) -> Tensor:
        """`mirror` [B, S, 1] reverses each sentence and leaves its padding at the end."""
        rightward, _ = self.rightward(inputs)
        leftward, _ = self.leftward(inputs.take_along_dim(mirror, dim=1))
        return torch.cat([rightward, leftward.take_along_dim(mirror, dim=1)], dim=2)


class Encoder(nn.Module):
    def __init__(self, shape: Shape, dropout: float) -> None:
        super().__init__()
        width = 2 * shape.encoder
        self.embedding = Embedding(shape.source_vocabulary, shape.embedding)
        self.layers = nn.ModuleList(
            BidirectionalGRU(width if depth else shape.embedding, shape.encoder)
            for depth in range(shape.encoder_layers)
        )
        self.shortcut = nn.Linear(shape.embedding, width, bias=False)
        self.norm = nn.LayerNorm(width)
        self.dropout = nn.Dropout(dropout)

    def forward(self, source: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the states [B, S, 2 × encoder] and the embeddings, squashed to [-1, 1]."""
        positions = torch.arange(source.size(1), device=source.device)
        last = mask.sum(dim=1, keepdim=True) - 1
        mirror = torch.where(mask, last - positions, positions).unsqueeze(2)

        embedded = self.dropout(self.embedding(source))
        first, *others = self.layers
        hidden = first(embedded, mirror)
        for layer in others:
            hidden = hidden + layer(self.dropout(hidden), mirror)
        states = self.norm(hidden + self.shortcut(embedded)).clamp(-STATE_BOUND, STATE_BOUND)
        return self.dropout(states), torch.tanh(embedded)
