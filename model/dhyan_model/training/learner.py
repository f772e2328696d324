"""A network with its optimisers."""

from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor, nn

from dhyan_model.errors import ModelError
from dhyan_model.network import Translator
from dhyan_model.training.loss import gradients
from dhyan_model.training.muon import muon_step
from dhyan_model.training.recipe import Training

_WARM_UP = 0.04  # of the run


class Learner:
    """A batch may be split among threads, or lanes, each of which runs the whole network.

    A recurrent network's operators are too small to share out well, and threads that do share one
    all wait whenever another program takes a core.
    """

    def __init__(self, network: Translator, training: Training, device: torch.device) -> None:
        self.network = network.to(device).train()
        # Gradients may come from a coarser copy. Steps are too small for it, and stay in float32.
        coarse = training.precision == "bfloat16"
        self._working = deepcopy(network).bfloat16() if coarse else network
        self._training = training
        self._device = device
        hidden = _hidden_matrices(network) if training.optimiser == "muon" else []
        self._momenta = {weight: torch.zeros_like(weight) for weight in hidden}
        others = [p for p in network.parameters() if p not in self._momenta]
        self._adam = torch.optim.AdamW(
            [p for p in others if p.dim() > 1],
            betas=(0.9, 0.98),
            weight_decay=training.weight_decay,
            fused=True,
        )
        vectors = [p for p in others if p.dim() == 1]
        self._adam.add_param_group({"params": vectors, "weight_decay": 0.0})
        self._totals = torch.zeros(2, device=device)
        self._threads = torch.get_num_threads()
        share = max(1, self._threads // training.lanes)
        self._pool = ThreadPoolExecutor(training.lanes, "lane", torch.set_num_threads, (share,))
        if device.type == "cuda":
            torch.set_float32_matmul_precision("high")

    def learn(self, batch: Tensor, done: float) -> None:
        """One update. The rate rises, and then falls in a line to zero as `done` reaches 1."""
        share = min((done + 1e-4) / _WARM_UP, (1 - done) / (1 - _WARM_UP))
        self._set_gradients(batch)
        self._step(self._training.learning_rate * share)

    def take_loss(self) -> tuple[float, int]:
        """Cross-entropy for each target token, and their number, since the last call."""
        loss, tokens = self._totals.tolist()
        self._totals.zero_()
        return loss / max(tokens, 1), int(tokens)

    def state(self) -> dict[str, Any]:
        return {
            "network": self.network.state_dict(),
            "optimiser": self._adam.state_dict(),
            "momenta": list(self._momenta.values()),
        }

    def restore(self, state: dict[str, Any]) -> None:
        momenta = state.get("momenta", [])
        if len(momenta) != len(self._momenta):
            raise ModelError(f"this run began with optimiser = {'muon' if momenta else 'adamw'!r}")
        self.network.load_state_dict(state["network"])
        self._adam.load_state_dict(state["optimiser"])
        self._momenta = dict(zip(self._momenta, momenta, strict=True))

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)
        torch.set_num_threads(self._threads)  # new threads would inherit a lane's share

    def _set_gradients(self, batch: Tensor) -> None:
        if self._working is not self.network:
            self._working.load_state_dict(self.network.state_dict())
        shares = batch.to(self._device, non_blocking=True).chunk(self._training.lanes)
        results = self._pool.map(lambda b: gradients(self._working, b, self._training), shares)
        self.network.zero_grad()
        for totals, parts in results:
            self._totals += totals
            for weight, part in zip(self.network.parameters(), parts, strict=True):
                if weight.grad is None:
                    weight.grad = part.float().contiguous()
                else:
                    weight.grad = weight.grad + part
        nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)

    def _step(self, rate: float) -> None:
        for group in self._adam.param_groups:
            group["lr"] = rate
        decay = self._training.weight_decay
        steps = [self._pool.submit(muon_step, *pair, rate, decay) for pair in self._momenta.items()]
        for step in [*steps, self._pool.submit(self._adam.step)]:
            step.result()


def _hidden_matrices(network: Translator) -> list[nn.Parameter]:
    """An embedding's rows are words, each met at its own rate, which suits AdamW better."""
    return [
        weight
        for name, weight in network.named_parameters()
        if weight.dim() == 2 and weight.size(0) > 1 and "embedding" not in name
    ]
