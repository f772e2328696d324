"""The alerts under promtool, and the dashboard under a real Prometheus."""

import json
import math
import re
import time
import urllib.parse
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from random import Random

import numpy as np
import pytest
import yaml

from checks.programs import daemon, free_port, run
from checks.soak.callers import connect
from checks.soak.sentences import everyday
from dhyan.v1 import translation_pb2 as pb
from tests.k8s.manifests import K8S, read
from tests.servers import Server, eventually

pytestmark = pytest.mark.needs("prometheus", "promtool")

FOLDER = K8S / "components/monitoring"
QUERIES = {
    (panel["title"], target["legendFormat"]): target["expr"]
    for panel in read(FOLDER / "dashboard.json")["panels"]
    for target in panel["targets"]
}
LOAD_SECONDS = 20


class Prometheus:
    def __init__(self, address):
        self._address = address
        self.since = time.time()

    def get(self, path, **parameters):
        url = f"http://{self._address}/api/v1/{path}?{urllib.parse.urlencode(parameters)}"
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as reply:
            return json.load(reply)["data"]

    def values(self, query):
        """Fills in Grafana's variables: every job, namespace and model, for the whole load."""
        query = query.replace("$__rate_interval", f"{math.floor(time.time() - self.since)}s")
        query = re.sub(r"\$(job|namespace|model)\b", ".*", query)
        return [float(series["value"][1]) for series in self.get("query", query=query)["result"]]

    def await_calls(self, count):
        def scraped():
            with suppress(OSError):  # it is still starting
                return self.values("sum(dhyan_request_duration_seconds_count)") == [count]

        eventually(scraped, seconds=60)


def timed_calls(translate, seed):
    """Of 1 to 32 texts, so that the slowest are slow from work and not from the client's noise."""
    random, texts = Random(seed), [source for source, _ in everyday()]
    seconds, end = [], time.monotonic() + LOAD_SECONDS
    while time.monotonic() < end:
        request = pb.TranslateRequest(texts=random.choices(texts, k=2 ** random.randrange(6)))
        start = time.perf_counter()
        translate(request.SerializeToString(), timeout=60)
        seconds.append(time.perf_counter() - start)
    return seconds


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    """A Prometheus that has watched a server under load, and the latencies that callers saw."""
    folder, address = tmp_path_factory.mktemp("prometheus"), f"127.0.0.1:{free_port()}"
    with Server() as server, connect(server.address) as channel:
        job = {"job_name": "any", "static_configs": [{"targets": [server.ready["metrics"]]}]}
        config = {
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(FOLDER / "alerts.yaml")],
            "scrape_configs": [job],
        }
        (folder / "prometheus.yml").write_text(yaml.dump(config))
        with daemon(
            "prometheus",
            f"--config.file={folder}/prometheus.yml",
            f"--storage.tsdb.path={folder}/data",
            f"--web.listen-address={address}",
        ):
            prometheus = Prometheus(address)
            translate = channel.unary_unary("/dhyan.v1.TranslationService/Translate")
            translate(b"")  # so that the series exist before the load
            prometheus.await_calls(1)
            with ThreadPoolExecutor() as pool:
                seconds = np.concatenate(list(pool.map(timed_calls, [translate] * 4, range(4))))
            prometheus.await_calls(1 + len(seconds))
            yield prometheus, seconds


def test_the_alerts_pass_their_tests():
    assert "SUCCESS" in run("promtool", "test", "rules", "checks/alerts_test.yaml")


@pytest.mark.parametrize("name", QUERIES, ids=": ".join)
def test_a_query_returns_data(loaded, name):
    prometheus, _ = loaded
    values = prometheus.values(QUERIES[name])
    assert values
    assert all(map(math.isfinite, values))


def test_the_p99_agrees_with_the_clients(loaded):
    prometheus, seconds = loaded
    [shown] = prometheus.values(QUERIES["Translate latency", "p99"])
    seen = np.quantile(seconds, 0.99)
    print(
        f"p99 of {len(seconds)} calls: {shown:.4f} s on the dashboard, {seen:.4f} s in the client"
    )
    # A bucket ends at most 5/3 times as high as it begins, and a quantile may lie anywhere in it.
    assert 3 / 5 < shown / seen < 5 / 3


def test_the_rules_run_and_no_alert_fires(loaded):
    prometheus, _ = loaded
    [group] = prometheus.get("rules")["groups"]
    assert {rule["health"] for rule in group["rules"]} == {"ok"}
    assert {rule["name"] for rule in group["rules"] if rule["state"] == "firing"} == set()
