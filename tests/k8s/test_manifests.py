"""The real server, started as the manifests start it, so that the two cannot drift apart."""

import json
import re
import shutil
import signal
import sys
from pathlib import Path

import pytest
import yaml

from dhyan_client import Client, DhyanError, Tls
from dhyan_server.cli import command
from tests.certificates import Authority
from tests.k8s.manifests import K8S, VARIANTS, deployment, read
from tests.servers import DEFAULTS, Server, eventually

DOCKERFILE = (K8S.parent / "Dockerfile").read_text(encoding="utf-8")
LISTENERS = {
    "listen": "DHYAN_LISTEN",
    "health": "DHYAN_HEALTH_LISTEN",
    "metrics": "DHYAN_METRICS_LISTEN",
}


class Pod:
    """Does a kubelet's part. Only the places differ: loopback for ports, a folder for volumes."""

    def __init__(self, variant, volumes=None):
        self.template = deployment(variant)["spec"]["template"]
        self.spec = self.template["spec"]
        [self.container] = self.spec["containers"]
        self.env = {entry["name"]: entry["value"] for entry in self.container["env"]}
        self._volumes = volumes

    def start(self):
        [entrypoint] = json.loads(re.search(r"^ENTRYPOINT (.*)", DOCKERFILE, re.MULTILINE)[1])
        # An empty variable counts as unset, which puts the other tests' settings out of the way.
        env = dict.fromkeys(DEFAULTS, "")
        env |= {name: self._mounted(value) for name, value in self.env.items()}
        env |= dict.fromkeys(LISTENERS.values(), "127.0.0.1:0")
        arguments = map(self._mounted, self.container.get("args", []))
        self.server = Server(
            *arguments, env=env, command=[Path(sys.executable).parent / entrypoint]
        )
        return self.server

    def address(self, port):
        """Where the server listens that a cluster would find at this port number or name."""
        number = {p["name"]: p["containerPort"] for p in self.container["ports"]}.get(port, port)
        [listener] = [k for k, name in LISTENERS.items() if self.env[name] == f"0.0.0.0:{number}"]
        return self.server.ready[listener]

    def passes(self, kind):
        probe = self.container[f"{kind}Probe"]["grpc"]
        with Client(self.address(probe["port"])) as client:
            return client.health(probe["service"])

    def _mounted(self, value):
        volumes = {volume["name"]: volume for volume in self.spec.get("volumes", [])}
        for mount in self.container.get("volumeMounts", []):
            match volumes[mount["name"]]:
                case {"secret": {"secretName": name}} | {
                    "persistentVolumeClaim": {"claimName": name}
                }:
                    value = re.sub(f"^{mount['mountPath']}/", f"{self._volumes / name}/", value)
        return value


@pytest.fixture(scope="module")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("authority"))


@pytest.fixture(scope="module")
def volumes(tmp_path_factory, authority):
    """The Secrets that docs/operations.md has an operator create."""
    folder, server = tmp_path_factory.mktemp("volumes"), authority.issue("server")
    for name, content in {
        "dhyan-tls/tls.crt": server.cert.read_bytes(),
        "dhyan-tls/tls.key": server.key.read_bytes(),
        "dhyan-client-ca/ca.crt": authority.ca.read_bytes(),
        "dhyan-tokens/tokens": b"s3cret\n",
    }.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def service_ports():
    services = yaml.safe_load_all((K8S / "base/services.yaml").read_text(encoding="utf-8"))
    return [port["targetPort"] for service in services for port in service["spec"]["ports"]]


def started(pod):
    return all(pod.passes(kind) for kind in ("startup", "readiness", "liveness"))


def test_the_base_serves_and_then_turns_unready_but_stays_alive():
    pod = Pod("base")
    with pod.start() as server:
        assert started(pod)
        for port in service_ports():
            with Client(pod.address(port)) as client:
                assert "tea" in client.translate("Kal subah chai piyo").text

        server.process.send_signal(signal.SIGTERM)
        eventually(lambda: not pod.passes("readiness"))
        assert pod.passes("liveness")
        assert server.process.wait(pod.spec["terminationGracePeriodSeconds"]) == 0


def test_probes_and_scrapes_need_no_credentials_where_calls_do(volumes, authority):
    pod = Pod("production", volumes)
    cert, key = authority.issue("client")
    mutual = Tls(ca=authority.ca, cert=cert, key=key)
    with pod.start() as server:
        assert started(pod)
        scraped = pod.template["metadata"]["annotations"]["prometheus.io/port"]
        assert pod.address(scraped) == server.ready["metrics"]
        assert server.metric("dhyan_model_info") == 1

        with Client(pod.address("grpc"), tls=mutual, token="s3cret") as client:
            assert client.translate("42").text == "42"
        for tls, token in [(mutual, None), (Tls(ca=authority.ca), "s3cret")]:
            with Client(server.address, tls=tls, token=token) as client, pytest.raises(DhyanError):
                client.translate("42", timeout=0.3)


def test_a_mounted_model_is_served(tmp_path, tiny_bundle):
    shutil.copytree(tiny_bundle, tmp_path / "dhyan-models/current")
    pod = Pod("own-model", tmp_path)
    with pod.start(), Client(pod.address("grpc")) as client:
        assert started(pod)
        assert [model.name for model in client.models()] == ["toy"]


def test_the_gpu_variant_never_runs_on_the_cpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    with pytest.raises(RuntimeError, match=r"has no CUDA|no usable GPU"):
        Pod("gpu").start()


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variable_is_a_flag(variant):
    """The server would pass over a misspelt one in silence."""
    assert set(Pod(variant).env) <= {flag.envvar for flag in command.params}


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_grace_period_outlasts_a_drain(variant):
    pod = Pod(variant)
    drain = float(pod.env["DHYAN_DRAIN_DELAY"]) + float(pod.env["DHYAN_DRAIN_TIMEOUT"])
    sleep = pod.container["lifecycle"]["preStop"]["sleep"]["seconds"]
    assert sleep + drain < pod.spec["terminationGracePeriodSeconds"]


def test_the_image_and_the_manifests_agree():
    pod = Pod("base")
    for name in LISTENERS.values():
        assert f"{name}={pod.env[name]}" in DOCKERFILE
    assert "USER {runAsUser}:{runAsGroup}".format(**pod.spec["securityContext"]) in DOCKERFILE


def test_alerts_and_dashboard_name_only_metrics_that_exist(tiny_bundle):
    folder = K8S / "components/monitoring"
    rules = [rule for group in read(folder / "alerts.yaml")["groups"] for rule in group["rules"]]
    queries = [
        query for panel in read(folder / "dashboard.json")["panels"] for query in panel["targets"]
    ]
    named = set(
        re.findall(r"\b(?:dhyan|process)_\w+", " ".join(q["expr"] for q in rules + queries))
    )
    if sys.platform != "linux":
        named = {name for name in named if not name.startswith("process_")}
    with Server("--model", tiny_bundle) as server, Client(server.address) as client:
        client.translate("lal ghar")
        assert named <= set(re.findall(r"^\w+", server.scrape(), re.MULTILINE))
