"""Text to ids and back, with offsets. Training and serving share all of it."""

from dhyan_model.text.codec import Codec, Encoded
from dhyan_model.text.graphemes import has_plain_edges, widen_to_graphemes
from dhyan_model.text.normalise import match_key
from dhyan_model.text.protect import Kind, Protected, find_protected, make_protected
from dhyan_model.text.settings import TextSettings
from dhyan_model.text.units import Unit, split_units
from dhyan_model.text.vocabulary import (
    END,
    PAD,
    PLACEHOLDER_IDS,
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
    "PLACEHOLDER_IDS",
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
    "has_plain_edges",
    "make_protected",
    "match_key",
    "placeholder_ids",
    "split_units",
    "widen_to_graphemes",
]
