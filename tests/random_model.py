"""Untrained models, for tests of what must hold whatever the weights are."""

from random import Random

import torch

from dhyan_model.bundle import Bundle, Description, Shape
from dhyan_model.checkpoint import Checkpoint
from dhyan_model.export import export
from dhyan_model.network import Translator
from dhyan_model.text import END, Codec, TextSettings, Vocabulary
from dhyan_server.engine import Job
from tests import toy

SMALL = Shape(90, 70, embedding=32, encoder=24, decoder=48, attention=16)


def write_checkpoint(path, shape=SMALL):
    torch.set_num_threads(1)
    torch.manual_seed(0)
    network = Translator(shape)
    with torch.no_grad():
        network.decoder.output_bias[END] = 0.4  # so that some outputs end, and some are cut
    settings = TextSettings(scripts=("Latin",))
    vocabulary = Vocabulary.learn(dict.fromkeys(toy.WORDS, 1), 200)
    description = Description("random", "xx", "yy", settings, shape)
    Checkpoint(description, Codec(settings, vocabulary, vocabulary), network).save(path)
    return path


def write_bundle(folder, shape=SMALL):
    export(write_checkpoint(folder / "checkpoint", shape), folder / "bundle")
    return Bundle.open(folder / "bundle")


def random_jobs(count, shape, seed=0):
    """A mix of lengths, beams, prefixes and forced targets."""
    random = Random(seed)

    def ids(length, vocabulary):
        return tuple(random.randrange(END + 1, vocabulary) for _ in range(length))

    for _ in range(count):
        length = random.choice([0, *range(1, 18), 23, 31, 40, 70])
        beam = random.choice([1, 1, 1, 2, 4, 5])
        prefix = ids(random.choice([0, 0, 0, 3]), shape.target_vocabulary)
        forced = bool(prefix) and random.random() < 0.5
        yield Job(
            (*ids(length, shape.source_vocabulary), END),
            beam,
            random.randint(1, beam),
            prefix=prefix + (END,) * forced,
            forced=forced,
        )
