"""Text to ids and back, with offsets. Training and serving share all of it."""

from dhyan_model.text.codec import Codec, Encoded
from dhyan_model.text.normalise import match_key
from dhyan_model.text.protect import Kind, Protected, find_protected
from dhyan_model.text.settings import TextSettings
from dhyan_model.text.units import Unit, split_units
from dhyan_model.text.vocabulary import (
    END,
    PAD,
    SLOTS,
    SPACE,
    START,
    UNKNOWN,
    Vocabulary,
    placeholder_ids,
)

__all__ = [
    "END",
    "PAD",
    "SLOTS",
    "SPACE",
    "START",
    "UNKNOWN",
    "Codec",
    "Encoded",
    "Kind",
    "Protected",
    "TextSettings",
    "Unit",
    "Vocabulary",
    "find_protected",
    "match_key",
    "placeholder_ids",
    "split_units",
]
