"""Mends English that a corpus lower-cased or tokenised, so that the model does not learn that."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

_WORD = re.compile(r"(?<![\w'’])[A-Za-z]+")
_INSIDE_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Za-z]+")
_SENTENCE_START = re.compile(r"(?:^|(?<=[.?!] ))[a-z]")
_QUESTION = re.compile(
    r"((what|who|where|when|why|how|which|whose)(?!( [a-z]+)? to\b| an? )"
    r"|is|are|am|was|were|does|did|can|could|will|would|should|has|(do|have) (i|you|we|they))\b",
    re.IGNORECASE,
)
_REPAIRS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in [
        (r"\s+", " "),
        (r" ?['’] ?(s|t|m|d|re|ve|ll|clock)\b", r"'\1"),
        (r" n't\b", "n't"),
        (r"\b(do|does|did|is|are|was|has|have|could|would|should|ca)nt\b", r"\1n't"),
        (r"\b(what|how|that|there|where)s\b", r"\1's"),
        (r"\bim\b", "I'm"),
        (r"\b([ap]) ?\. ?m\b( ?\.)?", r"\1m"),
        (r"(?<=\d) ?: ?(?=\d)", ":"),
        (r"(?<=\d)([ap]m)\b", r" \1"),
        (r"(?<=\w) - (?=\w)", "-"),
        (r" ([.,?!;:%)])", r"\1"),
        (r"([($]) ", r"\1"),
        (r"([?!])[?!]+", r"\1"),
    ]
]


class Tidier:
    """Learns the usual case of each word from well-written sentences."""

    def __init__(self, sentences: Iterable[str]) -> None:
        seen: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for sentence in sentences:
            for word in _INSIDE_SENTENCE.findall(sentence):
                seen[word.lower()][word] += 1
        self._usual = {word: forms.most_common(1)[0][0] for word, forms in seen.items()}

    def __call__(self, text: str) -> str:
        for pattern, replacement in _REPAIRS:
            text = pattern.sub(replacement, text)
        text = _WORD.sub(self._recase, text.lower() if text.isupper() else text)
        text = _SENTENCE_START.sub(lambda letter: letter[0].upper(), text)
        if _QUESTION.match(text) and not re.search(r"[.?!] |[?!]$", text):
            return text.removesuffix(".") + "?"
        return text

    def _recase(self, match: re.Match[str]) -> str:
        """A capitalised word may be a name, so only lower case and shouting are overruled."""
        word = match[0]
        return self._usual.get(word.lower(), word) if word.islower() or word.isupper() else word
