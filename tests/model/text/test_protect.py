import pytest
from hypothesis import given

from dhyan_model.text import Kind, TextSettings, find_protected
from tests.texts import grapheme_edges, texts

HINDI = TextSettings(scripts=("Latin", "Devanagari"), romanise=True)

SPANS = {
    Kind.NUMBER: """0077788801 | ₹1,25,000.50 | Rs. 500 | Rs500/- | $ 3 | 12% | -4 | 10:30am | 3rd
        | 12/05/2024 | 5kg | 37°C | ½ | 221B | +91 98765 43210 | 1234 5678 9012 | ௧௨
        | 2024-01-05T10:30:00Z | 2024-01-05T10:30:00.250+05:30""",
    Kind.TEXT: """https://example.com/kal?din=2 | https://a.org/wiki/Chai_(drink) | www.a.in
        | https://hi.example.org/भारत | example.com/kal | bill.pdf | /usr/bin | C:\\Users\\a
        | ravi.k+x@mail.example.co.in | ravi@okbank | @ravi.k | #दिवाली | {name} | {{ user.name }}
        | ${total} | {0} | %s | %1$d | %(count)d | %.2f | $HOME | <b> | &amp; | `ls -l` | user_id
        | iPhone | WhatsApp | ORD-2024-XY | 1Z999AA1 | COVID-19 | v1.2.3 | INV/2024/07
        | 550e8400-e29b-41d4-a716-446655440000 | வணக்கம் நண்பா | コーヒー | شکریہ | += | €
        | youtu.be/kal | wa.me/919876543210 | google.com.au | a.co.in/kal | a.xyz | 0xFF | AT&T
        | C++ | C# | AB+ | DL 01 AB 1234 | [name] | [[first name]] | <%= name %>""",
    Kind.EMOJI: """😆😆 | 👨\u200d👩\u200d👧 | 👍🏽 | 🇮🇳 | 1\ufe0f\u20e3
        | :-) | <3 | :tea: | © | ........""",
}


@pytest.mark.parametrize("kind", SPANS)
@pytest.mark.parametrize("sentence", ["{}", "kal {} bhejo", "यह {}, वह", "देखो {}।", "Dekho {}"])
def test_each_kind_of_span_is_found_whole(kind, sentence):
    for span in map(str.strip, SPANS[kind].split("|")):
        text = sentence.replace("{}", span)
        start = text.index(span)
        assert find_protected(text, HINDI) == [(start, start + len(span), kind, span)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(https://a.org/b), phir", ["https://a.org/b"]),
        ("“www.a.org”.", ["www.a.org"]),
        ("https://a.org😀", ["https://a.org", "😀"]),
        ("१२३ और 10baje, 2-din, 25वीं", ["123", "10", "2", "25"]),
        ("[yahan](https://a.org) [हँसी] hai.kal/parso", ["https://a.org"]),
        ("5, 6. 7", ["5", "6", "7"]),
        ("a" * 61 + " hai", ["a" * 61]),
        ("KAL Subah haan/na gaya.phir don't naïve धीरे-धीरे… ठीक है!!", []),
    ],
)
def test_a_span_ends_where_the_sentence_goes_on(text, expected):
    assert [span.text for span in find_protected(text, HINDI)] == expected


def test_one_is_a_kind_of_its_own():
    assert [span.kind for span in find_protected("1 १ 11", HINDI)] == [Kind.ONE] * 2 + [Kind.NUMBER]


def test_the_model_decides_which_scripts_are_foreign():
    assert [span.text for span in find_protected("Größe चाय", TextSettings())] == ["चाय"]
    assert [span.text for span in find_protected("Чай Tea", TextSettings(("Cyrillic",)))] == ["Tea"]


@given(texts)
def test_spans_are_ordered_whole_graphemes_and_hold_every_digit(text):
    spans = find_protected(text, HINDI)
    edges = [edge for span in spans for edge in span[:2]]
    assert edges == sorted(edges)
    assert set(edges) <= grapheme_edges(text)
    covered = {index for span in spans for index in range(span.start, span.end)}
    assert {index for index, char in enumerate(text) if char.isdecimal()} <= covered


@pytest.mark.parametrize("name", ["Elvish", "Latin}|.", ""])
def test_an_unknown_script_is_refused(name):
    with pytest.raises(ValueError, match="is not the name of a Unicode script"):
        TextSettings(("Latin", name))
