"""The tests marked `needs_gpu` need an NVIDIA GPU and onnxruntime-gpu, and no trained model."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

from dhyan_model.bundle import Shape
from dhyan_model.bundle.graphs import graph_name, onnxruntime
from dhyan_model.text import END
from dhyan_server.engine import DeviceError
from dhyan_server.engine.cuda import CudaRuntime
from tests import random_model
from tests.random_model import SMALL, random_jobs

CUDA = CudaRuntime.provider
HAS_GPU = CUDA in onnxruntime.get_available_providers() and shutil.which("nvidia-smi")
needs_gpu = pytest.mark.skipif(not HAS_GPU, reason="needs an NVIDIA GPU and onnxruntime-gpu")
needs_no_gpu = pytest.mark.skipif(bool(HAS_GPU), reason="is about machines without a GPU")


@needs_no_gpu
def test_without_a_gpu_the_engine_does_not_start(start, untrained_model):
    with pytest.raises(DeviceError, match=r"onnxruntime-gpu|no usable GPU"):
        start(untrained_model, device="cuda")


@needs_no_gpu
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_provider_that_is_listed_but_does_not_load_is_noticed(
    start, untrained_model, monkeypatch
):
    monkeypatch.setattr(onnxruntime, "get_available_providers", lambda: [CUDA])
    with pytest.raises(DeviceError, match="no usable GPU"):
        start(untrained_model, device="cuda")


def test_two_wheels_are_refused(start, untrained_model, tmp_path, monkeypatch):
    for wheel in ("onnxruntime", "onnxruntime_gpu"):
        (tmp_path / f"{wheel}-1.0.dist-info").mkdir()
        (tmp_path / f"{wheel}-1.0.dist-info" / "METADATA").write_text(f"Name: {wheel}\n")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(DeviceError, match="both installed"):
        start(untrained_model, device="cuda")


def test_int8_is_refused(start, untrained_model):
    with pytest.raises(DeviceError, match="float32 only"):
        start(untrained_model, device="cuda", precision="int8")


@needs_gpu
@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("shape", [Shape(), replace(SMALL, scoring="dot")], ids=["full", "dot"])
def test_the_gpu_agrees_with_the_cpu(start, tmp_path, shape, threads):
    bundle = random_model.write_bundle(tmp_path, shape)
    gpu, cpu = start(bundle, device="cuda", threads=threads), start(bundle, precision="float32")
    assert (gpu.provider, gpu.precision) == (CUDA, "float32")
    jobs = list(random_jobs(700, shape))  # more than a batch holds, so that some join later
    results = gpu.submit(jobs).wait()
    jobs, found = jobs[::7], [result[0] for result in results[::7]]

    # Near-ties may fall either way, so the CPU is forced along the GPU's choices.
    forced = [job._replace(prefix=(*h.ids, END)) for job, h in zip(jobs, found, strict=True)]
    for hypothesis, [expected] in zip(found, cpu.submit(forced).wait(), strict=True):
        rows = len(hypothesis.ids)
        np.testing.assert_allclose(hypothesis.attention, expected.attention[:rows], atol=1e-4)
        np.testing.assert_allclose(hypothesis.log_probs, expected.log_probs[:rows], atol=1e-3)
    chosen = [result[0].ids for result in cpu.submit(jobs).wait()]
    assert np.mean([h.ids == ids for h, ids in zip(found, chosen, strict=True)]) > 0.9


@needs_gpu
def test_memory_and_states_stay_on_the_gpu(untrained_model):
    runtime = CudaRuntime(untrained_model, "float32")
    keys, values, states = runtime.encode(np.array([[END + 1], [END]]))
    table = runtime.put(runtime.zeros(9, like=keys), np.array([4, -1]), keys)
    for tensor in (keys, values, table, runtime.append(states, states)):
        assert tensor.device_name() == "cuda"
    np.testing.assert_array_equal(table.numpy()[[4, -1]], keys.numpy())


@needs_gpu
def test_no_arithmetic_falls_back_to_the_cpu(untrained_model, tmp_path):
    def profile(part, feed):
        options = onnxruntime.SessionOptions()
        options.enable_profiling, options.profile_file_prefix = True, str(tmp_path / part)
        path = untrained_model.path / graph_name(part, "float32")
        session = onnxruntime.InferenceSession(path, options, [CUDA])
        outputs = session.run(None, feed)
        events = json.loads(Path(session.end_profiling()).read_text())
        nodes = [event["args"] for event in events if event["cat"] == "Node"]
        on_cpu = {node["op_name"] for node in nodes if node["provider"] != CUDA}
        assert nodes
        assert on_cpu <= {"Cast", "Concat", "Gather", "Reshape", "Shape"}
        return outputs

    onnxruntime.preload_dlls()
    keys, values, states = profile("encoder", {"source": np.array([[END + 1], [END]])})
    ids = {"previous": [END], "parents": [0], "columns": [[0, 1]], "k": [2]}
    feed = {name: np.array(value) for name, value in ids.items()}
    profile("decoder", feed | {"keys": keys, "values": values, "states": states})
