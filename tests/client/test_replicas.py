"""Three real servers behind one channel."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

from dhyan_client import Client
from tests.servers import Server, eventually


def served(server):
    return server.metric("dhyan_request_duration_seconds_count", method="Translate", code="OK")


@pytest.fixture
def start(tiny_bundle):
    with ExitStack() as stack:
        yield lambda *flags: stack.enter_context(Server("--model", tiny_bundle, *flags))


@contextmanager
def load(client, callers=4):
    """Keeps calling, and raises the first failure at the end."""
    done = threading.Event()

    def call():
        while not done.wait(0.02):
            assert client.translate("lal ghar pani").text == "water house red"

    with ThreadPoolExecutor(callers) as pool:
        futures = [pool.submit(call) for _ in range(callers)]
        try:
            yield
        finally:
            done.set()
            for future in futures:
                future.result()


def test_load_spreads_and_no_call_fails_in_a_rolling_restart_or_a_kill(start):
    with ThreadPoolExecutor() as pool:
        replicas = list(pool.map(lambda _: start(), range(3)))
    addresses = [replica.address for replica in replicas]
    with Client([addresses[0].replace("127.0.0.1", "localhost"), *addresses[1:]]) as client:
        eventually(lambda: client.translate("lal") and all(map(served, replicas)))
        before = list(map(served, replicas))
        for _ in range(60):
            client.translate("lal")
        spread = [served(replica) - count for replica, count in zip(replicas, before, strict=True)]
        assert spread == pytest.approx([20, 20, 20], abs=2)

        with load(client):
            for index, address in enumerate(addresses):
                assert replicas[index].stop() == 0
                replicas[index] = start("--listen", address)
                eventually(lambda index=index: served(replicas[index]))
            replicas[0].process.kill()
            count = served(replicas[1])
            eventually(lambda: served(replicas[1]) > count + 20)


def test_a_dns_target_is_looked_up(toy_server):
    with Client("dns:///" + toy_server.address.replace("127.0.0.1", "localhost")) as client:
        assert client.health()
