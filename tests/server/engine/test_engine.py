"""Scheduling, cancelling, the cache and failures. These count steps, and time nothing."""

import math
import threading
import time

import pytest

from dhyan_model.text import END
from dhyan_server.engine import CancelledError, EngineError, Job, Observer
from dhyan_server.engine.room import CPU_ROOM
from tests.servers import eventually


def lasting(steps, word=END + 1):
    return Job((word, END), prefix=(*[END + 1] * (steps - 1), END), forced=True)


class Recorder(Observer):
    """Can hold the engine just before one of its steps."""

    def __init__(self, hold_at=None):
        self.sizes, self.stages, self.hits, self.misses = [], [], 0, 0
        self.hold_at, self.held, self.resume = hold_at, threading.Event(), threading.Event()

    def batch(self, sentences):
        self.sizes.append(sentences)
        if len(self.sizes) == self.hold_at:
            self.held.set()
            self.resume.wait()

    def stage(self, name, seconds):
        self.stages.append(name)

    def cache(self, hits, misses):
        self.hits += hits
        self.misses += misses


def test_a_sentence_joins_at_the_next_step_and_leaves_when_it_ends(start, untrained_model):
    seen = Recorder(hold_at=2)
    engine = start(untrained_model, seen)
    first = engine.submit([lasting(7)])
    seen.held.wait()
    second = engine.submit([lasting(3)])
    assert engine.queued == 1
    seen.resume.set()
    assert [len(ticket.wait()[0][0].ids) for ticket in (first, second)] == [7, 3]
    assert seen.sizes == [1, 1, 2, 2, 2, 1, 1]
    engine.close()
    assert sorted(seen.stages) == ["decode"] * 2 + ["encode"] * 2 + ["queue"] * 2


@pytest.mark.parametrize("sentences", [1, 40])
def test_a_document_does_not_starve_a_later_call(start, untrained_model, sentences):
    seen = Recorder(hold_at=2)
    engine = start(untrained_model, seen)
    engine.submit([lasting(20)] * 5000)
    seen.held.wait()
    call = engine.submit([lasting(5)] * sentences)
    seen.resume.set()
    assert len(call.wait()) == sentences
    assert engine.queued > 2500
    assert max(seen.sizes) == CPU_ROOM.sentences


def test_short_calls_do_not_starve_a_document(start, untrained_model):
    engine = start(untrained_model)
    calls = [engine.submit([lasting(100)]) for _ in range(2000)]
    assert len(engine.submit([lasting(3)] * 100).wait()) == 100
    assert engine.queued > len(calls) / 2


def expire(ticket):
    with pytest.raises(TimeoutError):
        ticket.wait(deadline=time.monotonic())


def cancel(ticket):
    ticket.cancel()
    with pytest.raises(CancelledError):
        ticket.wait()


@pytest.mark.parametrize("give_up", [expire, cancel])
def test_abandoned_work_leaves_batch_and_queue(start, untrained_model, give_up):
    seen = Recorder(hold_at=1)
    engine = start(untrained_model, seen)
    ticket = engine.submit([lasting(100)] * 500)
    seen.held.wait()
    give_up(ticket)
    assert engine.queued == 0
    seen.resume.set()
    engine.submit([lasting(2)] * 40).wait()
    assert seen.sizes == [CPU_ROOM.sentences, 40, 40]


def test_every_thread_takes_a_share(start, untrained_model):
    both = threading.Barrier(2, timeout=20)

    class Meeting(Observer):
        def batch(self, sentences):
            both.wait()

    engine = start(untrained_model, Meeting(), threads=2)
    assert len(engine.submit([lasting(1)] * 2 * CPU_ROOM.sentences).wait()) == 96


def test_the_cache_spares_steps_and_tells_options_apart(start, untrained_model):
    seen = Recorder()
    engine = start(untrained_model, seen, cache_bytes=2**20)
    job = Job((END + 1, END))
    [first] = engine.submit([job]).wait()
    steps = len(seen.sizes)
    assert engine.submit([job]).wait()[0] is first
    assert len(seen.sizes) == steps
    other, again = engine.submit([job._replace(beam_size=2, num_hypotheses=2), job]).wait()
    assert (len(other), again is first, seen.hits, seen.misses) == (2, True, 2, 2)


def test_the_cache_forgets_the_least_recently_used(start, untrained_model):
    seen = Recorder()
    engine = start(untrained_model, seen, cache_bytes=5000)
    for word in range(END + 2, END + 22):
        engine.submit([lasting(2), lasting(2, word)]).wait()
    assert seen.hits == 19
    engine.submit([lasting(2, END + 2)]).wait()
    assert seen.hits == 19


@pytest.mark.parametrize(
    "job",
    [Job(()), Job((END,) * 129), Job((9999, END)), Job((END,), 0), Job((END,), prefix=(9999,))],
)
def test_a_job_that_does_not_fit_harms_nobody(start, untrained_model, job):
    engine = start(untrained_model)
    with pytest.raises(ValueError, match="does not fit"):
        engine.submit([job])
    assert engine.submit([]).wait() == []
    assert engine.submit([lasting(2)]).wait()


def test_a_dead_thread_fails_every_caller(start, untrained_model):
    class Faulty(Observer):
        def batch(self, sentences):
            raise MemoryError

    engine = start(untrained_model, Faulty())
    for _ in range(2):
        with pytest.raises(EngineError, match="died of MemoryError"):
            engine.submit([lasting(2)]).wait()
    assert engine.stalled_for() == math.inf


def test_a_hung_step_shows_and_its_callers_can_be_freed(start, untrained_model):
    seen = Recorder(hold_at=1)
    engine = start(untrained_model, seen)
    assert engine.stalled_for() == 0
    ticket = engine.submit([lasting(2)])
    eventually(lambda: engine.stalled_for() > 0.05)
    engine.abort("it hung")
    with pytest.raises(EngineError, match="it hung"):
        ticket.wait()
    seen.resume.set()


def test_closing_ends_the_threads(start, untrained_model):
    before = set(threading.enumerate())
    start(untrained_model, threads=3).close()
    assert set(threading.enumerate()) <= before
