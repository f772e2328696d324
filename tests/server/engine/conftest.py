import pytest

from dhyan_model.bundle import Bundle
from dhyan_server.engine import Engine, EngineSettings
from tests import random_model


@pytest.fixture(scope="session")
def toy_model(tiny_bundle):
    return Bundle.open(tiny_bundle)


@pytest.fixture(scope="session")
def untrained_model(tmp_path_factory):
    return random_model.write_bundle(tmp_path_factory.mktemp("untrained"))


@pytest.fixture
def start():
    """Starts engines, by default with one thread and no cache, and closes them afterwards."""
    engines = []

    def start(bundle, observer=None, **settings):
        settings = EngineSettings(**{"threads": 1, "cache_bytes": 0} | settings)
        engines.append(Engine(bundle, settings, observer))
        return engines[-1]

    yield start
    for engine in engines:
        engine.close()
