"""`dhyan translate` on files and pipes. The server answers in capitals."""

import os
import random
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import grpc
import pytest

from dhyan.v1 import translation_pb2 as pb
from tests.client.scripted import Scripted, failing, shed
from tests.servers import eventually

LINES = "".join(f"line {number}\n" if number % 7 else "\n" for number in range(2000))
CLEAN = "chai पियो\n\nlal\u2028ghar\rdin\nend\n"


@pytest.fixture(scope="module")
def capitals():
    with Scripted() as server:
        yield server


@contextmanager
def child(server, *arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE):
    command = [sys.executable, "-m", "dhyan_client", "translate", "--server", server.address]
    with subprocess.Popen(
        [*command, *arguments],
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=stderr,
        env=os.environ | {"TERM": "xterm"},
        bufsize=0,
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def test_lines_keep_their_order_with_several_calls_in_flight(dhyan):
    together = threading.Barrier(3, timeout=20)
    meet = failing(3, lambda context: together.wait())

    def dawdle(request, context):
        meet(request, context)
        time.sleep(random.Random(request.texts[0]).random() / 50)

    Path("in").write_text(LINES)
    with Scripted(dawdle) as server:
        run = dhyan(server, "translate", "--input", "in", "--output", "out")
    assert (run.status, run.out, run.err) == (0, "", "")
    assert Path("out").read_text() == LINES.upper()
    assert {request.options.attention for request in server.requests} == {pb.ATTENTION_LEVEL_NONE}


def test_calls_keep_within_the_servers_limits(dhyan):
    Path("in").write_text("abc\n" * 20 + "abcdefghij\n" * 20)
    with Scripted(max_texts=5, max_characters=25) as server:
        assert dhyan(server, "translate", "--input", "in").out == Path("in").read_text().upper()
        assert max(len(request.texts) for request in server.requests) <= 5
        assert max(len("".join(request.texts)) for request in server.requests) <= 25
        Path("in").write_text("a\n" + "b" * 26)
        assert "in:2: 26 characters" in dhyan(server, "translate", "--input", "in").failure


def test_overload_that_outlasts_the_channels_retries_only_delays_the_file(dhyan):
    Path("in").write_text(LINES)
    with Scripted(failing(45, lambda context: shed(context, 1))) as server:
        assert dhyan(server, "translate", "--input", "in").out == LINES.upper()


def test_a_failure_names_its_line_and_leaves_the_old_output(dhyan):
    def refuse(request, context):
        if "line 1500" in request.texts:
            index = list(request.texts).index("line 1500")
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, f"texts[{index}] is too long")

    Path("in").write_text(LINES)
    Path("out").write_text("old")
    with Scripted(refuse) as server:
        run = dhyan(server, "translate", "--input", "in", "--output", "out", "--svg", "map.svg")
    assert run.failure.startswith("Error: in:1501: ")
    assert {path.name for path in Path().iterdir()} == {"in", "out"}
    assert Path("out").read_text() == "old"


def test_a_file_can_be_translated_onto_itself(dhyan, capitals):
    Path("in").write_text(LINES)
    Path("in").chmod(0o600)
    dhyan(capitals, "translate", "--input", "in", "--output", "in")
    assert Path("in").read_text() == LINES.upper()
    assert Path("in").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("content", "encoding"),
    [
        (CLEAN.encode(), "utf-8"),
        (CLEAN.encode("utf-8-sig"), "utf-8"),
        (CLEAN.replace("\n", "\r\n").encode(), "utf-8"),
        (CLEAN.rstrip().encode(), "utf-8"),
        (CLEAN.replace("\n", "\r\n").encode("utf-16"), "utf-16"),
        (CLEAN.encode("utf-16-be"), "utf-16-be"),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_files_result(dhyan, capitals, content, encoding):
    Path("in").write_bytes(content)
    dhyan(capitals, "translate", "--input", "in", "--encoding", encoding, "--output", "out")
    assert Path("out").read_bytes() == CLEAN.upper().encode()


@pytest.mark.parametrize(
    ("content", "line"),
    [
        (CLEAN.encode("utf-16"), 1),
        ("कल\nआज\n".encode("utf-16-le"), 2),
        ("कल\nआज\n".encode("utf-16-be"), 1),
        ((LINES + "café\n").encode("cp1252"), 2001),
    ],
    ids=["bom", "little", "big", "windows"],
)
def test_the_wrong_encoding_is_named_before_any_output(dhyan, capitals, content, line):
    Path("in").write_bytes(content)
    run = dhyan(capitals, "translate", "--input", "in")
    assert f"in:{line}: not utf-8 text" in run.failure
    assert "--encoding" in run.failure
    assert run.out == ""


def test_html_is_one_document_unless_it_is_said_to_be_lines(dhyan):
    Path("in").write_text("<p\n>a</p>\n")
    with Scripted() as server:
        assert dhyan(server, "translate", "--html", "--input", "in").out == "<P\n>A</P>\n"
        dhyan(server, "translate", "--html", "--lines", "--input", "in")
    assert [text for r in server.requests for text in r.texts] == ["<p\n>a</p>", "<p", ">a</p>"]


def test_a_pipe_is_answered_line_by_line_while_it_stays_open(capitals):
    with child(capitals) as process:
        for word in b"one\n", b"two\n":
            process.stdin.write(word)
            assert process.stdout.readline() == word.upper()
        assert process.communicate(b"three") == (b"THREE\n", b"")
        assert process.returncode == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_no_file(capitals, tmp_path, number):
    with child(capitals, "--output", tmp_path / "out") as process:
        process.stdin.write(b"one\n")
        eventually(lambda: [path for path in tmp_path.iterdir() if path.stat().st_size])
        process.send_signal(number)
        assert process.wait() == 128 + number
        assert b"Traceback" not in process.stderr.read()
    assert not list(tmp_path.iterdir())


def on_terminal(server, stream, *arguments):
    ours, theirs = os.openpty()
    with child(server, *arguments, **{stream: theirs}) as process:
        assert process.wait() == 0
        shown = os.read(ours, 1 << 16).decode()
    os.close(ours)
    os.close(theirs)
    return shown


def test_a_terminal_shows_progress(capitals, tmp_path):
    (tmp_path / "in").write_text("a\nb\nc\n")
    assert "/3" in on_terminal(capitals, "stderr", "--input", tmp_path / "in")


def test_escape_codes_reach_a_pipe_but_not_a_terminal(dhyan, capitals):
    assert dhyan(capitals, "translate", "\x1b[2J").out == "\x1b[2J\n"
    assert on_terminal(capitals, "stdout", "\x1b[2J").strip() == "\ufffd[2J"
