"""The decoder: a conditional GRU (Sennrich et al., 2017) around one attention."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from dhyan_model.bundle import Shape
from dhyan_model.network.attention import Attention, Memory
from dhyan_model.network.embedding import Embedding


class Step(NamedTuple):
    scores: Tensor  # [B, S]
    weights: Tensor  # [B, S]
    context: Tensor  # [B, 2 × encoder + embedding]
    state: Tensor  # [B, decoder]


class Decoder(nn.Module):
    def __init__(self, shape: Shape, dropout: float) -> None:
        super().__init__()
        self.width = 2 * shape.encoder
        self.embedding = Embedding(shape.target_vocabulary, shape.embedding)
        self.bridge = nn.Linear(self.width, shape.decoder)
        self.before = nn.GRUCell(shape.embedding, shape.decoder)
        self.attention = Attention(shape.scoring, shape.decoder, self.width, shape.attention)
        self.after = nn.GRUCell(self.width, shape.decoder)
        self.readout = nn.Linear(shape.decoder + self.width + 2 * shape.embedding, shape.embedding)
        self.output_bias = nn.Parameter(torch.zeros(shape.target_vocabulary))
        self.dropout = nn.Dropout(dropout)

    def start(self, states: Tensor, words: Tensor, mask: Tensor) -> tuple[Memory, Tensor]:
        """Returns the memory, and the first state, which comes from the mean encoder state.

        The values carry the source embeddings beside the encoder states. That direct path from
        word to word helps with rare words (Nguyen and Chiang, 2018).
        """
        mean = (states * mask.unsqueeze(2)).sum(dim=1) / mask.sum(dim=1, keepdim=True)
        memory = Memory(self.attention.keys(states), torch.cat([states, words], dim=2), mask)
        return memory, torch.tanh(self.bridge(mean))

    def embed(self, previous: Tensor) -> Tensor:
        return self.dropout.forward(self.embedding(previous))

    def step(self, embedded: Tensor, state: Tensor, memory: Memory) -> Step:
        """Reads the previous output, attends, and takes the context into the state."""
        state = self.before(embedded, state)
        scores, weights, context = self.attention(state, memory)
        return Step(scores, weights, context, self.after(context[:, : self.width], state))

    def logits(self, embedded: Tensor, state: Tensor, context: Tensor) -> Tensor:
        """Projects one step, or all steps at once, to the vocabulary."""
        features = torch.cat([self.dropout(state), context, embedded], dim=-1)
        hidden = self.dropout(torch.tanh(self.readout(features)))
        return nn.functional.linear(hidden, self.embedding.weight, self.output_bias)
