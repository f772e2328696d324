import grpc
import pytest

from tests import toy
from tests.server.api import wire
from tests.server.api.wire import failure, request, stream_request
from tests.servers import Server, eventually

# The connection's buffers then stay small, so a reader who stops is felt at once.
NARROW = [("grpc.http2.bdp_probe", 0)]
DOCUMENT = "\n".join(toy.sentences(600, seed=7))


def joined(messages):
    return "".join(m.gap + "".join(h.text for h in m.sentence.hypotheses[:1]) for m in messages)


def test_a_stream_says_what_translate_says(stub):
    texts = ["lal ghar.  nila pani.\n", "", " 25 "]
    reply = stub.Translate(request(*texts))
    messages = list(stub.StreamTranslation(stream_request(*texts)))

    assert [m.text_index for m in messages] == sorted(m.text_index for m in messages)
    assert {(m.model, m.model_version) for m in messages} == {("toy", reply.model_version)}
    for index, translation in enumerate(reply.translations):
        own = [message for message in messages if message.text_index == index]
        assert joined(own) == translation.text
        assert [m.sentence for m in own if m.HasField("sentence")] == list(translation.sentences)
        assert [m.end_of_text for m in own] == [False] * (len(own) - 1) + [True]


def test_a_stock_client_reads_more_than_its_limit(stub):
    document = "\n".join([" ".join(toy.WORDS)] * 700)
    stream = stub.StreamTranslation(stream_request(document, beam_size=16, num_hypotheses=16))
    assert sum(message.ByteSize() for message in stream) > 4 * 2**20


def test_a_bad_stream_fails_before_its_first_message(stub):
    stream = stub.StreamTranslation(stream_request("lal", beam_size=-1))
    assert failure(next, stream).code() == grpc.StatusCode.INVALID_ARGUMENT


def test_stalled_readers_hold_no_budget_and_lose_nothing(server, stub):
    slow = wire.connect(server.address, options=NARROW)
    streams = [slow.StreamTranslation(stream_request(DOCUMENT, beam_size=1)) for _ in range(3)]
    eventually(lambda: server.metric("dhyan_stalled_streams") == 3)
    assert server.metric("dhyan_admitted_tokens") == 0
    assert stub.Translate(request("lal ghar")).translations[0].sentences

    streams.pop().cancel()
    eventually(lambda: server.metric("dhyan_stalled_streams") == 2)
    assert [joined(stream).count("\n") for stream in streams] == [599, 599]
    eventually(lambda: server.metric("dhyan_stalled_streams") == 0)
    eventually(lambda: server.metric("dhyan_admitted_tokens") == 0)


def test_a_reader_who_never_returns_is_cut_off(tiny_bundle):
    with Server("--model", tiny_bundle, "--reader-timeout", 0.3) as server:
        slow = wire.connect(server.address, options=NARROW)
        stream = slow.StreamTranslation(stream_request(DOCUMENT, beam_size=1))
        eventually(lambda: wire.logged(server, event="call", code="CANCELLED"))
        with pytest.raises(grpc.RpcError):
            list(stream)
