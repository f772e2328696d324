"""Text in, text out: sentences, protected spans, HTML, words and links."""

from dhyan_server.pipeline.call import Call
from dhyan_server.pipeline.observer import Observer
from dhyan_server.pipeline.options import (
    AttentionLevel,
    OffsetUnit,
    Options,
    Pair,
    Split,
    TextFormat,
)
from dhyan_server.pipeline.pipeline import Pipeline
from dhyan_server.pipeline.results import FinishReason, Hypothesis, Part, Sentence, Tokens

__all__ = [
    "AttentionLevel",
    "Call",
    "FinishReason",
    "Hypothesis",
    "Observer",
    "OffsetUnit",
    "Options",
    "Pair",
    "Part",
    "Pipeline",
    "Sentence",
    "Split",
    "TextFormat",
    "Tokens",
]
