import numpy as np
import onnx
import pytest
import safetensors.torch
import torch
from msgspec.structs import replace

from dhyan_model.bundle import WEIGHTS, Bundle
from dhyan_model.bundle.graphs import onnxruntime
from dhyan_model.checkpoint import Checkpoint
from dhyan_model.errors import ModelError
from dhyan_model.export import decoder, export, weights
from dhyan_model.export.attention import attend
from dhyan_model.export.best import best, best_by_blocks
from dhyan_model.export.graph import Graph
from dhyan_model.network import Attention, Memory
from dhyan_model.text import END
from tests.random_model import SMALL, write_checkpoint

# "Kal subah chai piyo", with two decoder states: the mean of these, and a given one.
ENCODER_STATES = np.array([[[0.7, 0.1], [0.5, 0.6], [0.2, 0.9], [0.8, 0.3]]] * 2, np.float32)
DECODER_STATES = np.array([[0.55, 0.475], [0.3, 0.8]], np.float32)
BY_HAND = {
    "scores": [[0.433, 0.560, 0.538, 0.583], [0.290, 0.630, 0.780, 0.480]],
    "weights": [[0.227, 0.258, 0.252, 0.263], [0.190, 0.268, 0.311, 0.230]],
    "context": [[0.548, 0.484], [0.513, 0.529]],
}


def attend_in_pytorch():
    states = torch.from_numpy(ENCODER_STATES)
    memory = Memory(states, states, torch.ones(2, 4, dtype=torch.bool))
    return Attention("dot", 2, 2, 2)(torch.from_numpy(DECODER_STATES), memory)


def attend_in_onnxruntime():
    graph = Graph("example")
    state = graph.input("state", np.float32, 2, 2)
    states = graph.input("states", np.float32, 2, 4, 2)
    no_weights = weights.Weights(graph, safetensors.torch.save({}), "float32")
    padding = graph.constant(np.zeros((2, 4), bool))
    results = attend(no_weights, "dot", state, states, states, padding)
    for name, value in zip(BY_HAND, results, strict=True):
        graph.output(name, value, np.float32, 2, None)
    session = onnxruntime.InferenceSession(graph.serialise())
    return session.run(None, {"state": DECODER_STATES, "states": ENCODER_STATES})


@pytest.mark.parametrize("run", [attend_in_pytorch, attend_in_onnxruntime])
def test_the_worked_example(run):
    for found, expected in zip(run(), BY_HAND.values(), strict=True):
        np.testing.assert_allclose(found, expected, atol=0.002)


@pytest.mark.parametrize(
    "change", [{"encoder_layers": 1}, {"encoder_layers": 3}, {"scoring": "dot"}, {"decoder": 37}]
)
def test_every_shape_agrees_with_pytorch(change, tmp_path):
    checkpoint = write_checkpoint(tmp_path / "checkpoint", replace(SMALL, **change))
    parity = export(checkpoint, tmp_path / "bundle")
    assert max(parity.float32_logits, parity.float32_attention) < 1e-5
    assert 0 < max(parity.int8_probabilities, parity.int8_attention) < 0.01


@pytest.mark.parametrize("select", [best, best_by_blocks])
@pytest.mark.parametrize(("vocabulary", "k"), [(20, 17), (67, 1), (300, 16), (4000, 4)])
def test_the_best_tokens_are_those_that_sorting_finds(select, vocabulary, k):
    graph = Graph("best")
    rows = graph.input("rows", np.float32, None, vocabulary)
    scores, ids = select(rows, graph.constant([k]), vocabulary)
    graph.output("scores", scores, np.float32, None, k)
    graph.output("ids", ids, np.int64, None, k)
    rows = np.random.default_rng(0).normal(-9, size=(50, vocabulary)).astype(np.float32)
    rows[::2, :END] = 0
    scores, ids = onnxruntime.InferenceSession(graph.serialise()).run(None, {"rows": rows})
    np.testing.assert_array_equal(ids, END + np.argsort(-rows[:, END:])[:, :k])
    np.testing.assert_array_equal(scores, np.take_along_axis(rows, ids, axis=1))


def test_a_wrong_graph_is_refused_and_the_old_bundle_stays(tiny_checkpoint, tmp_path, monkeypatch):
    export(tiny_checkpoint, tmp_path / "bundle")
    version = Bundle.open(tmp_path / "bundle").version
    monkeypatch.setattr(decoder, "next_state", lambda state, inputs, _: state + inputs[1] * 0.01)
    with pytest.raises(ModelError, match="differ from PyTorch"):
        export(tiny_checkpoint, tmp_path / "bundle")
    assert Bundle.open(tmp_path / "bundle").version == version
    assert [path.name for path in tmp_path.iterdir()] == ["bundle"]


def test_coarse_quantisation_is_refused(tiny_checkpoint, tmp_path, monkeypatch):
    monkeypatch.setattr(weights, "_WEIGHT_STEPS", 1)
    with pytest.raises(ModelError, match="differ from PyTorch"):
        export(tiny_checkpoint, tmp_path / "bundle")
    assert not list(tmp_path.iterdir())


def test_weights_that_are_not_numbers_are_refused(tiny_checkpoint, tmp_path):
    model = Checkpoint.load(tiny_checkpoint)
    model.network.decoder.output_bias.data[9] = torch.nan
    model.save(tmp_path / "diverged")
    with pytest.raises(ModelError, match="nan"):
        export(tmp_path / "diverged", tmp_path / "bundle")


def test_a_bundle_exports_to_itself(tiny_bundle, tmp_path):
    export(tiny_bundle, tmp_path / "again")
    assert Bundle.open(tmp_path / "again").version == Bundle.open(tiny_bundle).version


def test_the_card_can_be_replaced(tiny_checkpoint, tmp_path):
    export(tiny_checkpoint, tmp_path / "bundle", card="# खिलौना\n")
    assert Checkpoint.load(tmp_path / "bundle").card == "# खिलौना\n"


def test_the_graphs_are_plain_onnx_that_holds_no_second_copy_of_the_weights(tiny_bundle):
    graphs = sorted(tiny_bundle.glob("*.onnx"))
    assert len(graphs) == 5
    for path in graphs:
        onnx.checker.check_model(path)
        assert onnxruntime.InferenceSession(path).get_outputs()
    floats = sum(path.stat().st_size for path in graphs if "float32" in path.name)
    assert floats < (tiny_bundle / WEIGHTS).stat().st_size / 2
