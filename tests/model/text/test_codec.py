import string

import pytest
from hypothesis import given

from dhyan_model.text import (
    END,
    SPACE,
    Codec,
    TextSettings,
    Vocabulary,
    find_protected,
    match_key,
    placeholder_ids,
    split_units,
)
from dhyan_model.text.normalise import model_form, source_form
from tests.texts import grapheme_edges, texts

HINDI = TextSettings(scripts=("Latin", "Devanagari"), romanise=True)
FOLDING = TextSettings(HINDI.scripts, romanise=True, fold_vowels=True)
WORDS = [*string.ascii_letters, *".,?'", "kal", "subah", "chaay", "zaroor", "Drink", "tea"]
VOCABULARY = Vocabulary.learn({space + word: 3 for word in WORDS for space in ("", SPACE)}, 250)
CODEC = Codec(HINDI, VOCABULARY, VOCABULARY)


def encode(text):
    return CODEC.encode_source(text, find_protected(text, HINDI))


@pytest.mark.parametrize(
    ("devanagari", "latin"),
    [
        ("कल", "kal"),
        ("करता", "karta"),
        ("समझना", "samajhna"),
        ("नहीं", "nahin"),
        ("में", "mein"),
        ("मित्र", "mitra"),
        ("ज्ञान", "gyaan"),
        ("अच्छा", "acchha"),
        ("मुंबई", "mumbai"),
        ("गए", "gaye"),
    ],
)
def test_devanagari_is_spelled_as_people_type_it(devanagari, latin):
    assert source_form(devanagari, HINDI).text == latin


@pytest.mark.parametrize(
    "spellings",
    [
        ["\u095bरूर", "ज\u093cरूर", "zaroor", "ZAROOR", "ｚａｒｏｏｒ"],
        ["कल सुबह।", "kal  subah .", "\ufeffKal\tsubah|"],
    ],
)
def test_encoding_case_and_spacing_do_not_reach_the_model(spellings):
    assert len({tuple(encode(text).ids) for text in spellings}) == 1


@pytest.mark.parametrize(
    ("spellings", "form"),
    [
        (["किताबें", "kitaaben", "Kitaben", "kitaaaaben"], "kitaben"),
        (["ज़रूरी", "zarooree", "zaruri"], "zaruri"),
        (["आसान", "aasan"], "aasan"),
        (["काम", "kaam"], "kaam"),
        (["मारना", "maarna"], "maarna"),
        (["मारूँगा", "maarunga"], "maarunga"),
        (["मार्केट", "market"], "market"),
        (["काली", "kaalee"], "kaali"),
    ],
)
def test_long_vowels_fold_in_words_of_several_syllables(spellings, form):
    assert {model_form(word, FOLDING).text for word in spellings} == {form}


def test_a_folded_vowel_ends_where_it_was_written():
    assert model_form("zaroor", FOLDING).ends == [1, 2, 3, 5, 6]
    assert model_form("zaroor", HINDI).text == "zaroor"


def test_spellings_of_a_word_share_a_key():
    assert {match_key(word, HINDI) for word in ["चाय", "chaay", "Chai"]} == {"chai"}
    assert match_key("chal", HINDI) != "chai"


@given(texts)
def test_serving_gives_the_ids_that_training_does(text):
    """Training cuts one unit at a time, with no cache of runs."""
    protected = find_protected(text, HINDI)
    placeholders = placeholder_ids(span.kind for span in protected)
    expected = []
    for start, end, index in split_units(text, protected):
        if index is not None:
            expected.append(placeholders[index])
        elif form := source_form(text[start:end], HINDI).text:
            expected += VOCABULARY.cut(SPACE + form)[0]
    assert encode(text).ids == [*expected, END]


@given(texts)
def test_tokens_are_ordered_whole_graphemes_and_hold_every_letter(text):
    for ids, starts, ends in (encode(text), CODEC.encode_target(text, [], [])):
        edges = [edge for span in zip(starts, ends, strict=True) for edge in span]
        assert len(edges) == 2 * len(ids)
        assert edges == sorted(edges)
        assert set(edges) <= grapheme_edges(text)
        covered = {i for span in zip(starts, ends, strict=True) for i in range(*span)}
        assert {i for i, char in enumerate(text) if char.isalnum() and char != "ऽ"} <= covered


def test_a_target_comes_back_from_its_ids():
    text = "Drink tea, 25 'kal'?"
    protected = find_protected(text, HINDI)
    ids = CODEC.encode_target(text, protected, placeholder_ids([protected[0].kind])).ids
    assert CODEC.target_text(ids, protected) == text
