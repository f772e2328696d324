"""Starting, failing to start, draining, and an engine that breaks."""

import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from dhyan.v1 import translation_pb2 as pb
from dhyan_server import cli
from tests import servers
from tests.server.api import wire
from tests.server.api.wire import failure, request, stream_request
from tests.servers import Server, eventually


def refusal(*flags):
    """The one line with which a server refuses to start."""
    command = [*servers.COMMAND, *map(str, flags)]
    ended = subprocess.run(
        command, input="", capture_output=True, text=True, env=servers.environment()
    )
    assert ended.returncode != 0
    assert ended.stdout == ""
    [line] = ended.stderr.splitlines()
    return line


@pytest.mark.parametrize(
    ("flag", "port"), [("--listen", "listen"), ("--metrics-listen", "metrics")]
)
def test_a_taken_port_stops_start_up(server, tiny_bundle, flag, port):
    taken = server.ready[port]
    assert f"{taken}: Address already in use" in refusal("--model", tiny_bundle, flag, taken)


def test_a_damaged_bundle_stops_start_up(tiny_bundle, tmp_path):
    bundle = shutil.copytree(tiny_bundle, tmp_path / "bundle")
    (bundle / "decoder.int8.onnx").write_bytes(b"cut short")
    assert "decoder.int8.onnx is damaged" in refusal("--model", bundle)


def test_two_models_of_one_name_stop_start_up(tiny_bundle):
    assert "both named 'toy'" in refusal("--model", tiny_bundle, "--model", tiny_bundle)


def test_a_bad_flag_is_one_line():
    assert "'50051' is not HOST:PORT" in refusal("--listen", "50051")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--tls-cert", "a"], "--tls-key"),
        (["--tls-client-ca", "a"], "--tls-cert"),
        (["--beam-size", "17"], "--max-beam-size"),
    ],
)
def test_flags_that_disagree_are_refused(flags, cause):
    with pytest.raises(cli.SettingError, match=cause):
        cli.command(flags, standalone_mode=False)


def test_every_flag_has_a_variable_and_a_row_in_the_manual():
    manual = (Path(__file__).parents[3] / "docs/server.md").read_text(encoding="utf-8")
    for option in cli.command.params:
        if option.name != "version":
            assert option.envvar == f"DHYAN_{option.name.upper()}"
            assert f"| `{option.opts[0]}" in manual


def test_variables_configure_a_server_that_ends_with_its_input(tiny_bundle):
    variables = {
        "DHYAN_MODEL": str(tiny_bundle),
        "DHYAN_METRICS_LISTEN": "off",
        "DHYAN_PRECISION": "float32",
        "DHYAN_MAX_TEXTS": "3",
        "DHYAN_MAX_BEAM_SIZE": "2",
    }
    with Server(env=variables) as server:
        stub = wire.connect(server.address)
        [model] = stub.ListModels(pb.ListModelsRequest()).models
        assert (model.precision, model.limits.max_texts) == ("float32", 3)
        assert stub.Translate(request("lal ghar")).translations[0].sentences
        assert server.ready["metrics"] is None

        server.process.stdin.close()
        assert server.process.wait(20) == 0
        assert server.process.stdout.read() == b""


def test_sigterm_drains(tiny_bundle, faults):
    flags = ["--model", tiny_bundle, "--drain-delay", 1, "--health-listen", "127.0.0.1:0"]
    with Server(*flags, **faults.launch) as server:
        stub = wire.connect(server.address)
        health = health_pb2_grpc.HealthStub(wire.channel(server.address))
        watch = health.Watch(health_pb2.HealthCheckRequest())
        assert next(watch).status == health_pb2.HealthCheckResponse.SERVING

        with faults.on("hold"):
            early = stub.Translate.future(request("lal ghar"))
            stream = stub.StreamTranslation(stream_request("nila pani. hara phul."))
            server.process.send_signal(signal.SIGTERM)
            assert next(watch).status == health_pb2.HealthCheckResponse.NOT_SERVING
            late = stub.Translate.future(request("din raat"))
            eventually(lambda: stub.ListModels.future(pb.ListModelsRequest()).exception())
            assert failure(stub.Translate, request("lal")).code() == grpc.StatusCode.UNAVAILABLE
            assert wire.serving(server.ready["health"]) == ["liveness"]

        assert early.result().translations[0].sentences
        assert late.result().translations[0].sentences
        assert list(stream)[-1].end_of_text
        # The watch is still open, and must not keep the server for the whole drain timeout.
        assert server.process.wait(15) == 0


def test_busy_callers_are_told_to_go_elsewhere(tiny_bundle):
    def call_until_refused():
        while not (error := stub.Translate.future(request("lal ghar")).exception()):
            pass
        return error.code()

    with ThreadPoolExecutor(8) as pool, Server("--model", tiny_bundle) as server:
        stub = wire.connect(server.address)
        callers = [pool.submit(call_until_refused) for _ in range(8)]
        eventually(lambda: server.metric("dhyan_sentences_total") > 20)
        assert server.stop() == 0
    assert {caller.result() for caller in callers} == {grpc.StatusCode.UNAVAILABLE}


@pytest.mark.parametrize("fault", ["die", "hold"])
def test_a_broken_engine_fails_its_callers_and_liveness(tiny_bundle, faults, fault):
    with Server("--model", tiny_bundle, "--engine-timeout", 0.3, **faults.launch) as server:
        stub = wire.connect(server.address)
        with faults.on(fault):
            for text in ["lal ghar", "nila pani"]:
                error = failure(stub.Translate, request(text), timeout=20)
                assert error.code() == grpc.StatusCode.UNAVAILABLE
            eventually(lambda: wire.serving(server.address) == [])
            assert server.stop() == 1
        assert wire.logged(server, event="engine_failed", model="toy")
