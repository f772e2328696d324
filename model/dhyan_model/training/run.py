"""Sets up a run in its folder: data, vocabularies, the network to start from."""

import hashlib
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import msgspec
import torch

from dhyan_model.bundle import Description, Shape
from dhyan_model.checkpoint import Checkpoint
from dhyan_model.errors import ModelError
from dhyan_model.network import Translator
from dhyan_model.text import Codec, TextSettings, Vocabulary
from dhyan_model.training.corpus import load_corpora, pairs_of
from dhyan_model.training.dev import DevSet
from dhyan_model.training.recipe import Recipe
from dhyan_model.training.stream import Stream
from dhyan_model.training.trainer import BEST, STATE, Trainer

_VOCABULARIES = "vocabularies.msgpack"


def train(
    recipe: Recipe,
    folder: Path,
    device: str = "cpu",
    on_step: Callable[[float], None] = lambda done: None,
) -> Path:
    """Starts or resumes the run in `folder`, and returns its best checkpoint."""
    if device == "cuda" and not torch.cuda.is_available():
        raise ModelError("--device cuda: PyTorch finds no usable GPU")
    torch.manual_seed(recipe.training.seed)
    start = Checkpoint.load(recipe.init, recipe.training.dropout) if recipe.init else None
    if start and (recipe.text or recipe.network):
        raise ModelError("a recipe that starts from a model cannot set [text] or [network]")
    settings = start.description.text if start else recipe.text or TextSettings()

    folder.mkdir(parents=True, exist_ok=True)
    stream = Stream(recipe, settings, load_corpora(recipe, settings, folder))
    _claim(folder, recipe, stream)
    if start:
        codec, network = start.codec, start.network
    else:
        codec, network = _new_model(recipe, settings, stream, folder)
    languages = recipe.source_language, recipe.target_language
    description = Description(recipe.name, *languages, settings, network.shape)
    model = Checkpoint(description, codec, network, _card(recipe))
    dev_sets = [
        DevSet(file.path.stem, pairs_of(file, recipe), codec, plain=file.plain)
        for file in recipe.dev
    ]
    with closing(Trainer(recipe, model, dev_sets, folder, torch.device(device))) as trainer:
        trainer.run(stream, on_step)
    return folder / BEST


def _claim(folder: Path, recipe: Recipe, stream: Stream) -> None:
    """Refuses to resume another model's run. Budget, rates and noise may change freely."""
    files = [file.path.name for file in recipe.train]
    facts = (recipe.text, recipe.network, bool(recipe.init), files, stream.epoch_size)
    identity = hashlib.sha256(msgspec.json.encode(facts)).hexdigest()
    marker = folder / "identity"
    if not marker.exists() or marker.read_text() != identity:
        if (folder / STATE).exists():
            raise ModelError(
                f"{folder} holds a run with other data or another network;"
                " remove it, or choose another --output"
            )
        (folder / _VOCABULARIES).unlink(missing_ok=True)
        marker.write_text(identity)


def _new_model(
    recipe: Recipe, settings: TextSettings, stream: Stream, folder: Path
) -> tuple[Codec, Translator]:
    shape = recipe.network or Shape()
    path = folder / _VOCABULARIES
    if not path.exists():
        codec = stream.learn_codec(shape)
        partial = path.with_suffix(".partial")
        partial.write_bytes(msgspec.msgpack.encode([codec.source.model, codec.target.model]))
        partial.replace(path)
    source, target = map(Vocabulary, msgspec.msgpack.decode(path.read_bytes()))
    # A small corpus gives fewer pieces than were asked for.
    shape = msgspec.structs.replace(
        shape, source_vocabulary=len(source.pieces), target_vocabulary=len(target.pieces)
    )
    return Codec(settings, source, target), Translator(shape, recipe.training.dropout)


def _card(recipe: Recipe) -> str:
    files = "".join(f"- {file.path.name}, weight {file.weight:g}\n" for file in recipe.train)
    origin = "Fine-tuned from another model, whose licence applies," if recipe.init else "Trained"
    pair = f"{recipe.source_language} → {recipe.target_language}"
    return f"# {recipe.name}\n\n{pair}. {origin} on:\n\n{files}"
