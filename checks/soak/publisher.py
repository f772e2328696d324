"""Replaces a served bundle, again and again."""

import shutil
from collections import Counter
from pathlib import Path

from checks.soak.ledger import PATIENCE_SECONDS
from dhyan_model.bundle import CARD, WEIGHTS, Bundle, write_bundle
from tests.servers import Server, eventually


class Publisher:
    """Versions differ only in their model card. Every third is damaged."""

    def __init__(self, original: Path, folder: Path) -> None:
        self._bundle = Bundle.open(original)
        self._files = {name: self._bundle.read(name) for name in self._bundle.sha256}
        self._folder = folder
        self.published: Counter[str] = Counter()  # by the result that the server should report
        self.path = folder / "current"
        self._link(self._write(0))

    def publish(self, server: Server) -> None:
        number = self.published.total() + 1
        old, new = self.path.resolve(), self._write(number)
        damaged = number % 3 == 2
        if damaged:
            (new / WEIGHTS).write_bytes(self._files[WEIGHTS][:-1])
        self._link(new)
        self.published["failed" if damaged else "ok"] += 1
        eventually(lambda: server.metric("dhyan_reloads_total") >= number, PATIENCE_SECONDS)
        shutil.rmtree(old)

    def _write(self, number: int) -> Path:
        path, card = self._folder / str(number), f"Version {number}\n".encode()
        write_bundle(path, self._bundle.description, self._bundle.codec, self._files | {CARD: card})
        return path

    def _link(self, version: Path) -> None:
        link = self._folder / "next"
        link.symlink_to(version)
        link.replace(self.path)
