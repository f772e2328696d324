import pytest

from dhyan_server.errors import InvalidArgumentError
from dhyan_server.pipeline import Options, Split, TextFormat

LONG = "kal " * 40
TOO_LONG = "has 41 tokens; the limit is 40 for a sentence that is not split"


def refusal(start, *request):
    """Nothing is sent before a refusal, so a stream is never refused halfway."""
    with pytest.raises(InvalidArgumentError) as caught:
        next(start(*request).parts())
    assert caught.value.status == "INVALID_ARGUMENT"
    return str(caught.value)


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ([""] * 1025, {}, "texts has 1025 entries; the limit is 1024"),
        (["", "a" * 200_001], {}, "texts[1] has 200001 characters; the limit is 200000"),
        (["a" * 100_001] * 2, {}, "texts has 200002 characters in all; the limit is 200000"),
        (["kal"] * 600 + [LONG], {"split": Split.NONE}, f"texts[600] {TOO_LONG}"),
        ([LONG], {"target_prefix": "a"}, f"texts[0] {TOO_LONG}"),
        (
            ["a"],
            {"target_prefix": "a " * 48},
            "options.target_prefix has 49 tokens; the limit is 48",
        ),
        (
            ["a", "b"],
            {"target_prefix": "a"},
            "options.target_prefix needs exactly 1 text; texts has 2",
        ),
        (
            ["a"],
            {"target_prefix": "a", "format": TextFormat.HTML},
            "options.target_prefix needs plain text; options.format is HTML",
        ),
        (
            ["kal"] * 600 + ["<b>" * 101],
            {"format": TextFormat.HTML},
            "texts[600] has 101 levels of HTML nesting; the limit is 100",
        ),
    ],
)
def test_a_refusal_names_the_text_the_limit_and_the_value(babbler, texts, options, message):
    assert refusal(babbler.pipeline.translate, texts, Options(**options)) == message


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"beam_size": 0}, "beam_size is 0; it must be from 1 to 16"),
        ({"beam_size": 17}, "beam_size is 17; it must be from 1 to 16"),
        ({"num_hypotheses": -1}, "num_hypotheses is -1; it must be from 1 to 16"),
        (
            {"beam_size": 2, "num_hypotheses": 3},
            "num_hypotheses is 3; it must be from 1 to 2 (beam_size)",
        ),
        ({"length_penalty": float("nan")}, "length_penalty is nan; it must be from 0 to 10"),
        ({"length_penalty": -0.5}, "length_penalty is -0.5; it must be from 0 to 10"),
        ({"glossary": [("a", "b")] * 1001}, "glossary has 1001 entries; the limit is 1000"),
        ({"glossary": [("a", "b"), ("c", " ")]}, "glossary[1].target is blank"),
        ({"glossary": [("\u200b", "b")]}, "glossary[0].source is blank"),
        (
            {"glossary": [("a", "b" * 201)]},
            "glossary[0].target has 201 characters; the limit is 200",
        ),
        (
            {"glossary": [("a", "b"), ("a", "b"), ("a", "c")]},
            "glossary[2] has the source of options.glossary[0], but another target",
        ),
    ],
)
def test_a_bad_option_is_named(babbler, options, message):
    assert refusal(babbler.pipeline.translate, ["kal"], Options(**options)) == f"options.{message}"


@pytest.mark.parametrize(
    ("pair", "options", "message"),
    [
        ((LONG, "a"), {}, f"pairs[1].source {TOO_LONG}"),
        (("a", "a " * 48), {}, "pairs[1].target has 49 tokens; the limit is 48"),
        (("a", "a" * 200_000), {}, "pairs[1] has 200001 characters; the limit is 200000"),
        (("a", "a"), {"beam_size": 4}, "options.beam_size does not apply to Align; leave it unset"),
        (
            ("a", "a"),
            {"format": TextFormat.HTML},
            "options.format does not apply to Align; leave it unset",
        ),
    ],
)
def test_align_refuses_in_the_same_way(babbler, pair, options, message):
    assert refusal(babbler.pipeline.align, [("a", "a"), pair], Options(**options)) == message


def test_what_is_just_within_the_limits_passes(babbler):
    assert babbler.translate("kal " * 39, split=Split.NONE, beam_size=16).sentences
    assert babbler.html("<b>" * 100 + "25") == "<b>" * 100 + "25" + "</b>" * 100
    assert babbler.translate_all([]) == []


def test_the_beam_widens_to_the_hypotheses_asked_for(babbler):
    assert len(babbler.translate("kal chai", num_hypotheses=5).sentences[0].hypotheses) == 5
