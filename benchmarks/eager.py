"""Our own network in eager PyTorch, in float32, batched in the usual way."""

from collections.abc import Sequence
from pathlib import Path

import torch
from torch.nn.utils.rnn import pad_sequence

from benchmarks.workload import Sentence
from dhyan_model.checkpoint import Checkpoint
from dhyan_model.network import Memory
from dhyan_model.text import START

_BATCH = 64


class Eager:
    def __init__(self, bundle: Path) -> None:
        torch.set_num_threads(1)
        self._network = Checkpoint.load(bundle).network

    def translate(self, sentences: Sequence[Sentence], beam_size: int) -> None:
        """Batches have like source lengths, and run until their longest translation is done."""
        ordered = sorted(sentences, key=lambda sentence: len(sentence.source_ids))
        for start in range(0, len(ordered), _BATCH):
            batch = ordered[start : start + _BATCH]
            source = pad_sequence([torch.tensor(s.source_ids) for s in batch], batch_first=True)
            self._search(source, beam_size, max(sentence.target_tokens for sentence in batch))

    @torch.inference_mode()
    def _search(self, source: torch.Tensor, beam_size: int, steps: int) -> None:
        """The arithmetic of a beam search, without the cost of collecting its hypotheses."""
        decoder = self._network.decoder
        memory, state = self._network.encode(source)
        memory = Memory(*(part.repeat_interleave(beam_size, dim=0) for part in memory))
        state = state.repeat_interleave(beam_size, dim=0)
        previous = torch.full([len(state)], START)
        totals = torch.full([len(source), beam_size], -torch.inf)
        totals[:, 0] = 0
        first_rows = torch.arange(0, len(state), beam_size).unsqueeze(1)
        for _ in range(steps):
            embedded = decoder.embed(previous)
            step = decoder.step(embedded, state, memory)
            log_probs = decoder.logits(embedded, step.state, step.context).log_softmax(dim=1)
            vocabulary = log_probs.size(1)
            totals, best = (totals.view(-1, 1) + log_probs).view(len(source), -1).topk(beam_size)
            state = step.state[(first_rows + best // vocabulary).flatten()]
            previous = (best % vocabulary).flatten()
