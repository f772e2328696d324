import json

import pytest

from checks.programs import run
from tests.servers import Server


@pytest.mark.needs("buf")
def test_buf_finds_nothing():
    assert run("buf", "lint", "proto") == ""


@pytest.mark.needs("grpcurl")
def test_grpcurl_translates_by_reflection():
    request = json.dumps({"texts": ["Kal subah chai piyo"]})
    method = "dhyan.v1.TranslationService/Translate"
    with Server() as server:
        reply = json.loads(run("grpcurl", "-plaintext", "-d", request, server.address, method))
    [translation] = reply["translations"]
    matrix = translation["sentences"][0]["hypotheses"][0]["attention"]
    assert "tea" in translation["text"]
    assert sum(matrix["weights"]) == pytest.approx(matrix["rows"], abs=1e-3)
