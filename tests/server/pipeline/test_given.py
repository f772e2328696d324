"""Align and target prefixes."""

import numpy as np
import pytest

from tests.server.pipeline.service import linked


def test_aligning_a_translation_gives_its_own_matrix_and_score(toy):
    source = "lal 25 ghar nila."
    own = toy.translate(source).best
    forced = toy.align(source, own.text).hypotheses[0]
    assert (forced.tokens, forced.score) == (own.tokens, pytest.approx(own.score))
    assert np.allclose(forced.attention, own.attention, atol=1e-5)


def test_a_right_target_scores_above_a_wrong_one(toy):
    right, *wrong = (
        toy.align("lal 25 ghar", target).hypotheses[0].score
        for target in ["house 25 red", "house 26 red", "house red", "water 25 blue", ""]
    )
    assert right > max(wrong) + 0.3


def test_a_number_links_to_its_twin_and_not_to_a_part_of_another(toy):
    source = "lal 5 ghar २५ nila"
    assert linked(source, toy.align(source, "blue 25 house 5 red").hypotheses[0]) >= {
        ("5", "5"),
        ("२५", "25"),
    }


def test_a_glossary_target_is_one_token_of_a_given_target(toy):
    sentence = toy.align("lal ghar", "My Home red", glossary=[("ghar", "My Home")])
    assert sentence.hypotheses[0].tokens.texts == ["My Home", "red", "</s>"]


@pytest.mark.parametrize(
    "prefix", ["blue", "blue ", "blue 2", "blue 25", "blue  25 h", " blue 25 hous"]
)
def test_a_prefix_is_completed_even_from_the_middle_of_a_word(toy, prefix):
    text = toy.translate("lal ghar 25 nila", target_prefix=prefix).text
    assert text.startswith(prefix)
    assert text.split() == ["blue", "25", "house", "red"]


@pytest.mark.parametrize("prefix", ["blue My ", "blue My Ho"])
def test_a_prefix_is_completed_from_the_middle_of_a_term(toy, prefix):
    options = {"target_prefix": prefix, "glossary": [("ghar", "My Home")]}
    text = toy.translate("lal ghar nila", **options).text
    assert text.startswith("blue My Home")
    assert text.count("My") == 1


def test_a_prefix_overrules_the_model_and_keeps_the_text_in_one_piece(toy):
    translation = toy.translate("lal ghar.\nnila pani.", target_prefix="tea ", num_hypotheses=3)
    (sentence,) = translation.sentences
    assert [each.text[:4] for each in sentence.hypotheses] == ["tea "] * 3
