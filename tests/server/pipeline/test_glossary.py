import pytest

from dhyan_model.text import TextSettings, find_protected
from dhyan_server.pipeline.glossary import Glossary

HINDI = TextSettings(scripts=("Latin", "Devanagari"), romanise=True)


@pytest.mark.parametrize(
    ("terms", "text", "expected"),
    [
        (["चाय"], "Chai, chaay और चाय; chaiwala", ["Chai", "chaay", "चाय"]),
        (["zaroor"], "\u095bरूर ज\u093cरूर जरूर", ["\u095bरूर", "ज\u093cरूर", "जरूर"]),
        (["हिंदी", "गए", "माँ"], "हिन्दी गये मां", ["हिन्दी", "गये", "मां"]),
        (["कल", "दाल", "दिन"], "काल डाल दीन कल", ["कल"]),
        (["lal", "lal kila", "kila road"], "lal  kila road lal", ["lal  kila", "lal"]),
        (["kal", "din", "25"], "https://a.org/kal?din=2 {kal} @kal 1.25", []),
        (["iphone", "WhatsApp"], "iPhone par whatsapp", ["iPhone", "whatsapp"]),
        (["galaxy S24", "Dr. Rao"], "Galaxy s24 aur dr. rao", ["Galaxy s24", "dr. rao"]),
    ],
)
def test_terms_match_whole_words_in_any_spelling(terms, text, expected):
    glossary = Glossary([(term, "X") for term in terms], HINDI)
    spans = glossary.protect(text, find_protected(text, HINDI))
    assert [text[span.start : span.end] for span in spans if span.text == "X"] == expected


def test_of_terms_that_sound_alike_the_one_spelled_alike_wins():
    glossary = Glossary([("कम", "less"), ("काम", "work"), ("kaam", "job")], HINDI)
    assert [span.text for span in glossary.protect("काम कम Kaam", [])] == ["work", "less", "job"]


def test_a_term_is_one_token_and_its_target_is_verbatim(babbler):
    glossary = [("मसाला चाय", "Masala  Chai™")]
    translation = babbler.translate("kal masala chai, phir मसाला चाय 25", glossary=glossary)
    assert {"masala chai", "मसाला चाय"} < set(translation.sentences[0].source_tokens.texts)
    assert translation.text.count("Masala  Chai™") == 2


def test_a_term_keeps_its_sentence_whole_and_alone_is_copied(babbler):
    translation = babbler.translate("Yahoo! Mail", glossary=[("yahoo! mail", "Y-Mail")])
    assert (translation.text, translation.best.finish_reason) == ("Y-Mail", "copied")
