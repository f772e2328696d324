"""What a manifest says of its model."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from dhyan_model.text import TextSettings

FORMAT_VERSION = 1

Scoring = Literal["additive", "dot"]
Size = Annotated[int, Meta(gt=0)]
Name = Annotated[str, Meta(pattern=r"^[A-Za-z0-9][\w.-]{0,62}\Z")]


class Shape(Struct, frozen=True, forbid_unknown_fields=True):
    source_vocabulary: Size = 6000
    target_vocabulary: Size = 4000
    embedding: Size = 256
    encoder: Size = 192  # in each direction
    encoder_layers: Size = 2
    decoder: Size = 384
    attention: Size = 128
    scoring: Scoring = "additive"

    def __post_init__(self) -> None:
        if self.scoring == "dot" and self.decoder != 2 * self.encoder:
            raise ValueError("dot scoring needs decoder = 2 × encoder")


class Description(Struct, frozen=True):
    name: Name
    source_language: str
    target_language: str
    text: TextSettings
    shape: Shape
    # Both count the end token.
    max_source_tokens: Size = 128
    max_target_tokens: Size = 192
