"""Bearer tokens, one a line in a file that may be replaced while the server runs."""

import hashlib
from pathlib import Path

from dhyan_server.settings import SettingError, read_file
from dhyan_server.watch import Watch, stamp


class Tokens:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.watch = Watch("tokens", [path], stamp([path]), self._load)
        self._load()

    def accept(self, authorization: str) -> bool:
        scheme, _, token = authorization.partition(" ")
        return scheme.lower() == "bearer" and _digest(token.strip()) in self._digests

    def _load(self) -> None:
        lines = read_file(self._path).decode("utf-8-sig", errors="replace").splitlines()
        digests = set()
        for number, line in enumerate(map(str.strip, lines), 1):
            if not line or line.startswith("#"):
                continue
            if not (line.isascii() and line.isprintable()) or " " in line:
                raise SettingError(
                    f"{self._path}:{number}: a token is printable ASCII without spaces,"
                    " in a file saved as UTF-8"
                )
            digests.add(_digest(line))
        if not digests:
            raise SettingError(f"{self._path} holds no token")
        self._digests = digests


def _digest(token: str) -> bytes:
    """Digests are compared, so the time that a refusal takes says nothing of any token."""
    return hashlib.sha256(token.encode()).digest()
