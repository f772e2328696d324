"""Token embeddings."""

from torch import Tensor, nn


class Embedding(nn.Embedding):
    """Stored small, as a tied output layer wants them, and scaled to unit variance on input."""

    def __init__(self, vocabulary: int, size: int) -> None:
        super().__init__(vocabulary, size)
        self.scale: float = size**0.5
        nn.init.normal_(self.weight, std=0.5 / self.scale)

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input) * self.scale
