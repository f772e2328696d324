"""The real server, with an engine that a test can hold still or break. Runs as a script."""

import os
import sys
import time
from contextlib import contextmanager
from pathlib import Path


class Faults:
    """Files in a folder are the switches."""

    def __init__(self, folder):
        self._folder = Path(folder)
        self.launch = {"command": [sys.executable, "-P", __file__], "env": {"FAULTS": str(folder)}}

    @contextmanager
    def on(self, fault):
        """`hold` stops decoding, `die` kills the decoding thread, `bug` breaks each reply."""
        (self._folder / fault).touch()
        try:
            yield
        finally:
            (self._folder / fault).unlink()

    def is_on(self, fault):
        return (self._folder / fault).exists()


def serve(faults):
    from dhyan_server import cli
    from dhyan_server.api import replies
    from dhyan_server.engine.runtime import Runtime

    encode, fill = Runtime.encode, replies._fill

    def faulty_encode(*arguments):
        while faults.is_on("hold"):
            time.sleep(0.01)
        if faults.is_on("die"):
            raise MemoryError
        return encode(*arguments)

    def faulty_fill(message, hypothesis):
        if faults.is_on("bug"):
            raise KeyError(hypothesis.text)
        fill(message, hypothesis)

    Runtime.encode, replies._fill = faulty_encode, faulty_fill
    cli.main()


if __name__ == "__main__":
    serve(Faults(os.environ["FAULTS"]))
