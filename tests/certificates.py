"""A private certificate authority, and PEM files from it."""

from pathlib import Path
from typing import NamedTuple

import trustme


class Identity(NamedTuple):
    cert: Path
    key: Path


class Authority:
    def __init__(self, folder):
        folder.mkdir(parents=True, exist_ok=True)
        self._folder = folder
        self._authority = trustme.CA()
        self.ca = folder / "ca.pem"
        self._authority.cert_pem.write_to_path(self.ca)

    def issue(self, name):
        """Good for a client, and for a server at localhost or 127.0.0.1."""
        issued = self._authority.issue_cert("localhost", "127.0.0.1", common_name=name)
        identity = Identity(self._folder / f"{name}.pem", self._folder / f"{name}.key")
        issued.cert_chain_pems[0].write_to_path(identity.cert)
        issued.private_key_pem.write_to_path(identity.key)
        return identity
