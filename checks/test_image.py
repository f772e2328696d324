"""Builds the CPU target with buildah, and translates through it. Needs root, but no daemon."""

import json
import os
import shutil
import ssl

import pytest

from checks.programs import ROOT, run
from dhyan_client import Client
from tests.servers import Server

pytestmark = pytest.mark.timeout(1800)

# Kept between runs. A base from Debian's packages needs no image registry.
DEBIAN = ROOT / "build/debian"


def bootstrap():
    partial = DEBIAN.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    packages = "--include=python3,python3-venv,ca-certificates"
    run("debootstrap", "--variant=minbase", packages, "bookworm", partial)
    partial.rename(DEBIAN)


@pytest.fixture(scope="module")
def buildah(tmp_path_factory):
    """The command, with a store of its own that holds the built image, `dhyan`."""
    if os.geteuid():
        pytest.fail("debootstrap and buildah's chroot need root; -k 'not image' leaves them out")
    if not DEBIAN.exists():
        bootstrap()
    store = tmp_path_factory.mktemp("images")
    command = ["buildah", "--storage-driver=vfs", f"--root={store}/root", f"--runroot={store}/run"]
    base = run(*command, "from", "scratch").strip()
    run(*command, "add", base, DEBIAN, "/")
    # pip then trusts what this machine trusts, which behind a proxy it must.
    run(*command, "add", base, ssl.get_default_verify_paths().cafile, "/etc/ssl/host.pem")
    variables = ["--env=PIP_CERT=/etc/ssl/host.pem", "--env=PATH=/usr/bin:/bin"]
    run(*command, "config", *variables, base)
    run(*command, "commit", "--rm", base, "base")
    options = ["--isolation=chroot", "--pull-never", "--format=docker", "--tag=dhyan"]
    run(*command, "build", *options, "--build-arg=BASE_IMAGE=localhost/base", ".")
    yield command
    shutil.rmtree(store)


@pytest.fixture(scope="module")
def container(buildah):
    return run(*buildah, "from", "--pull-never", "dhyan").strip()


@pytest.fixture(scope="module")
def inside(buildah, container, tmp_path_factory):
    """Runs a command as the image's user, with the folders that anyone may write to taken away."""
    empty = tmp_path_factory.mktemp("empty")
    empty.chmod(0o755)
    volumes = [f"--volume={empty}:{path}:ro" for path in ("/tmp", "/var/tmp", "/run/lock")]
    return [*buildah, "run", "--isolation=chroot", *volumes, container, "--"]


@pytest.fixture(scope="module")
def config(buildah):
    return json.loads(run(*buildah, "inspect", "--type=image", "dhyan"))["Docker"]["config"]


@pytest.mark.needs("hadolint")
def test_hadolint_finds_nothing():
    assert run("hadolint", "Dockerfile") == ""


@pytest.mark.needs("buildah", "debootstrap")
class TestImage:
    def test_its_user_is_not_root_and_can_write_nowhere(self, inside):
        assert run(*inside, "id", "-u").strip() == "65532"
        closed = ["-type", "d", "!", "-readable", "-prune", "-o"]
        assert (
            run(*inside, "find", "/", "-xdev", *closed, "-type", "d,f", "-writable", "-print") == ""
        )

    def test_it_has_no_torch(self, inside):
        packages = {p["name"] for p in json.loads(run(*inside, "pip", "list", "--format=json"))}
        assert {"dhyan", "onnxruntime"} <= packages
        assert not packages & {"torch", "onnx"}

    def test_it_translates_and_its_health_check_passes(self, inside, config):
        # A chroot shares this machine's network, so the server is kept to free loopback ports.
        flags = [f"--{name}=127.0.0.1:0" for name in ("listen", "health-listen", "metrics-listen")]
        with Server(
            *flags, "--exit-with-stdin", command=[*inside, *config["Entrypoint"]]
        ) as server:
            with Client(server.address) as client:
                assert "tea" in client.translate("Kal subah chai piyo").text
            _, *check = config["Healthcheck"]["Test"]
            assert run(*inside, *check, f"--server={server.ready['health']}") == "SERVING\n"
            server.process.stdin.close()
            assert server.process.wait(30) == 0
