"""Real dhyan-server processes on free ports.

with Server("--model", tiny_bundle) as server:
    client = Client(server.address)
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from prometheus_client.parser import text_string_to_metric_families

COMMAND = [sys.executable, "-m", "dhyan_server"]

# Given as variables, so that a test's own flags and variables both win.
DEFAULTS = {
    "DHYAN_LISTEN": "127.0.0.1:0",
    "DHYAN_METRICS_LISTEN": "127.0.0.1:0",
    "DHYAN_THREADS": "1",
    "DHYAN_DRAIN_DELAY": "0",
    "DHYAN_EXIT_WITH_STDIN": "1",
}


def environment(**variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("DHYAN_")}
    return inherited | DEFAULTS | variables


class Server:
    """Is ready when the constructor returns."""

    def __init__(self, *flags, env=None, command=COMMAND):
        self._folder = tempfile.TemporaryDirectory(prefix="dhyan-server-")
        self._log = Path(self._folder.name, "log")
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [*command, *map(str, flags)],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=environment(**env or {}),
            )
        line = self.process.stdout.readline()
        if not line:
            raise RuntimeError(f"the server ended with status {self.stop()}: {self.log}")
        self.ready = json.loads(line)
        self.address = self.ready["listen"]

    @property
    def log(self):
        """All of standard error so far."""
        return self._log.read_text(encoding="utf-8")

    def scrape(self):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{self.ready['metrics']}/metrics", timeout=10) as reply:
            return reply.read().decode()

    def metric(self, name, **labels):
        """The sum of the samples of that name which have these labels."""
        return sum(
            sample.value
            for family in text_string_to_metric_families(self.scrape())
            for sample in family.samples
            if sample.name == name and labels.items() <= sample.labels.items()
        )

    def stop(self):
        """Sends SIGTERM, and gives the exit status."""
        self.process.send_signal(signal.SIGTERM)
        try:
            return self.process.wait(timeout=30)
        finally:
            self.process.kill()
            self.process.stdin.close()
            self.process.stdout.close()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()
        self._folder.cleanup()


def eventually(condition, seconds=20):
    """Waits until `condition()` holds, and gives its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.02)
    return value
