import os

import pytest
from hypothesis import settings

from tests import toy

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def tiny_checkpoint(tmp_path_factory):
    """A model that was really trained, on the language of tests/toy.py."""
    import torch

    from dhyan_model.training import Recipe, train

    torch.set_num_threads(1)
    folder = tmp_path_factory.mktemp("toy")
    return train(Recipe.read(toy.write_recipe(folder)), folder / "run")


@pytest.fixture(scope="session")
def tiny_bundle(tiny_checkpoint, tmp_path_factory):
    from dhyan_model.export import export

    bundle = tmp_path_factory.mktemp("bundles") / "toy"
    export(tiny_checkpoint, bundle)
    return bundle
