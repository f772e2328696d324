import re
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from dhyan_client import Heatmap, Token
from dhyan_client.heatmap import Grid, palette

SVG = "{http://www.w3.org/2000/svg}"
HINDI = ["कल", "सुबह", "ज़िम्मेदारियाँ", "😆", "क्षत्रिय"]
LATIN = ["Kal", "subah", "chai", "piyo", "ab"]
ENGLISH = ["one", "two", "three", "four", "five"]


def heatmap(source, target):
    """Row i looks only at column -1 - i."""
    weights = np.eye(len(target), len(source), dtype=np.float32)[:, ::-1]
    source, target = ([Token(text, 0, 0, 0) for text in side] for side in (source, target))
    return Heatmap((Grid.of(source, target, weights),))


@pytest.mark.parametrize("target", [ENGLISH, HINDI])
def test_columns_line_up_however_wide_a_terminal_thinks_devanagari_is(target):
    lines = heatmap(HINDI, target).text().splitlines()
    stairs, rows = lines[:5], lines[5:]
    for label, step, row in zip(HINDI, stairs, reversed(rows), strict=True):
        assert step.endswith(f"┌ {label}")
        assert row[step.index("┌")] == "█"
        assert re.fullmatch(r"[ a-z·█]+", row[: row.rindex("█")])
        assert row.endswith(f"{label} 100%")


def test_short_latin_labels_stand_over_their_columns():
    header, *rows = heatmap(LATIN, ENGLISH).text().splitlines()
    for label, row in zip(LATIN, reversed(rows), strict=True):
        assert row[header.rindex(label) :].startswith("█" * len(label))


@pytest.mark.parametrize("width", [50, 80, 200])
@pytest.mark.parametrize("colour", [False, True])
def test_a_long_sentence_fits_the_width_and_loses_no_word(width, colour):
    source, target = [f"शब्द{n}" for n in range(90)], [f"word{n}" for n in range(90)]
    text = heatmap(source, target).text(width, colour=colour)
    assert ("\x1b" in text) == colour
    lines = re.sub(r"\x1b\[[\d;]*m", "", text).splitlines()
    assert max(map(cell_len, lines)) <= width
    assert [line.split()[-1] for line in lines if "┌" in line] == source
    assert sorted(line.split()[0] for line in lines if "%" in line) == sorted(target)


def test_the_svg_puts_each_weight_at_its_row_and_column():
    root = ElementTree.fromstring(heatmap(LATIN, ENGLISH).svg())
    labels = {text.text: text for text in root.iter(f"{SVG}text")}
    cells = [group for group in root.iter(f"{SVG}g") if group.find(f"{SVG}title") is not None]
    rows = []
    for cell, target, source in zip(cells, ENGLISH, reversed(LATIN), strict=True):
        assert cell.findtext(f"{SVG}title") == f"{target} ← {source}: 1.000"
        x, y = map(float, re.findall(r"[\d.]+", cell.get("transform")))
        assert x < float(labels[source].get("x")) < x + float(cell.find(f"{SVG}rect").get("width"))
        rows.append(y - float(labels[target].get("y")))
    assert len(set(rows)) == 1


def test_markup_in_a_label_stays_text():
    root = ElementTree.fromstring(heatmap(["<script>&", "]]>"], ['"/><a>']).svg())
    assert {"<script>&", "]]>", '"/><a>'} <= {text.text for text in root.iter(f"{SVG}text")}


labels = st.lists(st.text(st.characters(), max_size=30) | st.just("\x1b[2J\n"), max_size=12)


@settings(max_examples=40)
@given(labels, labels)
def test_any_label_gives_a_well_formed_svg_and_no_escape_code(source, target):
    picture = heatmap([*source, "</s>"], target)
    tags = {
        element.tag.removeprefix(SVG) for element in ElementTree.fromstring(picture.svg()).iter()
    }
    assert tags <= {"svg", "title", "g", "rect", "path", "text"}
    assert not re.search("[\0-\t\v-\x1f\x7f-\x9f]", picture.text())


def test_more_attention_is_always_brighter():
    luma = [np.dot(palette.fill(weight), [0.3, 0.59, 0.11]) for weight in np.linspace(0, 1, 21)]
    assert (np.diff(luma) > 0).all()
