import msgspec
import pytest

from dhyan_model.bundle import Bundle, write_bundle
from tests.server.api import wire
from tests.server.api.faults import Faults
from tests.servers import Server


@pytest.fixture(scope="session")
def write_variant(tiny_bundle):
    """Writes the tiny bundle again with a changed description, and gives its version."""
    bundle = Bundle.open(tiny_bundle)
    files = {name: bundle.read(name) for name in bundle.sha256}

    def write(path, **changes):
        description = msgspec.structs.replace(bundle.description, **changes)
        write_bundle(path, description, bundle.codec, files)
        return Bundle.open(path).version

    return write


@pytest.fixture(scope="session")
def faults(tmp_path_factory):
    return Faults(tmp_path_factory.mktemp("faults"))


@pytest.fixture(scope="session")
def server(tiny_bundle, write_variant, faults, tmp_path_factory):
    """Serves `toy`, and `terse`, which stops after two tokens."""
    terse = tmp_path_factory.mktemp("terse") / "bundle"
    write_variant(terse, name="terse", max_target_tokens=2)
    flags = ["--model", tiny_bundle, "--model", terse, "--max-reply-bytes", 200_000]
    with Server(*flags, **faults.launch) as server:
        yield server


@pytest.fixture(scope="session")
def stub(server):
    return wire.connect(server.address)
