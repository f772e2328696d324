import time
from types import SimpleNamespace

import grpc
import pytest

from dhyan.v1 import translation_pb2 as pb
from dhyan_server.admission import MAX_CALLS, MAX_PARKED, MAX_THREADS, Admission, OverloadedError
from tests.server.api import wire
from tests.server.api.wire import request
from tests.servers import eventually


def fill(admission, tokens):
    permits = []
    with pytest.raises(OverloadedError):  # noqa: PT012
        for _ in range(1000):
            permits.append(admission.admit(tokens, lambda: None))
    return permits


@pytest.mark.parametrize("capacity", [2, 7, 1000, 100_000])
def test_an_idle_server_admits_any_call(capacity):
    admission = Admission(capacity, reader_timeout=60)
    for permit in fill(admission, 10**9):
        admission.release(permit)
    assert fill(admission, 10**9)


def test_large_calls_leave_room_for_small_ones():
    admission = Admission(100_000, reader_timeout=60)
    assert len(fill(admission, 10**6)) == 3
    assert len(fill(admission, 50)) > 50


def test_tiny_calls_cannot_take_every_thread():
    assert len(fill(Admission(100_000, reader_timeout=60), 0)) <= MAX_CALLS


def test_surplus_stalled_streams_are_ended_oldest_first():
    admission, ended = Admission(100_000, reader_timeout=60), []
    for number in range(MAX_PARKED + 2):
        permit = admission.admit(10**6, lambda number=number: ended.append(number))
        permit.sending_since = time.monotonic() - 1
        admission.sweep()
    assert set(ended) == {0, 1}


def test_refusals_are_paced_only_in_a_storm(monkeypatch):
    admission, sleeps = Admission(100_000, reader_timeout=60), []
    clock = SimpleNamespace(monotonic=lambda: 1000.0, sleep=sleeps.append)
    monkeypatch.setattr("dhyan_server.admission.time", clock)
    for _ in range(2000):
        admission.pace_refusal(most_seconds=1.5)
    assert sleeps[:399] == [0] * 399
    assert sleeps[499] == pytest.approx(1)
    assert max(sleeps) == 1.5
    assert sum(seconds > 1e-6 for seconds in sleeps) <= MAX_THREADS - MAX_CALLS - MAX_PARKED


def test_a_full_server_sheds_and_still_answers_probes(server, stub, faults):
    shed_before = server.metric("dhyan_shed_calls_total")
    with faults.on("hold"):
        calls = [stub.Translate.future(request("raat din dost nadi hara")) for _ in range(300)]
        eventually(lambda: sum(call.done() for call in calls) >= 300 - MAX_CALLS)
        assert wire.serving(server.address) == wire.HEALTH_NAMES
        assert stub.ListModels(pb.ListModelsRequest()).models
        assert 45_000 < server.metric("dhyan_admitted_tokens") <= 50_000

    shed = [call for call in calls if call.code() != grpc.StatusCode.OK]
    assert {call.code() for call in shed} == {grpc.StatusCode.RESOURCE_EXHAUSTED}
    assert len(shed) < 60
    assert all(int(dict(call.trailing_metadata())["grpc-retry-pushback-ms"]) > 0 for call in shed)
    assert server.metric("dhyan_shed_calls_total") == shed_before + len(shed)
