"""The endless, weighted, noisy sequence of pairs that a run learns from."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from random import Random

from dhyan_model.bundle import Shape
from dhyan_model.errors import ModelError
from dhyan_model.text import SPACE, Codec, TextSettings, Vocabulary
from dhyan_model.text.normalise import model_form
from dhyan_model.training.corpus import Corpus
from dhyan_model.training.example import Example
from dhyan_model.training.noise import Noiser
from dhyan_model.training.recipe import Recipe
from dhyan_model.training.spelling import Speller

_VOCABULARY_SAMPLE = 200_000


class Stream:
    def __init__(self, recipe: Recipe, settings: TextSettings, corpora: Sequence[Corpus]) -> None:
        self._settings = settings
        self._fold = lru_cache(200_000)(lambda word: model_form(word, settings).text)
        self._shares = [
            (corpus, max(1, round(file.weight * len(corpus))))
            for file, corpus in zip(recipe.train, corpora, strict=True)
            if file.weight and corpus
        ]
        self.epoch_size = sum(size for _, size in self._shares)
        speller = Speller(recipe.noise, settings)
        self._noiser = Noiser(recipe.noise, speller, self._epoch(Random(0)))

    def read(self, random: Random) -> Iterator[Example]:
        while True:
            for example in self._epoch(random):
                varied = self._noiser.vary(example, random)
                varied.source = [self._fold(w) if isinstance(w, str) else w for w in varied.source]
                yield varied

    def learn_codec(self, shape: Shape) -> Codec:
        """Vocabularies come from the noisy stream, so that they know its spellings too."""
        sample = min(2 * self.epoch_size, _VOCABULARY_SAMPLE)
        examples = list(islice(self.read(Random(0)), sample))
        source = Counter(SPACE + w for e in examples for w in e.source if isinstance(w, str))
        target = Counter(w for e in examples for w in e.target if isinstance(w, str))
        try:
            return Codec(
                self._settings,
                Vocabulary.learn(source, shape.source_vocabulary),
                Vocabulary.learn(target, shape.target_vocabulary),
            )
        except RuntimeError as error:
            reason = str(error).rpartition("] ")[2] or "a side has no words in [text] scripts"
            raise ModelError(f"cannot learn a vocabulary: {reason}") from error

    def _epoch(self, random: Random) -> list[Example]:
        epoch: list[Example] = []
        for corpus, size in self._shares:
            whole, part = divmod(size, len(corpus))
            epoch += corpus * whole + random.sample(corpus, part)
        random.shuffle(epoch)
        return epoch
