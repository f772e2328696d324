"""The training loop: its budget, its reports, the best checkpoint, and resuming."""

import logging
import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean

import torch
from torch import Tensor
from torch.utils.data import DataLoader

from dhyan_model.checkpoint import Checkpoint
from dhyan_model.training.batches import Batches
from dhyan_model.training.dev import DevSet
from dhyan_model.training.learner import Learner
from dhyan_model.training.recipe import Recipe
from dhyan_model.training.stream import Stream

BEST = "best"
STATE = "state.pt"

_log = logging.getLogger(__name__)


@dataclass
class Progress:
    steps: int = 0
    epochs: float = 0.0
    seconds: float = 0.0
    best_bleu: float = -1.0


class Trainer:
    def __init__(
        self,
        recipe: Recipe,
        model: Checkpoint,
        dev_sets: Sequence[DevSet],
        folder: Path,
        device: torch.device,
    ) -> None:
        self._recipe = recipe
        self._model = model
        self._dev_sets = dev_sets
        self._folder = folder
        self._device = device
        self._learner = Learner(model.network, recipe.training, device)
        self._progress = Progress()
        if (folder / STATE).exists():
            state = torch.load(folder / STATE, map_location=device, weights_only=True)
            self._learner.restore(state)
            self._progress = Progress(**state["progress"])
            _log.info(f"resuming at step {self._progress.steps:,}")

    def run(self, stream: Stream, on_step: Callable[[float], None]) -> Progress:
        """Trains until the budget is spent. `on_step` is told what share of it is."""
        progress, training = self._progress, self._recipe.training
        if self._recipe.init and not progress.steps:
            progress.best_bleu, scores = self._validate()
            self._model.save(self._folder / BEST)
            _log.info(f"before training  {scores}")
        if self._done() >= 1:
            return progress
        saved, began = progress.seconds, time.monotonic() - progress.seconds
        for batch in self._batches(stream):
            self._learner.learn(batch, self._done())
            progress.steps += 1
            progress.epochs += len(batch) / stream.epoch_size
            progress.seconds = time.monotonic() - began
            on_step(self._done())
            if self._done() >= 1 or progress.seconds - saved >= training.checkpoint_seconds:
                self._checkpoint(progress.seconds - saved)
                saved = time.monotonic() - began
            if self._done() >= 1:
                break
        return progress

    def close(self) -> None:
        self._learner.close()

    def _batches(self, stream: Stream) -> Iterable[Tensor]:
        training = self._recipe.training
        tokens, seed = training.batch_tokens, training.seed + self._progress.steps
        batches = Batches(stream, self._model.codec, tokens, self._recipe.noise.subwords, seed)
        on_gpu = self._device.type == "cuda"
        # Forked workers make batches ahead, for which a GPU or several lanes would stand idle.
        workers = 0
        if sys.platform == "linux" and not multiprocessing.current_process().daemon:
            workers = len(os.sched_getaffinity(0)) - 1 if on_gpu else int(training.lanes > 1)
        return DataLoader(
            batches,
            batch_size=None,
            num_workers=workers,
            multiprocessing_context="fork" if workers else None,
            pin_memory=on_gpu,
        )

    def _done(self) -> float:
        training, progress = self._recipe.training, self._progress
        of_time = progress.seconds / 60 / training.minutes if training.minutes else 0
        return max(progress.epochs / training.epochs, of_time)

    def _checkpoint(self, seconds: float) -> None:
        progress = self._progress
        loss, tokens = self._learner.take_loss()
        bleu, scores = self._validate()
        best = bleu >= progress.best_bleu
        if best:
            progress.best_bleu = bleu
            self._model.save(self._folder / BEST)
        partial = self._folder / f"{STATE}.partial"
        torch.save(self._learner.state() | {"progress": asdict(progress)}, partial)
        partial.replace(self._folder / STATE)
        _log.info(
            f"step {progress.steps:,}  epoch {progress.epochs:.1f}  {progress.seconds / 60:.1f} min"
            f"  {tokens / seconds:,.0f} tokens/s  loss {loss:.3f}  {scores}{'  best' * best}"
        )

    def _validate(self) -> tuple[float, str]:
        """The mean BLEU of the dev files, and a line with each."""
        network = self._model.network.eval()
        scores = [(dev.name, dev.bleu(network)) for dev in self._dev_sets]
        network.train()
        line = ", ".join(f"{name} {bleu:.1f}" for name, bleu in scores)
        return fmean(bleu for _, bleu in scores), f"dev BLEU {line}"
