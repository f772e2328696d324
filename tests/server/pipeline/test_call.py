import time
from collections import Counter

import pytest

from dhyan_server.engine import CancelledError
from dhyan_server.limits import Limits
from dhyan_server.pipeline import Observer, Options, Pipeline
from dhyan_server.pipeline.call import WINDOW_STEPS, WINDOWS_AHEAD
from tests import toy as language

DOCUMENT = "lal ghar nila pani. " * 2000


class Tally(Observer):
    def __init__(self):
        self.counts = Counter()

    def stage(self, name, seconds):
        self.counts[name] += 1

    def sentences(self, finishes, source_tokens, target_tokens):
        self.counts.update(finishes, source=source_tokens, target=target_tokens)


def test_results_keep_their_order_across_windows(toy):
    texts = [f"lal {number} ghar" for number in range(2, 3 * WINDOW_STEPS)]
    assert [each.text for each in toy.translate_all(texts)] == list(map(language.translate, texts))


def test_a_stream_prepares_only_a_little_ahead_and_leaves_nothing_behind(toy):
    tally = Tally()
    pipeline = Pipeline(toy.bundle, toy.engine, Limits(), 1, tally)
    parts = pipeline.translate([DOCUMENT], Options()).parts()
    assert not tally.counts
    assert next(parts).sentence.hypotheses[0].text == "water blue house red."
    assert tally.counts["prepare"] <= WINDOWS_AHEAD + 1
    parts.close()
    assert toy.engine.queued == 0


@pytest.mark.parametrize("read_first", [0, 1])
def test_a_cancelled_call_stops(toy, read_first):
    call = toy.pipeline.translate([DOCUMENT], Options())
    parts = call.parts()
    for _ in range(read_first):
        next(parts)
    call.cancel()
    with pytest.raises(CancelledError):
        list(parts)


def test_a_deadline_stops_a_call(toy):
    with pytest.raises(TimeoutError):
        list(toy.pipeline.translate([DOCUMENT], Options()).parts(deadline=time.monotonic()))
    assert toy.engine.queued == 0


def test_the_observer_hears_of_each_sentence_and_token(toy):
    tally = Tally()
    pipeline = Pipeline(toy.bundle, toy.engine, Limits(), 1, tally)
    list(pipeline.translate(["lal ghar. nila 25 pani", "", "25"], Options()).parts())
    expected = {"end": 2, "copied": 1, "source": 8, "target": 8, "prepare": 1, "finish": 1}
    assert tally.counts == expected


def test_the_cost_grows_with_text_and_beam(toy):
    short, long, wide = (
        toy.pipeline.translate([text], Options(beam_size=beam)).cost
        for text, beam in [("lal ghar", 1), (DOCUMENT, 1), (DOCUMENT, 4)]
    )
    assert 0 < short < 10 < 10_000 <= long == wide / 4
