"""A result depends on its job alone."""

import time

import numpy as np
import pytest
from msgspec.structs import replace

from dhyan_server.engine import engine as engine_module
from dhyan_server.engine.bound import BoundRuntime
from tests import random_model
from tests.random_model import SMALL, random_jobs


def assert_identical(results, expected):
    for result, wanted in zip(results, expected, strict=True):
        for found, hypothesis in zip(result, wanted, strict=True):
            assert (found.ids, found.log_probs) == (hypothesis.ids, hypothesis.log_probs)
            assert np.array_equal(found.attention, hypothesis.attention)


def assert_alone_equals_together(engine, jobs):
    alone = [engine.submit([job]).wait()[0] for job in jobs]
    assert_identical(engine.submit(jobs).wait(), alone)
    tickets = []
    for job in jobs:  # these join batches that are already running
        tickets.append(engine.submit([job]))
        time.sleep(0.0002)
    assert_identical([ticket.wait()[0] for ticket in tickets], alone)


def test_int8_is_bit_for_bit_the_same_in_any_batch(start, toy_model):
    jobs = list(random_jobs(300, toy_model.description.shape))
    assert_alone_equals_together(start(toy_model, threads=2), jobs)


@pytest.mark.parametrize(
    "change",
    [
        {"scoring": "dot"},
        {"embedding": 21, "encoder": 13, "decoder": 37, "attention": 11},
        {"embedding": 256, "encoder": 192, "decoder": 384, "attention": 128},
    ],
)
def test_that_holds_for_other_shapes(start, tmp_path, change):
    bundle = random_model.write_bundle(tmp_path, replace(SMALL, **change))
    assert_alone_equals_together(start(bundle), list(random_jobs(40, SMALL)))


def test_io_binding_gives_the_same_results(start, untrained_model, monkeypatch):
    jobs = list(random_jobs(120, SMALL))
    expected = start(untrained_model).submit(jobs).wait()
    monkeypatch.setattr(engine_module, "Runtime", BoundRuntime)
    assert_identical(start(untrained_model).submit(jobs).wait(), expected)
