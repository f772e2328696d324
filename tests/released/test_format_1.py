"""Files that the first release wrote, from tests/toy.py. They are never to be written again."""

import shutil
from pathlib import Path

import pytest

from dhyan_client import Client
from dhyan_model.errors import ModelError
from dhyan_model.export import export
from dhyan_model.training import Recipe, train
from tests import toy
from tests.servers import Server

FILES = Path(__file__).parent / "format-1"
SENTENCES = ["lal 25 ghar.", "chai pani dost"]


@pytest.mark.parametrize("precision", ["int8", "float32"])
def test_the_bundle_is_served_under_its_own_version(precision):
    with (
        Server("--model", FILES / "bundle", "--precision", precision) as server,
        Client(server.address) as client,
    ):
        assert [each.text for each in client.translate(SENTENCES)] == [
            *map(toy.translate, SENTENCES)
        ]
        assert server.metric("dhyan_model_info", version="a893474f74be") == 1


def test_the_run_resumes_and_exports(tmp_path, caplog):
    caplog.set_level("INFO")
    run = shutil.copytree(FILES / "run", tmp_path / "run")
    recipe = toy.write_recipe(tmp_path, epochs=6.2)
    recipe.write_text(recipe.read_text().replace("romanise", "fold_vowels = false\nromanise"))
    export(train(Recipe.read(recipe), run), tmp_path / "bundle")
    assert "resuming at step" in caplog.text
    assert float(caplog.text.rpartition("dev BLEU dev ")[2].split()[0]) > 90


def test_the_run_keeps_its_optimiser(tmp_path):
    run = shutil.copytree(FILES / "run", tmp_path / "run")
    recipe = toy.write_recipe(tmp_path)
    recipe.write_text(recipe.read_text().replace("dropout", 'optimiser = "muon"\ndropout'))
    with pytest.raises(ModelError, match="began with optimiser = 'adamw'"):
        train(Recipe.read(recipe), run)
