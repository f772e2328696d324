"""Changes that make each reading of a pair new. They never alter the example that they get."""

from collections import Counter
from collections.abc import Sequence
from random import Random

from dhyan_model.text import SPACE, Kind
from dhyan_model.training.example import FINAL_MARKS, STOP, Example, Hole, Link, Word, bare
from dhyan_model.training.recipe import Noise
from dhyan_model.training.spelling import Speller

_FUNCTION_WORDS = 200  # the commonest target words, which are never terms or borrowed
_JOINABLE_WORDS = 16


class Noiser:
    def __init__(self, noise: Noise, speller: Speller, examples: Sequence[Example]) -> None:
        self._noise = noise
        self._speller = speller
        self._examples = examples
        targets = Counter(word for example in examples for word in example.target)
        self._common = {word for word, _ in targets.most_common(_FUNCTION_WORDS)}
        self._names = _name_pool(examples, speller) if noise.names else []
        stops = {mark: targets[mark] for mark in (STOP, "।")}
        self._stop = max(stops, key=stops.__getitem__)

    def vary(self, example: Example, random: Random) -> Example:
        example = self._copy(example, random)
        if random.random() < self._noise.joins:
            self._join(example, self._copy(random.choice(self._examples), random), random)
        if random.random() < self._noise.terms:
            self._hide_terms(example, random)
        if self._noise.echoes and random.random() < self._noise.echoes:
            _echo(example)
        elif random.random() < self._noise.spelling:
            self._respell(example, random)
        if random.random() < self._noise.punctuation:
            _toggle_final_mark(example)
        self._mirror_final_mark(example)
        if random.random() < self._noise.extras:
            _add_extra(example, random)
        return example

    def _copy(self, example: Example, random: Random) -> Example:
        """A copy, in which names may be others."""
        copy = Example(example.source[:], example.target[:], example.links, example.names)
        if example.names and random.random() < self._noise.names:
            for i, j in example.names:
                copy.source[i], name = random.choice(self._names)
                copy.target[j] = SPACE * _spaced(copy.target[j]) + name
        return copy

    def _join(self, first: Example, second: Example, random: Random) -> None:
        """Runs two sentences together, as chat does. Only the target always shows the seam."""
        if max(len(first.source), len(second.source)) > _JOINABLE_WORDS:
            return
        if first.target[-1] not in FINAL_MARKS or any(isinstance(w, Hole) for w in second.source):
            return
        if first.source[-1] in FINAL_MARKS and len(first.source) > 1:
            if random.random() < 0.7:
                _drop_last_source_word(first)
            else:
                first.source[-1] = ","
        sizes = len(first.source), len(first.target)
        first.links = first.links + _shifted(second.links, *sizes)
        first.names = first.names + _shifted(second.names, *sizes)
        first.source += second.source
        first.target += second.target

    def _hide_terms(self, example: Example, random: Random) -> None:
        """Turns a word or two into placeholders, as a glossary or a template variable does."""
        links = list({*self._content_links(example), *example.names})
        for i, j in random.sample(links, min(len(links), random.choice((1, 1, 2, 3)))):
            if bare(example.source[i]) and bare(example.target[j]):
                example.source[i] = Hole(Kind.TEXT, -2 - i)
                example.target[j] = Hole(Kind.TEXT, -2 - i, _spaced(example.target[j]))
                example.links = [(i, j), *(link for link in example.links if link[1] != j)]

    def _respell(self, example: Example, random: Random) -> None:
        respell = self._speller.respell
        example.source = [respell(w, random) if isinstance(w, str) else w for w in example.source]
        borrowed = [link for link in example.names if random.random() < 0.8]
        if self._noise.borrowing and random.random() < 0.5:
            chance = 2 * self._noise.borrowing
            borrowed += (link for link in self._content_links(example) if random.random() < chance)
        for i, j in borrowed:
            if bare(example.source[i]) and bare(example.target[j]):
                example.source[i] = bare(example.target[j]).lower()

    def _content_links(self, example: Example) -> list[Link]:
        """Links between a rarer target word and a source word, neither of which has another."""
        sources, targets = [i for i, _ in example.links], [j for _, j in example.links]
        return [
            (i, j)
            for i, j in example.links
            if example.target[j] not in self._common
            and bare(example.target[j]).isalpha()
            and sources.count(i) == targets.count(j) == 1
        ]

    def _mirror_final_mark(self, example: Example) -> None:
        """A final stop comes out only where one went in. A question keeps its mark anyway."""
        source, target = example.source[-1], example.target[-1]
        if source in FINAL_MARKS and _is_word(target):
            example.target.append(self._stop if source == STOP else source)
        elif source == "?" and target in FINAL_MARKS:
            example.target[-1] = "?"
        elif _is_word(source) and target in (self._stop, "!") and len(example.target) > 1:
            example.target.pop()
            example.links = [link for link in example.links if link[1] < len(example.target)]


def _echo(example: Example) -> None:
    """Makes the target its own source, which teaches the copying of names and borrowed words."""
    example.source = [bare(word).lower() or word for word in example.target]
    example.links = [(j, j) for j in range(len(example.target))]
    example.names = []


def _add_extra(example: Example, random: Random) -> None:
    """Puts an emoji, link or handle before or after the sentence."""
    hole = Hole(random.choice((Kind.EMOJI, Kind.EMOJI, Kind.TEXT)), key=-1)
    before = random.random() < 0.3
    i, j = (0, 0) if before else (len(example.source), len(example.target))
    example.links = [(i, j), *_shifted(example.links, before, before)]
    example.source.insert(i, hole)
    example.target.insert(j, hole)


def _toggle_final_mark(example: Example) -> None:
    if _is_word(example.source[-1]):
        example.source.append("?" if example.target[-1] == "?" else STOP)
    elif example.source[-1] in FINAL_MARKS and len(example.source) > 1:
        _drop_last_source_word(example)


def _drop_last_source_word(example: Example) -> None:
    example.source.pop()
    example.links = [link for link in example.links if link[0] < len(example.source)]


def _name_pool(examples: Sequence[Example], speller: Speller) -> list[tuple[str, str]]:
    """The corpus's names, and spelled-out words that it never uses, which stand in for more."""
    names = {(bare(e.source[i]), bare(e.target[j])) for e in examples for i, j in e.names}
    used = {word for example in examples for word in example.source}
    unused = [
        (word, max(spellings, key=spellings.__getitem__).title())
        for word, spellings in speller.known.items()
        if word not in used and len(word) <= 12
    ]
    return sorted(names) + unused


def _shifted(links: Sequence[Link], sources: int, targets: int) -> list[Link]:
    return [(i + sources, j + targets) for i, j in links]


def _spaced(word: Word) -> bool:
    return word.startswith(SPACE) if isinstance(word, str) else word.spaced


def _is_word(word: Word) -> bool:
    return isinstance(word, Hole) or bare(word)[:1].isalpha()
