"""What a server answers, as frozen objects under the field names of translation.proto."""

import enum
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from dhyan_client.heatmap import Grid, Heatmap


class FinishReason(enum.Enum):
    """Why a hypothesis ends where it does. `UNSPECIFIED` is one that this client does not know."""

    UNSPECIFIED = "FINISH_REASON_UNSPECIFIED"
    END = "FINISH_REASON_END"
    LENGTH = "FINISH_REASON_LENGTH"
    REPETITION = "FINISH_REASON_REPETITION"
    COPIED = "FINISH_REASON_COPIED"
    FORCED = "FINISH_REASON_FORCED"


@dataclass(frozen=True, slots=True)
class Span:
    """Half-open, in the offset unit that was asked for."""

    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Token:
    """A slice of the text as sent, or of a hypothesis. Only the latter has a `log_prob`."""

    text: str
    start: int
    end: int
    log_prob: float


@dataclass(frozen=True, slots=True)
class Link:
    """A word of the text as sent, tied by the attention to a word of the hypothesis."""

    source: Span
    target: Span
    weight: float


@dataclass(frozen=True, slots=True)
class Hypothesis:
    text: str
    score: float
    finish_reason: FinishReason
    tokens: tuple[Token, ...]
    # [tokens, source tokens], read-only. Left out of ==, for which an array has no single answer.
    attention: NDArray[np.float32] | None = field(compare=False)
    links: tuple[Link, ...]


@dataclass(frozen=True, slots=True)
class Sentence:
    source_span: Span
    target_span: Span
    source_tokens: tuple[Token, ...]
    hypotheses: tuple[Hypothesis, ...]

    @property
    def best(self) -> Hypothesis:
        return self.hypotheses[0]

    def heatmap(self, hypothesis: int = 0) -> Heatmap:
        """The attention of one hypothesis; empty if that has no matrix."""
        chosen = self.hypotheses[hypothesis]
        if chosen.attention is None:
            return Heatmap(())
        return Heatmap((Grid.of(self.source_tokens, chosen.tokens, chosen.attention),))

    def _repr_svg_(self) -> str | None:
        return self.heatmap()._repr_svg_()


@dataclass(frozen=True, slots=True)
class Translation:
    text: str
    sentences: tuple[Sentence, ...]
    model: str
    model_version: str

    def heatmap(self) -> Heatmap:
        """The attention of each sentence's best hypothesis."""
        return Heatmap.join(sentence.heatmap() for sentence in self.sentences)

    def _repr_svg_(self) -> str | None:
        return self.heatmap()._repr_svg_()


@dataclass(frozen=True, slots=True)
class Chunk:
    """A message of a stream. The `text` of a text's chunks, joined, is its translation."""

    text_index: int
    gap: str
    sentence: Sentence | None
    end_of_text: bool
    model: str
    model_version: str

    @property
    def text(self) -> str:
        return self.gap + self.sentence.best.text if self.sentence else self.gap


@dataclass(frozen=True, slots=True)
class Alignment:
    """A pair as sent. `sentence.best` holds its matrix, links and score."""

    source: str
    target: str
    sentence: Sentence
    model: str
    model_version: str

    def heatmap(self) -> Heatmap:
        return self.sentence.heatmap()

    def _repr_svg_(self) -> str | None:
        return self.heatmap()._repr_svg_()


@dataclass(frozen=True, slots=True)
class Limits:
    max_texts: int
    max_characters: int
    max_beam_size: int
    max_glossary_entries: int
    max_html_depth: int
    max_reply_bytes: int
    max_source_tokens: int
    max_target_tokens: int


@dataclass(frozen=True, slots=True)
class Model:
    name: str
    version: str
    source_language: str
    target_language: str
    provider: str
    precision: str
    limits: Limits
