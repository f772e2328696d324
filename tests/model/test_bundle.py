import shutil

import pytest

from dhyan_model.bundle import CARD, MANIFEST, WEIGHTS, Bundle, write_bundle
from dhyan_model.errors import ModelError


@pytest.fixture
def folder(tiny_checkpoint, tmp_path):
    return shutil.copytree(tiny_checkpoint, tmp_path / "model")


def rewrite(folder, path, card, **options):
    bundle = Bundle.open(folder)
    write_bundle(path, bundle.description, bundle.codec, {CARD: card}, **options)
    return Bundle.open(path)


def test_the_version_follows_the_content_and_not_the_place(folder, tmp_path):
    one, same, other = (
        rewrite(folder, tmp_path / name, card).version
        for name, card in [("one", b"a"), ("same", b"a"), ("other", b"b")]
    )
    assert one == same != other


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        (WEIGHTS, lambda content: content[:-1], "weights.safetensors is damaged"),
        (MANIFEST, lambda content: content[:40], "manifest.json is damaged"),
        (MANIFEST, lambda c: c.replace(b'version": 1', b'version": 99'), "has format 99"),
    ],
)
def test_damage_is_named(folder, name, damage, message):
    (folder / name).write_bytes(damage((folder / name).read_bytes()))
    with pytest.raises(ModelError, match=message):
        Bundle.open(folder)


def test_a_refused_bundle_leaves_the_old_one_and_no_litter(folder):
    def refuse(bundle):
        raise ModelError("no")

    version = Bundle.open(folder).version
    with pytest.raises(ModelError, match="no"):
        rewrite(folder, folder, b"new", check=refuse)
    assert Bundle.open(folder).version == version
    assert list(folder.parent.iterdir()) == [folder]
    assert rewrite(folder, folder, b"new").read(CARD) == b"new"


def test_a_folder_that_is_no_bundle_is_never_replaced(folder, tmp_path):
    (tmp_path / "app").mkdir()
    (tmp_path / "app" / MANIFEST).write_text('{"name": "a web app"}')
    with pytest.raises(ModelError, match="not a bundle"):
        rewrite(folder, tmp_path / "app", b"")
    assert "web app" in (tmp_path / "app" / MANIFEST).read_text()
