"""The soak's audit can pass, and it can fail."""

import pytest

from checks.soak.run import soaking
from checks.soak.sentences import everyday
from dhyan_client import Client
from dhyan_model.bundle import SHIPPED


@pytest.fixture
def soak():
    with soaking(SHIPPED, everyday()) as soak:
        yield soak


def test_the_only_fault_is_a_call_that_the_callers_did_not_make(soak):
    soak.load(seconds=2)
    with Client(soak.server.address) as stranger:
        stranger.models()
    assert soak.audit() == ["ListModels OK: the server says 1, and the callers 0"]


def test_a_crash_is_a_fault(soak):
    soak.server.process.kill()
    soak.server.process.wait()
    assert soak.audit() == ["the server crashed with status -9"]
