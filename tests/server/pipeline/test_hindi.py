"""Faults that other translation servers have had, tried on the shipped model."""

import re

import numpy as np
import pytest

from dhyan_model.text import END
from dhyan_server.engine import Job
from dhyan_server.pipeline import AttentionLevel, FinishReason, OffsetUnit
from tests.server.pipeline.service import linked


def words(text):
    return re.findall(r"[a-z']+", text.lower())


def test_each_hypothesis_has_the_matrix_of_its_forced_decode(hindi):
    text = "कल जो किताब मैंने खरीदी थी वह खो गई।"
    job = Job(tuple(hindi.bundle.codec.encode_source(text, []).ids), 5, 5)
    (outputs,) = hindi.engine.submit([job]).wait()
    (sentence,) = hindi.translate(text, beam_size=5, num_hypotheses=5).sentences
    assert len(sentence.hypotheses) == 5
    for hypothesis, output in zip(sentence.hypotheses, outputs, strict=True):
        forced = Job(job.source, prefix=output.ids, forced=output.ids[-1] == END)
        ((again,),) = hindi.engine.submit([forced]).wait()
        assert hypothesis.text == hindi.bundle.codec.target_text(output.ids, [])
        assert np.allclose(hypothesis.attention, again.attention[: len(output.ids)], atol=1e-5)


def test_a_result_does_not_depend_on_its_batch_mates(hindi):
    alone = hindi.translate("हाँ।").best
    beside = hindi.translate_all(["हाँ।", "मेरा भाई रोज़ बाज़ार जाकर " * 12])[0].best
    assert beside.tokens == alone.tokens
    assert np.allclose(beside.attention, alone.attention, atol=1e-5)


def test_the_end_token_closes_both_axes(hindi):
    translation = hindi.translate("नमस्ते", attention=AttentionLevel.WORDS)
    assert translation.sentences[0].source_tokens.texts == ["नमस्ते", "</s>"]
    assert translation.best.tokens.texts[-1] == "</s>"


@pytest.mark.parametrize(
    ("unit", "ends"),
    [
        (OffsetUnit.CODE_POINTS, [1, 8, 14, 14]),
        (OffsetUnit.UTF16, [2, 9, 15, 15]),
        (OffsetUnit.UTF8, [4, 23, 37, 37]),
    ],
)
def test_offsets_point_into_the_text_as_sent(hindi, unit, ends):
    options = {"offset_unit": unit, "attention": AttentionLevel.WORDS}
    tokens = hindi.translate("😀 नमस्ते  \u095bरूर", **options).sentences[0].source_tokens
    assert (tokens.texts, tokens.ends) == (["😀", "नमस्ते", "\u095bरूर", "</s>"], ends)


def test_names_and_numbers_link_to_themselves(hindi):
    source = "राम ने सीता को 25 आम दिए।"
    links = linked(source, hindi.align(source, "Ram gave Sita 25 mangoes.").hypotheses[0])
    assert links >= {("राम", "Ram"), ("सीता", "Sita"), ("25", "25")}


def test_tags_stand_around_the_right_words(hindi):
    html = hindi.html("मुझे <b>लाल</b> सेब <i>खाना</i> पसंद है।")
    assert re.search(r" <b>(an? |the )?red</b> ", html)
    assert re.search(r" <i>[a-z ]+</i>[ .]", html)
    assert html.count("<") == 4


def test_none_of_100_numbered_sentences_is_dropped(hindi):
    translation = hindi.translate(" ".join(f"यह {n} नंबर का कमरा है।" for n in range(1, 101)))
    assert len(translation.sentences) == 100
    assert re.findall(r"\d+", translation.text) == [str(n) for n in range(1, 101)]


@pytest.mark.parametrize("text", ["नहीं नहीं नहीं नहीं", "hahahahaha", "........", "नहीं " * 50])
def test_repetition_gives_a_bounded_output(hindi, text):
    assert 0 < len(hindi.translate(text).text) <= 4 * len(text)


def test_a_doubled_word_is_no_loop(hindi):
    best = hindi.translate("धीरे धीरे चलो").best
    assert best.finish_reason is FinishReason.END
    assert "slow" in best.text.lower()


@pytest.mark.parametrize("extra", ["😆", "👨\u200d👩\u200d👧\u200d👦", "வணக்கம்"])
def test_what_the_model_cannot_read_is_carried_between_whole_sentences(hindi, extra):
    text = hindi.translate(f"मैं घर पर हूँ। {extra} तुम कहाँ हो?").text
    assert text.count(extra) == 1
    before, after = (set(words(side)) for side in text.split(extra))
    assert before & {"home", "house"}
    assert {"where", "you"} <= after


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("खाता 0077788801 में ₹1,25,000.50 भेजो", ["0077788801", "₹1,25,000.50"]),
        ("मेरे पास १२३ किताबें हैं", ["123"]),
        (
            "https://example.com/kal?din=2 kholo aur {name} ko batao",
            ["https://example.com/kal?din=2", "{name}"],
        ),
        ("order AB-1234 ke liye a@example.org ya @madad ko likho", ["AB-1234", "a@example.org"]),
    ],
)
def test_numbers_links_and_variables_come_out_once(hindi, text, spans):
    output = [word.strip(".,?") for word in hindi.translate(text).text.split()]
    assert [output.count(span) for span in spans] == [1] * len(spans)


@pytest.mark.parametrize(
    "texts",
    [
        ["\u095bरूर आना", "ज\u093cरूर आना"],
        ["KAL SUBAH CHAI PIYO", "Kal subah chai piyo", "kal subah chai piyo."],
    ],
)
def test_encoding_case_and_a_full_stop_do_not_change_the_words(hindi, texts):
    assert len({tuple(words(each.text)) for each in hindi.translate_all(texts)}) == 1
