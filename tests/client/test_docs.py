"""The examples of docs/api.md and docs/cli.md, with the shipped model."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

from tests.servers import Server

DOCS = Path(__file__).parents[2] / "docs"


def examples(page, language):
    text = (DOCS / page).read_text(encoding="utf-8")
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL))


@pytest.fixture(scope="module")
def shipped_server():
    with Server() as server:
        yield server


def test_the_python_examples(shipped_server, toy_server, secure_server, monkeypatch):
    monkeypatch.chdir(secure_server.folder)
    names = {
        "address": shipped_server.address,
        "replicas": [shipped_server.address, toy_server.address],
        "secure_address": secure_server.address,
    }
    page = doctest.DocTestParser().get_doctest(examples("api.md", "pycon"), names, "api", None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(page)
    assert attempted > 20
    assert not failed


@pytest.mark.parametrize("line", list(filter(None, examples("cli.md", "sh").splitlines())))
def test_a_command_line_example(dhyan, shipped_server, line):
    files = {
        "hindi.txt": "तुम कहाँ हो?\n",
        "page.html": "<p>तुम <b>कहाँ</b> हो?</p>\n",
        "terms.tsv": "दूध\tmilk\n",
        "pairs.tsv": "तुम कहाँ हो?\tWhere are you?\n",
    }
    for name, content in files.items():
        Path(name).write_text(content, encoding="utf-8")
    run = dhyan(shipped_server, *shlex.split(line)[1:])
    assert (run.status, run.err) == (0, "")
    assert run.out or any(path.read_text() for path in Path().iterdir() if path.name not in files)
