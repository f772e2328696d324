"""Does a bundle compute what PyTorch computes?"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from dhyan_model.bundle import Bundle
from dhyan_model.bundle.graphs import Precision, graph_name, open_session
from dhyan_model.errors import ModelError
from dhyan_model.network import Translator
from dhyan_model.text import END, PAD, START

FLOAT32_BOUND = 1e-4
INT8_BOUND = 0.05

_LENGTHS = (1, 7, 23, 2, 12, 5, 9, 16)
_STEPS = 12


@dataclass(frozen=True)
class Parity:
    """Errors against PyTorch, on a padded batch of random sources.

    For float32 they are the largest differences. For int8 they are the share of a distribution
    that has moved (the total variation distance), averaged over all steps.
    """

    float32_logits: float
    float32_attention: float
    int8_probabilities: float
    int8_attention: float

    @classmethod
    @torch.no_grad()
    def measure(cls, network: Translator, bundle: Bundle) -> Self:
        source = _random_sources(network.shape.source_vocabulary)
        target = torch.stack([row.argmax(dim=1) for _, row in network.greedy(source, _STEPS)], 1)
        logits, attention = network(source, target)
        float_logits, float_attention = _force(bundle, "float32", source, target)
        int_logits, int_attention = _force(bundle, "int8", source, target)
        return cls(
            float((float_logits - logits).abs().max()),
            float((float_attention - attention).abs().max()),
            _moved(int_logits.softmax(dim=2), logits.softmax(dim=2)),
            _moved(int_attention, attention),
        )

    def check(self) -> None:
        passed = (  # NaN fails every comparison
            self.float32_logits <= FLOAT32_BOUND
            and self.float32_attention <= FLOAT32_BOUND
            and self.int8_probabilities <= INT8_BOUND
            and self.int8_attention <= INT8_BOUND
        )
        if not passed:
            raise ModelError(f"the graphs differ from PyTorch, so nothing was written: {self}")

    def __str__(self) -> str:
        return (
            f"float32 logits within {self.float32_logits:.1e} and attention within "
            f"{self.float32_attention:.1e} (bound {FLOAT32_BOUND:.0e}); int8 moves "
            f"{self.int8_probabilities:.1%} of the probability and {self.int8_attention:.1%} "
            f"of the attention (bound {INT8_BOUND:.0%})"
        )


def _random_sources(vocabulary: int) -> Tensor:
    generator = torch.Generator().manual_seed(0)
    source = torch.randint(END + 1, vocabulary, (len(_LENGTHS), max(_LENGTHS)), generator=generator)
    for row, length in zip(source, _LENGTHS, strict=True):
        row[length - 1], row[length:] = END, PAD
    return source


def _force(
    bundle: Bundle, precision: Precision, source: Tensor, target: Tensor
) -> tuple[Tensor, Tensor]:
    """`Translator.forward`, in onnxruntime."""
    encoder = open_session(bundle, graph_name("encoder", precision))
    decoder = open_session(bundle, graph_name("decoder", precision))
    by_time = source.numpy().T
    keys, values, states = encoder.run(None, {"source": by_time})
    feed = {
        "keys": keys,
        "values": values,
        "columns": np.where(by_time == PAD, -1, np.arange(by_time.size).reshape(by_time.shape)).T,
        "parents": np.arange(len(source)),
        "k": np.array([1]),
    }
    logits, attention = [], []
    for previous in [np.full(len(source), START), *target.numpy().T[:-1]]:
        step = feed | {"previous": previous, "states": states}
        states, step_logits, weights = decoder.run(["next_states", "logits", "attention"], step)
        logits.append(torch.from_numpy(step_logits))
        attention.append(torch.from_numpy(weights))
    return torch.stack(logits, dim=1), torch.stack(attention, dim=1)


def _moved(first: Tensor, second: Tensor) -> float:
    return float((first - second).abs().sum(dim=2).mean() / 2)
