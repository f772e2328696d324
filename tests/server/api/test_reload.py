import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from dhyan.v1 import translation_pb2 as pb
from dhyan_server.watch import Watch, stamp
from tests import toy
from tests.server.api import wire
from tests.server.api.wire import request, stream_request
from tests.servers import Server, eventually

QUICK = ["--reload-interval", 0.03]
TEXTS = ["lal ghar pani din", "nila phul raat dost"]


def version(stub):
    return stub.ListModels(pb.ListModelsRequest()).models[0].version


def cut(sentence):
    return sentence.hypotheses[0].finish_reason == pb.FINISH_REASON_LENGTH


def test_a_swap_under_load_fails_no_call_and_mixes_no_reply(write_variant, tmp_path):
    bundle = tmp_path / "bundle"
    whole = write_variant(bundle)
    done = Event()

    def keep_calling():
        seen = set()
        while not done.is_set():
            reply = stub.Translate(request(*TEXTS))
            seen |= {(reply.model_version, cut(t.sentences[0])) for t in reply.translations}
        return seen

    with Server("--model", bundle, *QUICK) as server, ThreadPoolExecutor() as pool:
        stub = wire.connect(server.address)
        slow = wire.connect(server.address, options=[("grpc.http2.bdp_probe", 0)])
        stream = slow.StreamTranslation(stream_request("\n".join(toy.sentences(600, seed=8))))
        next(stream)
        callers = [pool.submit(keep_calling) for _ in range(2)]
        try:
            terse = write_variant(bundle, max_target_tokens=2)
            eventually(lambda: server.metric("dhyan_model_info", version=terse))
            assert server.metric("dhyan_model_info") == 1
            write_variant(bundle)
            eventually(lambda: version(stub) == whole)
        finally:
            done.set()
        assert set.union(*(caller.result() for caller in callers)) == {
            (whole, False),
            (terse, True),
        }

        # The first engine lives on for the stream that began on it, and no longer.
        eventually(lambda: wire.logged(server, event="model_closed", version=terse))
        assert not wire.logged(server, event="model_closed", version=whole)
        assert {message.model_version for message in stream} == {whole}
        eventually(lambda: wire.logged(server, event="model_closed", version=whole))


def test_a_bad_bundle_leaves_the_old_one_serving(write_variant, tmp_path):
    first = write_variant(tmp_path / "first")
    write_variant(tmp_path / "renamed", name="other")
    second = write_variant(tmp_path / "second", max_target_tokens=2)
    shutil.copytree(tmp_path / "second", tmp_path / "damaged")
    (tmp_path / "damaged/encoder.int8.onnx").write_bytes(b"cut short")

    # As Kubernetes lays out a volume: each file is a link through ..data, which is swapped.
    volume = tmp_path / "volume"
    volume.mkdir()
    for file in (tmp_path / "first").iterdir():
        (volume / file.name).symlink_to(f"..data/{file.name}")

    def publish(name):
        (volume / "..next").symlink_to(tmp_path / name)
        (volume / "..next").replace(volume / "..data")

    publish("first")
    with Server("--model", volume, *QUICK) as server:
        stub = wire.connect(server.address)
        for count, name in enumerate(["damaged", "renamed", "missing"], 1):
            publish(name)
            eventually(lambda n=count: server.metric("dhyan_reloads_total", result="failed") == n)
            assert stub.Translate(request("lal ghar")).model_version == first
            assert server.metric("dhyan_reload_failing", target="model/toy") == 1
        assert wire.serving(server.address) == wire.HEALTH_NAMES
        assert "encoder.int8.onnx is damaged" in server.log

        publish("second")
        eventually(lambda: server.metric("dhyan_reload_failing") == 0)
        assert version(stub) == second


def test_a_watch_waits_for_files_to_stand_still(tmp_path):
    folder, loads = tmp_path / "folder", []
    folder.mkdir()
    (folder / "file").write_text("old")
    watch = Watch(
        "test", [folder], stamp([folder]), lambda: loads.append((folder / "file").read_text())
    )

    folder.rename(tmp_path / "gone")
    watch.poll()
    folder.mkdir()
    for content in ["h", "half", "half and whole"]:
        (folder / "file").write_text(content)
        watch.poll()
    assert loads == []
    watch.poll()
    watch.poll()
    assert loads == ["half and whole"]
