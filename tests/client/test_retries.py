import asyncio
import time

import grpc
import pytest

import dhyan_client as dc
from tests.client.scripted import Scripted, failing, shed


def abort(code):
    return lambda context: context.abort(code, "the cause")


def blocking(address, text, **settings):
    with dc.Client(address, token="secret") as client:
        return client.translate(text, **settings)


def awaited(address, text, **settings):
    async def call():
        async with dc.AsyncClient(address, token="secret") as client:
            return await client.translate(text, **settings)

    return asyncio.run(call())


@pytest.fixture(params=[blocking, awaited])
def translate(request):
    return request.param


def test_the_largest_legal_request_is_retried(translate):
    with Scripted(failing(1, abort(grpc.StatusCode.UNAVAILABLE))) as server:
        assert translate(server.address, "क" * 200_000).text == "क" * 200_000
    assert len(server.requests) == 2


def test_a_reply_that_breaks_off_is_asked_for_again(translate):
    def break_off(context):
        context.send_initial_metadata([("reply", "has begun")])
        context.abort(grpc.StatusCode.UNAVAILABLE, "gone")

    with Scripted(failing(1, break_off)) as server:
        assert translate(server.address, "a").text == "A"


def test_a_retry_waits_as_long_as_the_server_asks(translate):
    with Scripted(failing(1, lambda context: shed(context, 300))) as server:
        assert translate(server.address, "a").text == "A"
    assert server.times[1] - server.times[0] > 0.25


def test_lasting_overload_is_an_error_with_the_hint(translate):
    with (
        Scripted(lambda request, context: shed(context, 7)) as server,
        pytest.raises(dc.OverloadedError, match="too busy") as caught,
    ):
        translate(server.address, "a")
    assert caught.value.retry_after == 0.007
    assert len(server.requests) == 5


@pytest.mark.parametrize(
    ("code", "kind"),
    [
        (grpc.StatusCode.INVALID_ARGUMENT, dc.InvalidRequestError),
        (grpc.StatusCode.NOT_FOUND, dc.ModelNotFoundError),
        (grpc.StatusCode.UNAUTHENTICATED, dc.UnauthenticatedError),
        (grpc.StatusCode.INTERNAL, dc.DhyanError),
    ],
)
def test_other_failures_are_typed_and_not_retried(translate, code, kind):
    with (
        Scripted(failing(1, abort(code))) as server,
        pytest.raises(kind, match="the cause") as caught,
    ):
        translate(server.address, "a")
    assert caught.value.code is code
    assert len(server.requests) == 1


def test_a_request_too_large_for_the_transport_is_not_mistaken_for_load(translate):
    with Scripted() as server, pytest.raises(dc.InvalidRequestError, match="too large"):
        translate(server.address, "a" * (5 << 20), timeout=20)


def test_a_deadline_ends_the_call(translate):
    with (
        Scripted(lambda request, context: time.sleep(0.5)) as server,
        pytest.raises(dc.DeadlineExceededError),
    ):
        translate(server.address, "a", timeout=0.05)


def test_the_token_and_request_id_travel_as_headers(translate):
    with Scripted() as server:
        translate(server.address, "a", request_id="order-7")
    assert server.headers[0]["authorization"] == "Bearer secret"
    assert server.headers[0]["x-request-id"] == "order-7"


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("\ud800", {}),
        ("a", {"options": dc.Options(beam_size=1 << 40)}),
        ("a", {"options": dc.Options(attention="some")}),
        ("a", {"request_id": "two\nlines"}),
    ],
)
def test_what_cannot_be_sent_is_an_invalid_request(text, settings):
    with Scripted() as server, pytest.raises(dc.InvalidRequestError):
        blocking(server.address, text, **settings)
    assert not server.requests
