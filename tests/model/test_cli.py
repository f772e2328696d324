import re
import subprocess
import sys
import threading
import time

import pytest
import torch
from click.testing import CliRunner

from dhyan_model.checkpoint import Checkpoint
from dhyan_model.cli import main
from tests import toy


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def progress(folder):
    return torch.load(folder / "state.pt", weights_only=True)["progress"]


def test_a_killed_run_resumes_and_keeps_its_time_budget(tmp_path, caplog):
    recipe = toy.write_recipe(tmp_path, epochs=10_000, pairs=200)
    recipe.write_text(recipe.read_text().replace("dropout", "checkpoint_seconds = 0.2\ndropout"))
    folder = tmp_path / "run"
    command = [sys.executable, "-m", "dhyan_model", "train", recipe, "--output", folder]
    with subprocess.Popen(command) as process:
        while not (folder / "state.pt").exists() and process.poll() is None:
            time.sleep(0.05)
        process.kill()
    killed = progress(folder)

    minutes = (killed["seconds"] + 0.5) / 60
    result = run("train", recipe, "--output", folder, "--minutes", minutes)
    assert result.stdout.strip() == str(folder / "best")
    assert f"resuming at step {killed['steps']:,}" in caplog.text
    assert re.search(r"loss \d\.\d+  dev BLEU dev \d", caplog.text)
    assert progress(folder)["steps"] > killed["steps"]
    assert progress(folder)["seconds"] >= minutes * 60

    recipe.write_text(recipe.read_text().replace("decoder = 48", "decoder = 40"))
    assert "holds a run with other data" in run("train", recipe, "--output", folder).stderr


def test_fine_tuning_starts_from_a_bundle_and_keeps_the_best(tiny_bundle, tmp_path, caplog):
    recipe = toy.write_recipe(tmp_path, epochs=1, pairs=300)
    text = re.sub(r"\[text\].*(?=\[noise\])", "", recipe.read_text(), flags=re.DOTALL)
    recipe.write_text(text.replace("learning_rate = 0.01", "learning_rate = 1.0"))
    run("train", recipe, "--output", tmp_path / "run", "--init", tiny_bundle)

    before, after = (float(bleu) for bleu in re.findall(r"dev BLEU dev ([\d.]+)", caplog.text))
    assert before > 90 > after  # that rate wrecks the model
    start, best = (Checkpoint.load(path) for path in (tiny_bundle, tmp_path / "run" / "best"))
    assert torch.equal(start.network.decoder.bridge.weight, best.network.decoder.bridge.weight)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("dropout", "drop_out", "unknown field `drop_out`"),
        ("epochs = 6", "epochs = -1", "$.training.epochs"),
        ("train.tsv", "missing.tsv", "missing.tsv: No such file"),
        ("train.tsv", "toy.toml", "toy.toml:2: expected 2 tab-separated"),
        ("train.tsv", "dev.tsv", "no pair is left"),
        ('"train.tsv"', "7", "$.train[0].path"),
        ('"Devanagari"', '"Elvish"', "Elvish"),
        ("decoder = 48", 'decoder = 40\nscoring = "dot"', "decoder = 2 × encoder"),
        ("source_vocabulary = 200", "source_vocabulary = 10", "cannot learn a vocabulary"),
    ],
)
def test_a_bad_recipe_fails_with_one_line(tmp_path, old, new, message):
    recipe = toy.write_recipe(tmp_path, pairs=50)
    recipe.write_text(recipe.read_text().replace(old, new))
    result = run("train", recipe, "--output", tmp_path / "run")
    assert result.exit_code == 1
    assert message in result.stderr.splitlines()[-1]


@pytest.mark.parametrize(
    "device",
    ["cpu", pytest.param("cuda", marks=pytest.mark.skipif("not torch.cuda.is_available()"))],
)
def test_dot_scoring_learns(tmp_path, device):
    recipe = toy.write_recipe(tmp_path, epochs=4, pairs=2000)
    recipe.write_text(recipe.read_text().replace("attention = 24", 'scoring = "dot"'))
    run("train", recipe, "--output", tmp_path / "run", "--device", device)
    assert progress(tmp_path / "run")["best_bleu"] > 40


def test_muon_learns_in_two_lanes_and_leaves_no_thread(tmp_path):
    recipe = toy.write_recipe(tmp_path, epochs=4, pairs=2000)
    keys = 'optimiser = "muon"\nlanes = 2\ndropout'
    recipe.write_text(recipe.read_text().replace("dropout", keys))
    before = set(threading.enumerate())
    run("train", recipe, "--output", tmp_path / "run")
    assert progress(tmp_path / "run")["best_bleu"] > 40
    assert not [each for each in set(threading.enumerate()) - before if "lane" in each.name]


def test_export_takes_a_model_card(tiny_checkpoint, tmp_path):
    (tmp_path / "card.md").write_text("# Toy\n")
    run("export", tiny_checkpoint, tmp_path / "bundle", "--card", tmp_path / "card.md")
    assert Checkpoint.load(tmp_path / "bundle").card == "# Toy\n"


def test_trace_shows_each_step(tiny_bundle):
    output = run("trace", "lal 25 ghar", "--model", tiny_bundle).stdout
    steps = output.split("\nStep ")[1:]
    assert [step.splitlines()[0] for step in steps] == [
        "1: ▁house",
        "2: ▁<number0>",
        "3: ▁red",
        "4: </s>",
    ]
    rows = re.findall(r"^ (\S+) +(-?\d+\.\d+) +(\d\.\d+)[ █]*$", steps[0], re.MULTILINE)
    scores, weights = ([float(row[column]) for row in rows] for column in (1, 2))
    assert torch.tensor(scores).softmax(0).tolist() == pytest.approx(weights, abs=2e-3)
    assert rows[weights.index(max(weights))][0] == "▁ghar"
    assert output.endswith("Translation: house 25 red\n")
