"""Restoring protected spans, from outputs that a model might give on a bad day."""

import numpy as np
import pytest

from dhyan_model.text import END, PLACEHOLDER_IDS, SPACE
from dhyan_server.engine import Finish, Hypothesis
from dhyan_server.pipeline.draft import BLANK
from dhyan_server.pipeline.segments import Segmenter
from dhyan_server.pipeline.writer import Writer


@pytest.fixture
def write(babbler):
    def write(text, script, continues=False):
        """Each entry of the script is a piece, with _ for a space, and the column it looks at."""
        segment, source = Segmenter(babbler.bundle, None).forced(text, "text")
        entries = [entry.replace("_", SPACE).split("@") for entry in script.split()]
        ids = [babbler.bundle.codec.target.pieces.index(piece) for piece, _ in entries] + [END]
        attention = np.eye(len(source.ids), dtype=np.float32)[[int(c) for _, c in entries] + [-1]]
        output = Hypothesis(tuple(ids), (0.0,) * len(ids), attention, 0.0, Finish.END)
        segment = segment._replace(continues=continues)
        draft = Writer(babbler.bundle).write(segment, source, output, BLANK)
        return draft.text, [draft.text[a:b] for a, b in zip(*draft[1:3], strict=True)][:-1]

    return write


def test_a_lost_span_goes_where_attention_says_and_gets_no_token(write):
    assert write("kal 25 chai.", "_Drink@0 _tea@1 .@3") == ("Drink 25 tea.", ["Drink", "tea", "."])
    assert write("kal 25 chai.", "_Drink@0 _tea@2 .@1")[0] == "Drink tea 25."


def test_a_lost_emoji_stays_at_its_edge(write):
    assert write("😀 chai. 🎉", "_Drink@3 _tea@0 .@2")[0] == "😀 Drink tea. 🎉"


def test_a_doubled_or_invented_placeholder_writes_nothing_and_keeps_its_row(write):
    script = "_<number0>@0 _Drink@0 _<number0>@1 _<text3>@0 .@2"
    assert write("chai 25.", script) == ("Drink 25.", ["", "Drink", "25", "", "."])


def test_spans_that_share_a_slot_are_told_apart_by_attention(write):
    script = " ".join(f"_<number{(column - 1) % 8}>@{column}" for column in range(10, 0, -1))
    assert write("chai 11 12 13 14 15 16 17 18 19 20", script)[0] == "20 19 18 17 16 15 14 13 12 11"
    assert len(PLACEHOLDER_IDS) == 2 * 8 * 4  # so the ninth number shares the first one's slot


@pytest.mark.parametrize(
    ("text", "script", "expected"),
    [
        ("chai 25 30", "_<number0>@1 <number1>@2", "25 30"),
        ("chai 25, 30", "_<number0>@1 .@2 <number1>@3", "25. 30"),
        ("chai www.a.org", "_tea@0 <text0>@1 th@0", "tea www.a.org th"),
        ("chai 2+3", "_<number0>@1 _<text0>@2 _<number1>@3", "2+3"),
        ("chai 21", "_<number0>@1 th@0", "21st"),
        ("chai 112", "_<number0>@1 th@0", "112th"),
    ],
)
def test_a_span_does_not_run_into_its_neighbours(write, text, script, expected):
    assert write(text, script)[0] == expected


def test_a_grapheme_that_pieces_share_goes_to_the_first(write):
    assert write("chai", "_क@0 ्@0 ष@0 ि@0") == ("क्षि", ["क्षि", "", "", ""])


def test_a_later_piece_of_a_sentence_has_no_capital_unless_it_may_be_a_name(write):
    assert write("chai", "_And@0 _tea@0", continues=True)[0] == "and tea"
    assert write("chai", "_R@0 a@0", continues=True)[0] == "Ra"
