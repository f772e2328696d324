"""A network with all that it needs to translate, saved to and read from a folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import safetensors.torch

from dhyan_model.bundle import CARD, WEIGHTS, Bundle, Description, write_bundle
from dhyan_model.network import Translator
from dhyan_model.text import Codec


@dataclass(frozen=True)
class Checkpoint:
    description: Description
    codec: Codec
    network: Translator
    card: str = ""

    @classmethod
    def load(cls, path: Path, dropout: float = 0.0) -> Self:
        """Reads a checkpoint or a bundle. The network is float32, in evaluation mode."""
        bundle = Bundle.open(path)
        network = Translator(bundle.description.shape, dropout)
        network.load_state_dict(safetensors.torch.load(bundle.read(WEIGHTS)))
        return cls(bundle.description, bundle.codec, network.eval(), bundle.read(CARD).decode())

    def files(self) -> dict[str, bytes]:
        weights = {name: value.cpu().half() for name, value in self.network.state_dict().items()}
        return {WEIGHTS: safetensors.torch.save(weights), CARD: self.card.encode()}

    def save(self, path: Path) -> None:
        write_bundle(path, self.description, self.codec, self.files())
