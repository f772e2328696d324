from collections import Counter
from html import escape
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dhyan_server.pipeline import AttentionLevel, OffsetUnit, TextFormat


class Parsed(HTMLParser):
    """The standard library's reading of some markup, which must nest properly."""

    def __init__(self, html):
        super().__init__()
        self.elements, self.blocks, self._open = Counter(), [], []
        self.feed(html)
        self.close()
        assert not self._open

    def handle_starttag(self, tag, attrs):
        # An untranslated element moves like a word, so it may enter a neighbour's element.
        moves = {"code", "u"} & {tag, *self._open}
        self.elements[self.get_starttag_text(), () if moves else tuple(self._open)] += 1
        if tag in ("div", "br"):
            self.blocks.append(self.get_starttag_text())
        if tag not in ("img", "br"):
            self._open.append(tag)

    def handle_endtag(self, tag):
        assert self._open.pop() == tag


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("lal <b>ghar</b> <i>nila</i> pani.", "water <i>blue</i> <b>house</b> red."),
        ("<b>lal <i>ghar</i></b> nila", "blue <b><i>house</i> red</b>"),
        ("<a href='/a?b>c'>lal ghar</a>.", "<a href='/a?b>c'>house red</a>."),
        ("<EM class=x>lal ghar.</EM>", "<EM class=x>house red.</EM>"),
        ("lal g<b>ha</b>r nila", "blue <b>house</b> red"),
        ("<b>lal </b>ghar <u>25</u> nila", "blue <u>25</u> house <b>red</b>"),
        ("<b>lal ghar. nila pani.</b>", "<b>house red. water blue.</b>"),
        ("lal <img src=a> ghar nila", "blue <img src=a> house red"),
        ("<img src=a> lal ghar<!-- lal -->", "<img src=a> house red<!-- lal -->"),
    ],
)
def test_inline_tags_move_to_their_words(toy, html, expected):
    assert toy.html(html) == expected


@pytest.mark.parametrize(
    "page",
    [
        '<!DOCTYPE html><html><title>@</title>\n<p title="lal ghar">\n  @\n</p>@<br/>@</html>',
        "<ul><li>@<li>@</ul><table><tr><td>@<td>@<tr><td>@</table>" + "<p>@" * 120,
        "<script>if (a < b) x = '<p>lal ghar</p>'</script><style>p > b {}</style><pre>lal</pre>@",
        "<div translate=no>lal ghar<p translate='yes'>@</p></div><p class='a notranslate'>lal</p>",
        '<a href="/shop/"><div>@</div></a><a href=/shop/>@</a><p><code>lal &lt; ghar</code></p>',
        "<p>&copy;&nbsp;2024 &#128512;</p><p><s>₹500</s><b>₹400</b> 10<sup>3</sup></p>@",
    ],
)
def test_all_but_the_text_stays_as_it_was(toy, page):
    assert toy.html(page.replace("@", "lal\nghar")) == page.replace("@", "house red")


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<div><b>lal ghar", "<div><b>house red</b></div>"),
        ("<b><i>lal ghar</b></i></div>", "<b><i>house red</i></b>"),
        ("1 < 2 & 3", "1 &lt; 2 &amp; 3"),
        ("<pre>25 <b 30", "<pre>25 &lt;b 30</pre>"),
    ],
)
def test_broken_markup_comes_out_well_formed(toy, html, expected):
    assert toy.html(html) == expected


def test_text_stays_text_and_code_stays_code(babbler):
    html = "kal &lt;script&gt; <code>a &lt; <b>kal</b></code> chai <i translate=no>kal</i>"
    output = babbler.html(html, glossary=[("chai", "<Tea & Co>")])
    for kept in ["&lt;script&gt;", "<code>a &lt; <b>kal</b></code>", "<i translate=no>kal</i>"]:
        assert output.count(kept) == 1
    assert "&lt;Tea &amp; Co&gt;" in output


@pytest.mark.parametrize("between", ["", " ", " | ", "&nbsp;&middot; "])
def test_each_link_of_a_menu_is_translated_alone(babbler, between):
    def menu(words):
        return f"<nav>{between.join(f'<a href=x><b>{word}</b></a>' for word in words)}</nav>"

    words = ["kal", "subah", "chai"]
    alone = [babbler.html(word) for word in words]
    assert babbler.html(menu(words)) == menu(alone)


def test_links_in_a_sentence_are_no_menu(babbler):
    html = "<a href=x>kal</a>, <a href=y>subah</a> chai"
    assert len(babbler.translate(html, format=TextFormat.HTML).sentences) == 1


def test_a_tag_stays_on_a_term_whose_target_opens_with_a_sign(babbler):
    assert "<b>.NET</b>" in babbler.html("kal <b>chai</b> subah", glossary=[("chai", ".NET")])


def test_offsets_index_the_markup_and_tags_are_no_tokens(babbler):
    html = "<p><b>k&#97;l</b> &quot;<code>a b</code>&nbsp;chai</p>"
    (sentence,) = babbler.translate(html, format=TextFormat.HTML).sentences
    assert html[slice(*sentence.source_span)] == html[3:-4]
    assert sentence.source_tokens.texts == ["k&#97;l", "&quot;", "a b", "chai", "</s>"]


def _element(tag, children):
    return f"<{tag}>{''.join(children)}</{tag.split()[0]}>"


_LEAVES = [
    "<img src=a>",
    "<br>",
    "<!-- a -->",
    "&nbsp;",
    "&#2325;",
    "&fjlig;",
    " kal ",
    ". ",
    "25",
    "चाय",
    "😀",
    " ",
]
_TAGS = st.sampled_from(["b", "i", "a href='x'", "span", "div", "code", "u translate=no"])
_NODES = st.recursive(
    st.sampled_from(_LEAVES) | st.text(max_size=3).map(escape),
    lambda nodes: st.builds(_element, _TAGS, st.lists(nodes, max_size=4)),
    max_leaves=12,
)


@given(st.lists(_NODES, max_size=6), st.sampled_from(OffsetUnit), st.sampled_from(AttentionLevel))
@settings(max_examples=200)
def test_each_tag_comes_out_once_and_nested_as_before(babbler, nodes, unit, level):
    html = "".join(nodes)
    before, after = Parsed(html), Parsed(babbler.html(html, offset_unit=unit, attention=level))
    assert (after.elements, after.blocks) == (before.elements, before.blocks)


_SOUP = "<b> </b> <i> </i> <div> </div> <code> </code> <br> <!-- --> <script> </script> < > & kal ."


@given(st.lists(st.sampled_from([*_SOUP.split(), " "])).map("".join))
def test_tag_soup_comes_out_well_formed(babbler, html):
    Parsed(babbler.html(html))  # which asserts it
