import string

import pytest
import torch

from dhyan_model.bundle import SHIPPED, Bundle, Description, Shape
from dhyan_model.checkpoint import Checkpoint
from dhyan_model.export import export
from dhyan_model.network import Translator
from dhyan_model.text import SPACE, Codec, TextSettings, Vocabulary
from tests.server.pipeline.service import Service


@pytest.fixture(scope="session")
def toy(tiny_bundle):
    with Service(Bundle.open(tiny_bundle)) as service:
        yield service


@pytest.fixture(scope="session")
def hindi():
    with Service(Bundle.open(SHIPPED)) as service:
        yield service


@pytest.fixture(scope="session")
def babbler(tmp_path_factory):
    """An untrained model: it loses, doubles and invents placeholders, and seldom stops in time."""
    source = _vocabulary([*string.ascii_lowercase, *".,?!'\"()-", "kal", "subah", "chai"])
    target = _vocabulary([*"abtDRe.,?'<&", *"कि्ष", "Drink", "tea", "tomorrow", "th", "And"])
    shape = Shape(len(source.pieces), len(target.pieces), 32, 24, 1, 48, 16)
    settings = TextSettings(scripts=("Latin", "Devanagari"), romanise=True)
    torch.manual_seed(0)
    network = Translator(shape)
    description = Description("babbler", "hi", "en", settings, shape, 40, 48)
    folder = tmp_path_factory.mktemp("babbler")
    Checkpoint(description, Codec(settings, source, target), network).save(folder / "checkpoint")
    export(folder / "checkpoint", folder / "bundle")
    with Service(Bundle.open(folder / "bundle")) as service:
        yield service


def _vocabulary(words):
    return Vocabulary.learn({space + word: 3 for word in words for space in ("", SPACE)}, 300)
