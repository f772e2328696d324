"""What holds for every reply, whatever the model writes."""

from itertools import accumulate, pairwise

import numpy as np
import pytest

from dhyan_server.pipeline import AttentionLevel, FinishReason, OffsetUnit, TextFormat
from tests.texts import grapheme_edges

_WIDTHS = {
    OffsetUnit.CODE_POINTS: lambda char: 1,
    OffsetUnit.UTF8: lambda char: len(char.encode()),
    OffsetUnit.UTF16: lambda char: len(char.encode("utf-16-le")) // 2,
}


class _Ruled:
    """A text that is sliced by offsets in a unit, and only between graphemes."""

    def __init__(self, text, options):
        self.text = text
        offsets = [0, *accumulate(map(_WIDTHS[options.offset_unit], text))]
        plain = options.format is TextFormat.PLAIN  # a tag may stand inside a grapheme
        self.indices = {
            offsets[i]: i for i in (grapheme_edges(text) if plain else range(len(offsets)))
        }

    def slice(self, start, end):
        return self.text[self.indices[start] : self.indices[end]]


def check_translation(text, translation, sentences, options):
    source = _Ruled(text, options)
    target = _Ruled(translation, options._replace(format=TextFormat.HTML))
    _check_order([sentence.source_span for sentence in sentences])
    _check_order([sentence.target_span for sentence in sentences])
    if options.format is TextFormat.PLAIN:
        covered = "".join(source.slice(*sentence.source_span) for sentence in sentences)
        assert "".join(covered.split()) == "".join(text.split())
    for sentence in sentences:
        assert target.slice(*sentence.target_span) == sentence.hypotheses[0].text
        scores = [hypothesis.score for hypothesis in sentence.hypotheses]
        assert scores == sorted(scores, reverse=True)
        assert len(scores) <= options.num_hypotheses
        for hypothesis in sentence.hypotheses:
            copied = hypothesis.finish_reason is FinishReason.COPIED
            if copied or options.attention is AttentionLevel.NONE:
                assert hypothesis.attention is None
                assert not hypothesis.tokens.texts
                assert not hypothesis.links
                assert not sentence.source_tokens.texts
            else:
                _check_hypothesis(source, sentence, hypothesis, options)


def _check_hypothesis(source, sentence, hypothesis, options):
    target = _Ruled(hypothesis.text, options)
    ended = hypothesis.finish_reason in (FinishReason.END, FinishReason.FORCED)
    _check_tokens(source, sentence.source_tokens, ended=True)
    _check_tokens(target, hypothesis.tokens, ended)
    start, end = sentence.source_span
    assert start <= sentence.source_tokens.starts[0] <= sentence.source_tokens.ends[-1] <= end

    rows, columns = len(hypothesis.tokens.texts), len(sentence.source_tokens.texts)
    assert hypothesis.attention.shape == (rows, columns)
    assert hypothesis.attention.dtype == np.float32
    assert np.allclose(hypothesis.attention.sum(axis=1), 1, atol=1e-4)
    assert len(hypothesis.log_probs) == rows
    if options.attention is AttentionLevel.TOKENS:
        expected = sum(hypothesis.log_probs) / rows**options.length_penalty
        assert hypothesis.score == pytest.approx(expected)
    for *spans, weight in hypothesis.links:
        assert source.slice(*spans[:2])
        assert target.slice(*spans[2:])
        assert 0 < weight < 1.001


def _check_tokens(text, tokens, ended):
    spans = list(zip(tokens.starts, tokens.ends, strict=True))
    _check_order(spans)
    slices = [text.slice(*span) for span in spans]
    if ended:
        assert slices.pop() == ""
        slices.append("</s>")
    assert list(tokens.texts) == slices


def _check_order(spans):
    assert all(a <= b for a, b in pairwise(edge for span in spans for edge in span))
