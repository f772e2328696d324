"""Other ways to spell a source word: those that people gave, and those that rules suggest."""

import re
from collections import Counter, defaultdict
from random import Random

from dhyan_model.errors import ModelError
from dhyan_model.text import TextSettings
from dhyan_model.text.normalise import source_form
from dhyan_model.training.recipe import Noise
from dhyan_model.training.tsv import is_header, read_rows

_CHOICES = 12  # spellings drawn once for each word, so that choosing one is a look-up
_FROM_RULES = 0.25  # even where people gave spellings


class Speller:
    def __init__(self, noise: Noise, settings: TextSettings) -> None:
        self._rules = [(re.compile(old), new, chance) for old, new, chance in noise.spelling_rules]
        self._choices: dict[str, list[str]] = {}
        self.known: defaultdict[str, dict[str, float]] = defaultdict(dict)
        for path in noise.spelling_files:
            counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
            for line, (word, spelling, count) in read_rows(path, "utf-8", columns=3):
                if not counts and is_header([word, spelling, count]):
                    continue
                if not count.isdecimal() or not int(count):
                    raise ModelError(f"{path}:{line}: the count {count!r} is not a positive number")
                if spelling.isalpha():
                    counts[word][spelling.lower()] += int(count)
            for word, spellings in counts.items():
                weights = self.known[source_form(word, settings).text]
                for spelling, seen in spellings.items():
                    # Every file has an equal say, and the root gives rare spellings a chance.
                    weights[spelling] = weights.get(spelling, 0) + (seen / spellings.total()) ** 0.5

    def respell(self, word: str, random: Random) -> str:
        if word not in self._choices:
            self._choices[word] = [self._draw(word, random) for _ in range(_CHOICES)]
        choices, index = self._choices[word], int(random.random() * _CHOICES)
        if random.random() < 0.1:  # a common word keeps meeting new spellings
            choices[index] = self._draw(word, random)
        return choices[index]

    def _draw(self, word: str, random: Random) -> str:
        weights = self.known.get(word)
        if weights and random.random() > _FROM_RULES:
            return random.choices(list(weights), list(weights.values()))[0]
        for pattern, replacement, chance in self._rules:
            if random.random() < chance:
                word = pattern.sub(replacement, word) or word
        return word
