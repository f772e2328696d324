"""A network with its optimiser."""

import torch
from torch import Tensor

from dhyan_model.network import Translator
from dhyan_model.training.loss import backpropagate
from dhyan_model.training.recipe import Training

_WARM_UP = 0.04  # of the run


class Learner:
    def __init__(self, network: Translator, training: Training, device: torch.device) -> None:
        self.network = network.to(device).train()
        self._training = training
        self._device = device
        matrices = [p for p in network.parameters() if p.dim() > 1]
        vectors = [p for p in network.parameters() if p.dim() == 1]
        self.optimiser = torch.optim.AdamW(
            matrices, betas=(0.9, 0.98), weight_decay=training.weight_decay, fused=True
        )
        self.optimiser.add_param_group({"params": vectors, "weight_decay": 0.0})
        self._totals = torch.zeros(2, device=device)
        if device.type == "cuda":
            torch.set_float32_matmul_precision("high")

    def learn(self, batch: Tensor, done: float) -> None:
        """One update. The rate rises, and then falls in a line to zero as `done` reaches 1."""
        for group in self.optimiser.param_groups:
            share = min((done + 1e-4) / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            group["lr"] = self._training.learning_rate * share
        batch = batch.to(self._device, non_blocking=True)
        self._totals += backpropagate(self.network, batch, self._training)
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self.optimiser.step()
        self.optimiser.zero_grad()

    def take_loss(self) -> tuple[float, int]:
        """Cross-entropy for each target token, and their number, since the last call."""
        loss, tokens = self._totals.tolist()
        self._totals.zero_()
        return loss / max(tokens, 1), int(tokens)
