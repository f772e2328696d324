"""A bundle is the folder that a server loads. Nothing here imports torch."""

from dhyan_model.bundle.description import FORMAT_VERSION, Description, Name, Scoring, Shape
from dhyan_model.bundle.folder import (
    CARD,
    MANIFEST,
    SHIPPED,
    WEIGHTS,
    Bundle,
    write_bundle,
)

__all__ = [
    "CARD",
    "FORMAT_VERSION",
    "MANIFEST",
    "SHIPPED",
    "WEIGHTS",
    "Bundle",
    "Description",
    "Name",
    "Scoring",
    "Shape",
    "write_bundle",
]
