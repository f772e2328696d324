"""A recipe's training files as examples: tidied, cleared of held-out sentences, and linked."""

import gzip
import hashlib
import logging
from collections.abc import Iterable
from pathlib import Path

import msgspec
import regex

from dhyan_model.errors import ModelError
from dhyan_model.text import TextSettings, find_protected
from dhyan_model.training.english import Tidier
from dhyan_model.training.example import Example, Word, bare, parse, source_words
from dhyan_model.training.links import add_links, linked_share
from dhyan_model.training.names import mark_names
from dhyan_model.training.recipe import PairFile, Recipe
from dhyan_model.training.tsv import read_pairs

MAX_WORDS = 70

Pairs = list[tuple[str, str]]
Corpus = list[Example]

_NOT_LETTERS = regex.compile(r"[^\p{L}\p{M}\d]+")
_log = logging.getLogger(__name__)


def pairs_of(file: PairFile, recipe: Recipe) -> Pairs:
    return read_pairs(file.path, file.encoding or recipe.encoding, file.reverse)


def load_corpora(recipe: Recipe, settings: TextSettings, cache: Path) -> list[Corpus]:
    """One corpus for each training file. The slow work is kept in `cache` for a resumed run."""
    texts = [pairs_of(file, recipe) for file in recipe.train]
    held_out = [pair for file in (*recipe.dev, *recipe.exclude) for pair in pairs_of(file, recipe)]
    tidy = [file.tidy_english for file in recipe.train]
    inputs = msgspec.msgpack.encode((texts, held_out, tidy, settings, recipe.needs_links))
    path = cache / f"examples-{hashlib.sha256(inputs).hexdigest()[:12]}.msgpack.gz"
    if path.exists():
        corpora = msgspec.msgpack.decode(gzip.decompress(path.read_bytes()), type=list[Corpus])
    else:
        corpora = _prepare(recipe, settings, texts, held_out)
        partial = path.with_suffix(".partial")
        partial.write_bytes(gzip.compress(msgspec.msgpack.encode(corpora), compresslevel=6))
        partial.replace(path)
    for file, corpus in zip(recipe.train, corpora, strict=True):
        if file.keep < 1:
            corpus.sort(key=linked_share, reverse=True)
            del corpus[round(file.keep * len(corpus)) :]
    if not any(file.weight and corpus for file, corpus in zip(recipe.train, corpora, strict=True)):
        raise ModelError("no pair is left to train on: all are held out, unusable or of weight 0")
    return corpora


def _prepare(
    recipe: Recipe, settings: TextSettings, texts: list[Pairs], held_out: Pairs
) -> list[Corpus]:
    files = list(zip(recipe.train, texts, strict=True))
    tidier = Tidier(target for file, pairs in files if not file.tidy_english for _, target in pairs)
    held_targets = {_letters([target]) for _, target in held_out}
    held_sources = {
        _letters(source_words(source, find_protected(source, settings), settings))
        for source, _ in held_out
    }
    corpora = []
    for file, pairs in files:
        corpus, held = [], 0
        for source, target in pairs:
            example = parse(source, tidier(target) if file.tidy_english else target, settings)
            if not example or max(len(example.source), len(example.target)) > MAX_WORDS:
                continue
            if _letters(example.source) in held_sources or _letters([target]) in held_targets:
                held += 1
            else:
                corpus.append(example)
        _log.info(
            f"{file.path.name}: {len(corpus):,} pairs; left out {held:,} that are held out and"
            f" {len(pairs) - held - len(corpus):,} that are too long or differ in numbers"
        )
        corpora.append(corpus)
    examples = [example for corpus in corpora for example in corpus]
    if recipe.needs_links:
        _log.info("linking words")
        add_links(examples)
    mark_names(examples)
    return corpora


def _letters(words: Iterable[Word]) -> str:
    """What two copies of a sentence share, whatever their case, spacing and punctuation."""
    return _NOT_LETTERS.sub("", "".join(map(bare, words))).lower()
