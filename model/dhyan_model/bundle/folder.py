"""Reading and writing a bundle's files. A checkpoint is a bundle without graphs."""

import hashlib
import tempfile
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import msgspec

from dhyan_model.bundle.description import FORMAT_VERSION, Description
from dhyan_model.bundle.swap import replace_folder
from dhyan_model.errors import ModelError
from dhyan_model.text import Codec, Vocabulary

SHIPPED = Path(__file__).parent.parent / "shipped" / "hi-en"

MANIFEST = "manifest.json"
WEIGHTS = "weights.safetensors"
CARD = "MODEL_CARD.md"
_SOURCE_VOCABULARY = "source.spm"
_TARGET_VOCABULARY = "target.spm"


class _Format(msgspec.Struct):
    format_version: int


class _Manifest(_Format):
    model: Description
    sha256: dict[str, str]


@dataclass(frozen=True)
class Bundle:
    path: Path
    version: str
    description: Description
    codec: Codec
    sha256: Mapping[str, str]

    @classmethod
    def open(cls, path: Path) -> Self:
        """Checks every file against the manifest."""
        path = path.resolve()
        manifest = _read_manifest(path)
        for name in manifest.sha256:
            _read_checked(path, name, manifest.sha256)
        source, target = (
            Vocabulary(_read_checked(path, name, manifest.sha256))
            for name in (_SOURCE_VOCABULARY, _TARGET_VOCABULARY)
        )
        version = hashlib.sha256(msgspec.json.encode(manifest, order="sorted")).hexdigest()[:12]
        codec = Codec(manifest.model.text, source, target)
        return cls(path, version, manifest.model, codec, manifest.sha256)

    def read(self, name: str) -> bytes:
        """A file's content, checked again, since the folder may have been replaced meanwhile."""
        return _read_checked(self.path, name, self.sha256)


def write_bundle(
    path: Path,
    description: Description,
    codec: Codec,
    files: Mapping[str, bytes],
    check: Callable[[Bundle], object] = lambda bundle: None,
) -> None:
    """Builds the folder beside `path`, lets `check` refuse it, and renames it into place."""
    path = path.resolve()
    if path.exists() and not _replaceable(path):
        raise ModelError(f"{path} exists and is not a bundle; it was left alone")
    files = {
        _SOURCE_VOCABULARY: codec.source.model,
        _TARGET_VOCABULARY: codec.target.model,
        **files,
    }
    hashes = {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)}
    manifest = msgspec.json.encode(_Manifest(FORMAT_VERSION, description, hashes))
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as scratch:
        new = Path(scratch, "new")
        new.mkdir()
        for name, content in files.items():
            (new / name).write_bytes(content)
        (new / MANIFEST).write_bytes(msgspec.json.format(manifest) + b"\n")
        check(Bundle.open(new))
        replace_folder(new, path)


def _replaceable(path: Path) -> bool:
    if not path.is_dir():
        return False
    return not any(path.iterdir()) or all(
        (path / n).exists() for n in (MANIFEST, _SOURCE_VOCABULARY)
    )


def _read_manifest(path: Path) -> _Manifest:
    try:
        content = (path / MANIFEST).read_bytes()
        found = msgspec.json.decode(content, type=_Format).format_version
        if found != FORMAT_VERSION:
            raise ModelError(f"{path} has format {found}; this release reads {FORMAT_VERSION}")
        return msgspec.json.decode(content, type=_Manifest)
    except OSError as error:
        raise ModelError(f"cannot read {path / MANIFEST}: {error.strerror}") from error
    except msgspec.DecodeError as error:
        raise ModelError(f"{path / MANIFEST} is damaged: {error}") from error


def _read_checked(path: Path, name: str, sha256: Mapping[str, str]) -> bytes:
    if name not in sha256:
        raise ModelError(f"{path} has no {name}; `dhyan-model export` writes a whole bundle")
    try:
        content = (path / name).read_bytes()
    except OSError as error:
        raise ModelError(f"cannot read {path / name}: {error.strerror}") from error
    if hashlib.sha256(content).hexdigest() != sha256[name]:
        raise ModelError(f"{path / name} is damaged: its hash differs from the manifest's")
    return content
