import shutil

import grpc
import pytest

from dhyan.v1 import translation_pb2 as pb
from dhyan_server.api.tls import Tls
from dhyan_server.api.tokens import Tokens
from dhyan_server.settings import SettingError
from tests.certificates import Authority
from tests.server.api import wire
from tests.server.api.wire import failure, request, stream_request
from tests.servers import Server, eventually


def credentials(authority, identity=None):
    own = [identity.key.read_bytes(), identity.cert.read_bytes()] if identity else []
    return grpc.ssl_channel_credentials(authority.ca.read_bytes(), *own)


def code(server, credentials=None, token=None):
    metadata = [("authorization", f"Bearer {token}")] if token else []
    stub = wire.connect(server.address, credentials)
    return stub.Translate.future(request("lal"), metadata=metadata, timeout=20).code().name


def test_tls_with_tokens_and_their_renewal(tiny_bundle, tmp_path):
    old, new = Authority(tmp_path / "old"), Authority(tmp_path / "new")
    cert, key = old.issue("server")
    tokens = tmp_path / "tokens"
    tokens.write_text("first-secret\n")
    flags = ["--tls-cert", cert, "--tls-key", key, "--token-file", tokens]
    with Server("--model", tiny_bundle, "--reload-interval", 0.03, *flags) as server:
        assert code(server, credentials(old), "first-secret") == "OK"
        assert code(server, credentials(old), "first-secre") == "UNAUTHENTICATED"
        assert code(server, None, "first-secret") == "UNAVAILABLE"
        stub = wire.connect(server.address, credentials(old))
        refusals = [
            failure(stub.Translate, request("lal")),
            failure(next, stub.StreamTranslation(stream_request("lal"))),
            failure(stub.Align, pb.AlignRequest()),
            failure(stub.ListModels, pb.ListModelsRequest()),
        ]
        assert {refusal.code().name for refusal in refusals} == {"UNAUTHENTICATED"}

        tokens.write_text("")
        eventually(lambda: server.metric("dhyan_reload_failing", target="tokens"))
        assert code(server, credentials(old), "first-secret") == "OK"

        tokens.write_text("second-secret\n")
        for renewed, path in zip(new.issue("server"), (cert, key), strict=True):
            shutil.copy(renewed, path)
        eventually(lambda: code(server, credentials(new), "second-secret") == "OK")
        assert code(server, credentials(new), "first-secret") == "UNAUTHENTICATED"
        assert "-secret" not in server.log


def test_mutual_tls_with_a_plaintext_port_for_probes(tiny_bundle, tmp_path):
    ours, theirs = Authority(tmp_path / "ours"), Authority(tmp_path / "theirs")
    cert, key = ours.issue("server")
    flags = ["--tls-cert", cert, "--tls-key", key, "--tls-client-ca", ours.ca]
    with Server("--model", tiny_bundle, "--health-listen", "127.0.0.1:0", *flags) as server:
        assert code(server, credentials(ours, ours.issue("friend"))) == "OK"
        assert code(server, credentials(ours, theirs.issue("stranger"))) == "UNAVAILABLE"
        assert code(server, credentials(ours)) == "UNAVAILABLE"

        assert wire.serving(server.ready["health"]) == wire.HEALTH_NAMES
        back_door = wire.connect(server.ready["health"])
        assert failure(back_door.Translate, request("lal")).code().name == "UNIMPLEMENTED"


def test_bad_pem_files_are_named(tmp_path):
    authority = Authority(tmp_path)
    one, other = authority.issue("one"), authority.issue("other")
    with pytest.raises(SettingError, match=r"one\.pem and .*other\.key are not"):
        Tls(one.cert, other.key, None)
    with pytest.raises(SettingError, match=r"other\.key is not a PEM certificate"):
        Tls(*one, other.key)
    with pytest.raises(SettingError, match=r"cannot read .*absent: No such file"):
        Tls(one.cert, tmp_path / "absent", None)


def test_a_token_file_as_an_editor_saves_it(tmp_path):
    path = tmp_path / "tokens"
    path.write_bytes("\ufeffone \r\n\r\n# for billing\r\ntwo".encode())
    accept = Tokens(path).accept
    assert all(map(accept, ["Bearer one", "bearer two"]))
    assert not any(map(accept, ["", "Bearer ", "one", "Basic one", "Bearer # for billing"]))

    path.write_text("one", encoding="utf-16")
    with pytest.raises(SettingError, match=r"tokens:1: .* UTF-8"):
        Tokens(path)


def test_old_connections_are_renewed_without_failing_a_call(tiny_bundle, faults):
    with Server("--model", tiny_bundle, "--max-connection-age", 0.2, **faults.launch) as server:
        stub = wire.connect(server.address)

        def peers():
            stub.ListModels(pb.ListModelsRequest())
            return {line["peer"] for line in wire.logged(server, event="call")}

        with faults.on("hold"):
            long_call = stub.Translate.future(request("lal ghar"))
            eventually(lambda: len(peers()) > 2)
        assert long_call.result().translations[0].sentences
