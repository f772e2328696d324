"""Every variant, applied to a real API server. There is no kubelet, so no pod starts."""

import re
import secrets
import shutil
import subprocess

import pytest
import yaml

from checks.programs import ROOT, daemon, free_port, run
from tests.certificates import Authority
from tests.k8s.manifests import K8S, VARIANTS, deployment
from tests.servers import eventually

pytestmark = pytest.mark.needs("etcd", "kube-apiserver", "kubectl")

APPLY = ["apply", "--validate=strict", "--warnings-as-errors", "--filename=-"]


@pytest.fixture(scope="module")
def kubectl(tmp_path_factory):
    """The command for a private cluster, whose default namespace allows only restricted pods."""
    folder = tmp_path_factory.mktemp("cluster")
    authority, token = Authority(folder), secrets.token_hex()
    cert, key = authority.issue("api")
    (folder / "tokens.csv").write_text(f"{token},admin,admin,system:masters\n")
    (folder / "kubeconfig").touch()  # so that the user's own clusters are out of reach
    port = free_port()
    store, peers = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
    command = [
        "kubectl",
        f"--kubeconfig={folder}/kubeconfig",
        f"--cache-dir={folder}/cache",
        f"--server=https://127.0.0.1:{port}",
        f"--certificate-authority={authority.ca}",
        f"--token={token}",
    ]
    etcd = daemon(
        "etcd",
        f"--data-dir={folder}/etcd",
        f"--listen-client-urls={store}",
        f"--advertise-client-urls={store}",
        f"--listen-peer-urls={peers}",
        f"--initial-advertise-peer-urls={peers}",
        f"--initial-cluster=default={peers}",
    )
    api_server = daemon(
        "kube-apiserver",
        f"--etcd-servers={store}",
        "--bind-address=127.0.0.1",
        "--advertise-address=127.0.0.1",
        f"--secure-port={port}",
        "--endpoint-reconciler-type=none",
        "--service-cluster-ip-range=10.0.0.0/24",
        f"--tls-cert-file={cert}",
        f"--tls-private-key-file={key}",
        f"--token-auth-file={folder}/tokens.csv",
        "--service-account-issuer=https://kubernetes.default.svc",
        f"--service-account-key-file={key}",
        f"--service-account-signing-key-file={key}",
    )
    labels = [f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn")]
    with etcd, api_server:
        label = [*command, "label", "namespace", "default", *labels]
        eventually(lambda: subprocess.run(label, capture_output=True).returncode == 0, seconds=120)
        run(*command, "create", "serviceaccount", "default")
        yield command


def rendered(variant):
    return run("kubectl", "kustomize", VARIANTS[variant])


def pod_template(variant):
    [found] = [r for r in yaml.safe_load_all(rendered(variant)) if r["kind"] == "Deployment"]
    return found["spec"]["template"]


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_variant_and_its_pod_are_accepted_without_a_warning(kubectl, variant):
    template = pod_template(variant)
    template["metadata"]["name"] = "dhyan"
    pod = yaml.dump({"apiVersion": "v1", "kind": "Pod", **template})
    accepted = run(*kubectl, *APPLY, "--dry-run=server", stdin=f"{rendered(variant)}---\n{pod}")
    assert "deployment.apps/dhyan created" in accepted
    assert "pod/dhyan created" in accepted


def test_the_kustomization_of_the_docs_deploys(kubectl, tmp_path):
    page = (ROOT / "docs/operations.md").read_text(encoding="utf-8")
    [example] = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    shutil.copytree(K8S, tmp_path / "k8s")
    (tmp_path / "deploy").mkdir()
    (tmp_path / "deploy/kustomization.yaml").write_text(example)
    run(*kubectl, "create", "namespace", "dhyan")
    run(*kubectl, "apply", "--kustomize", tmp_path / "deploy")
    stored = run(*kubectl, "--namespace=dhyan", "get", "deployment/dhyan", "--output=wide")
    assert "registry.example.com/dhyan:" in stored


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("allowPrivilegeEscalation: false", "allowPrivilegeEscalation: true", "PodSecurity"),
        ("minReadySeconds", "minimumReadySeconds", "unknown field"),
    ],
)
def test_the_api_server_would_notice(kubectl, right, wrong, complaint):
    with pytest.raises(AssertionError, match=complaint):
        run(*kubectl, *APPLY, "--dry-run=server", stdin=rendered("base").replace(right, wrong))


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_ordinary_tests_start_the_pod_that_kustomize_makes(variant):
    assert deployment(variant)["spec"]["template"] == pod_template(variant)


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_selector_finds_the_pods(variant):
    labels = pod_template(variant)["metadata"]["labels"]
    for resource in yaml.safe_load_all(rendered(variant)):
        spec = resource.get("spec", {})
        if selector := spec.get("selector") or spec.get("podSelector"):
            assert selector.get("matchLabels", selector).items() <= labels.items()
