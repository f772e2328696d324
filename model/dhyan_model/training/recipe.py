"""The TOML file that says what to train. docs/training.md explains each key."""

import os
import re
from pathlib import Path
from typing import Annotated, Literal, Self

import msgspec
from msgspec import Meta, Struct

from dhyan_model.bundle import Name, Shape
from dhyan_model.errors import ModelError
from dhyan_model.text import TextSettings
from dhyan_model.training.tsv import read_text

Share = Annotated[float, Meta(ge=0, le=1)]
Positive = Annotated[float, Meta(gt=0)]
Weight = Annotated[float, Meta(ge=0)]


class _Table(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class PairFile(_Table, frozen=True):
    path: Path
    encoding: str | None = None
    reverse: bool = False


class TrainFile(PairFile, frozen=True):
    weight: Weight = 1.0
    tidy_english: bool = False
    keep: Share = 1.0


class DevFile(PairFile, frozen=True):
    plain: bool = False


class Noise(_Table, frozen=True):
    """Each share is the chance that one reading of a pair gets that change."""

    punctuation: Share = 0.3
    subwords: Share = 0.05
    names: Share = 0.0
    terms: Share = 0.05
    extras: Share = 0.04
    joins: Share = 0.0
    spelling: Share = 0.0
    borrowing: Share = 0.0
    echoes: Share = 0.0
    spelling_files: tuple[Path, ...] = ()
    spelling_rules: tuple[tuple[str, str, Share], ...] = ()

    def __post_init__(self) -> None:
        for pattern, _, _ in self.spelling_rules:
            try:
                re.compile(pattern)
            except re.error as error:
                raise ValueError(f"bad spelling rule {pattern!r}: {error}") from error


class Training(_Table, frozen=True):
    epochs: Positive = 20
    minutes: Positive | None = None
    batch_tokens: Annotated[int, Meta(ge=64)] = 3000
    lanes: Annotated[int, Meta(ge=1, le=64)] = 1
    optimiser: Literal["adamw", "muon"] = "adamw"
    precision: Literal["float32", "bfloat16"] = "float32"
    learning_rate: Positive = 2e-3
    weight_decay: Weight = 0.05
    dropout: Annotated[float, Meta(ge=0, lt=1)] = 0.2
    label_smoothing: Share = 0.1
    guided_alignment: Weight = 0.0
    checkpoint_seconds: Positive = 120
    seed: int = 1


class Recipe(_Table, frozen=True):
    name: Name
    source_language: str
    target_language: str
    train: Annotated[tuple[TrainFile, ...], Meta(min_length=1)]
    dev: Annotated[tuple[DevFile, ...], Meta(min_length=1)]
    exclude: tuple[PairFile, ...] = ()
    encoding: str = "utf-8"
    init: Path | None = None
    # With `init`, these two come from that model.
    text: TextSettings | None = None
    network: Shape | None = None
    noise: Noise = Noise()
    training: Training = Training()

    @classmethod
    def read(cls, path: Path) -> Self:
        """Paths may hold environment variables, and are relative to the recipe's folder."""

        def locate(_: type, value: object) -> Path:
            if not isinstance(value, str):
                raise TypeError("Expected a path in quotes")
            return path.parent / os.path.expandvars(value)

        try:
            return msgspec.toml.decode(read_text(path, "utf-8"), type=cls, dec_hook=locate)
        except msgspec.DecodeError as error:
            raise ModelError(f"{path}: {error}") from error

    @property
    def needs_links(self) -> bool:
        filters = any(file.keep < 1 for file in self.train)
        return filters or self.training.guided_alignment > 0 or self.noise.borrowing > 0
