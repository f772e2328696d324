"""Encoder and decoder together."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

from dhyan_model.bundle import Shape
from dhyan_model.network.attention import Memory
from dhyan_model.network.decoder import Decoder, Step
from dhyan_model.network.encoder import Encoder
from dhyan_model.text import END, PAD, START


class Translator(nn.Module):
    """Sources and targets are ids [B, length] that close with END and are padded with PAD."""

    def __init__(self, shape: Shape, dropout: float = 0.0) -> None:
        super().__init__()
        self.shape = shape
        self.encoder = Encoder(shape, dropout)
        self.decoder = Decoder(shape, dropout)

    def encode(self, source: Tensor) -> tuple[Memory, Tensor]:
        mask = source != PAD
        states, words = self.encoder(source, mask)
        return self.decoder.start(states, words, mask)

    def forward(self, source: Tensor, target: Tensor) -> tuple[Tensor, Tensor]:
        """Force-decodes `target`. Returns logits [B, T, V] and attention [B, T, S]."""
        embedded, states, contexts, weights = self.force(source, target)
        return self.decoder.logits(embedded, states, contexts), weights

    def force(self, source: Tensor, target: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Each step's input embedding, state, context and attention, all [B, T, …]."""
        memory, state = self.encode(source)
        embedded = self.decoder.embed(nn.functional.pad(target[:, :-1], (1, 0), value=START))
        steps = []
        for previous in embedded.unbind(dim=1):
            steps.append(self.decoder.step(previous, state, memory))
            state = steps[-1].state
        states = torch.stack([step.state for step in steps], dim=1)
        contexts = torch.stack([step.context for step in steps], dim=1)
        weights = torch.stack([step.weights for step in steps], dim=1)
        return embedded, states, contexts, weights

    @torch.no_grad()
    def greedy(self, source: Tensor, max_tokens: int) -> Iterator[tuple[Step, Tensor]]:
        """Yields each step with its logits [B, V], until every sentence has chosen END."""
        memory, state = self.encode(source)
        previous = torch.full_like(source[:, 0], START)
        ended = torch.zeros_like(previous, dtype=torch.bool)
        for _ in range(max_tokens):
            embedded = self.decoder.embed(previous)
            step = self.decoder.step(embedded, state, memory)
            logits = self.decoder.logits(embedded, step.state, step.context)
            yield step, logits
            state, previous = step.state, logits.argmax(dim=1)
            ended |= previous == END
            if ended.all():
                return
