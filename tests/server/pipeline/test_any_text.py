"""Properties over arbitrary Unicode. The service checks each reply's offsets and matrices."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from dhyan_model.text import find_protected
from dhyan_server.errors import InvalidArgumentError
from dhyan_server.pipeline import AttentionLevel, OffsetUnit, Split
from tests.texts import texts

units, levels = st.sampled_from(OffsetUnit), st.sampled_from(AttentionLevel)


def short_enough(call, *arguments, **options):
    try:
        return call(*arguments, **options)
    except InvalidArgumentError as error:
        assume("tokens; the limit is" not in str(error))
        raise


@given(texts, units, levels)
@settings(max_examples=200)
def test_protected_spans_come_out_whatever_the_model_writes(babbler, text, unit, level):
    output = babbler.translate(text, offset_unit=unit, attention=level, num_hypotheses=2).text
    for line in text.splitlines():
        for span in find_protected(line, babbler.bundle.codec.settings):
            assert span.text.strip() in output


@given(st.lists(st.sampled_from(["kal", "chai,", "."]) | st.integers(100, 999).map(str)))
def test_each_number_comes_out_once_and_by_itself(babbler, words):
    output = babbler.translate(" ".join(words)).text
    found = "".join(char if char.isdigit() else " " for char in output).split()
    assert sorted(found) == sorted(filter(str.isdigit, words))


@given(texts)
def test_words_merge_the_tokens_and_keep_the_links(babbler, text):
    by_token, by_word = (
        babbler.translate(text, attention=level)
        for level in (AttentionLevel.TOKENS, AttentionLevel.WORDS)
    )
    assert by_word.text == by_token.text
    for tokens, words in zip(by_token.sentences, by_word.sentences, strict=True):
        fine, coarse = tokens.hypotheses[0], words.hypotheses[0]
        assert coarse.links == fine.links
        assert sum(coarse.log_probs) == pytest.approx(sum(fine.log_probs))
        for *spans, weight in coarse.links:
            row = list(zip(*coarse.tokens[1:], strict=True)).index(tuple(spans[2:]))
            column = list(zip(*words.source_tokens[1:], strict=True)).index(tuple(spans[:2]))
            assert np.isclose(coarse.attention[row, column], weight)


@given(texts, units)
def test_an_unsplit_text_is_one_sentence(babbler, text, unit):
    translation = short_enough(babbler.translate, text, split=Split.NONE, offset_unit=unit)
    assert len(translation.sentences) == bool(text.strip())


@given(texts, texts, units, levels)
def test_any_pair_aligns(babbler, source, target, unit, level):
    sentence = short_enough(babbler.align, source, target, offset_unit=unit, attention=level)
    assert [(each.text, each.finish_reason) for each in sentence.hypotheses] == [(target, "forced")]


@given(texts, texts.filter(bool) | st.sampled_from(["Dri", "a tomor", "tea "]), units)
def test_any_prefix_comes_back_verbatim(babbler, text, prefix, unit):
    options = {"target_prefix": prefix, "offset_unit": unit, "num_hypotheses": 2}
    translation = short_enough(babbler.translate, text, **options)
    assert translation.text.startswith(prefix)
    for sentence in translation.sentences:
        assert all(each.text.startswith(prefix) for each in sentence.hypotheses)
