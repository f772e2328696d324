import pytest

from dhyan_server.pipeline import FinishReason
from dhyan_server.pipeline.clauses import COMFORTABLE


def pieces(service, text):
    return [text[slice(*each.source_span)] for each in service.translate(text).sentences]


@pytest.mark.parametrize(
    "marked",
    [
        "डॉ. शर्मा 3.5 बजे आए।¦वे रुके. ¦फिर गए | ¦ठीक है?",
        "वह आया.¦वह गया॥ ¦क्या?! ¦हाँ",
        "kal aana. ¦theek h. ¦Dr. A. K. Rao aaye the. ¦room no. 5 me",
        "ए. पी. जे. कलाम ने चाय पी. ¦फिर एम.एस. धोनी 5 कि.मी. चले।",
        "1. पहला काम 25. ¦दूसरा काम। ¦2. तीसरा काम",
        "उसने कहा, “तुम कहाँ हो?” ¦मैं चुप रहा।¦“चलो।”",
        '"Why?" he asked, e.g. at 5 p.m. today. ¦Then... nothing... ¦Really.',
        "https://a.org/b?c=1|2 kholo! ¦{{a|b}} aur a.b@c.org. ¦bill.pdf bhejo",
        "Mr . Rao 8 p . m ko aaye . ¦bas",
        "पहली पंक्ति\n¦दूसरी\r\n\r\n  ¦तीसरी",
        "मैं घर पर हूँ। ¦😆 तुम कहाँ हो?",
    ],
)
def test_sentences_end_at_the_marks(babbler, marked):
    assert pieces(babbler, marked.replace("¦", "")) == list(map(str.strip, marked.split("¦")))


def test_gaps_are_kept_and_a_missing_space_is_added(toy):
    text = "\n lal ghar।nila pani.\r\n\r\n\traat din.  hara phul \n"
    assert (
        toy.translate(text).text == "\n house red. water blue.\r\n\r\n\tday night.  flower green \n"
    )


def test_texts_without_words_get_no_invented_ones(toy):
    texts = ["", "lal ghar", " ", "\n", "\u200d", "।", "........", "5", "१२३", "😀 25।", "ऽ"]
    results = toy.translate_all(texts)
    assert [result.text for result in results] == [
        *["", "house red", " ", "\n", "\u200d", "।", "........", "5", "123", "😀 25.", "ऽ"]
    ]
    assert [len(result.sentences) for result in results[:4]] == [0, 1, 0, 0]
    assert {result.best.finish_reason for result in results[4:]} == {FinishReason.COPIED}


def test_a_word_that_the_vocabulary_cannot_spell_is_carried_through(toy):
    assert "Größe" in toy.translate("lal Größe ghar").text.split()


def test_a_long_sentence_is_cut_at_its_clauses(toy):
    clause = "lal ghar nila pani " * 10
    text = f"{clause}lal; {clause}lekin {clause}lal"
    assert pieces(toy, text) == [f"{clause}lal;", clause.strip(), f"lekin {clause}lal"]


def test_2000_words_without_punctuation_are_cut_between_words(toy):
    found = pieces(toy, "lal ghar nila pani " * 500)
    assert {word for piece in found for word in piece.split()} == {"lal", "ghar", "nila", "pani"}
    assert all(COMFORTABLE // 3 < len(piece.split()) < 128 for piece in found)


@pytest.mark.parametrize("text", ["ha" * 5000, "7" * 5000, "क्" * 5000, "a" + "\u0301" * 5000])
def test_an_endless_word_is_copied(toy, text):
    translation = toy.translate(text)
    assert (translation.text, translation.best.finish_reason) == (text, FinishReason.COPIED)


@pytest.mark.parametrize("text", ["kal-" * 200, "a'" * 300, "kal" + "," * 300, "क्ष" * 20])
def test_a_run_without_spaces_still_fits_the_model(babbler, text):
    sentences = babbler.translate(text).sentences
    limit = babbler.bundle.description.max_source_tokens
    assert max(len(sentence.source_tokens.texts) for sentence in sentences) <= limit


@pytest.mark.parametrize("marker", ["-", "*", "•", "##", ">", "12.", "3)", "(a)", "😀"])
def test_a_list_marker_stays_in_front_of_its_sentence(toy, marker):
    translation = toy.translate(f"{marker} lal ghar")
    assert translation.text.startswith(f"{marker} ")
    assert translation.sentences[0].source_tokens.texts == [marker, "lal", "ghar", "</s>"]


def test_an_acronym_is_one_token_unless_the_text_is_shouted(babbler):
    def tokens(text):
        return set(babbler.translate(text).sentences[0].source_tokens.texts)

    assert tokens("chai OTP IRCTC PIYO") & {"OTP", "IRCTC", "PIYO"} == {"OTP", "IRCTC"}
    assert "MAT" not in tokens("CHAI MAT PIYO")
