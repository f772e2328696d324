"""Devanagari in Latin letters, close to how people type Hindi."""

from dataclasses import dataclass


def _table(letters: str, spellings: str) -> dict[str, str]:
    return dict(zip(letters, spellings.split(), strict=True))


_CONSONANTS = _table(
    "कखगघङचछजझञटठडढणतथदधनपफबभमयरलळवशषसह",
    "k kh g gh n ch chh j jh n t th d dh n t th d dh n p ph b bh m y r l l v sh sh s h",
)
_WITH_NUKTA = _table("जफ", "z f")
_VOWELS = _table("अआइईउऊऋॠऍऎएऐऑऒओऔॲ", "a aa i ee u oo ri ri e e e ai o o o au a")
_VOWEL_SIGNS = _table("ािीुूृॄॅॆेैॉॊोौ", "aa i ee u oo ri ri e e e ai o o o au")
_SHORT = {"aa": "a", "ee": "i", "oo": "u"}
_NUKTA, _VIRAMA, _VISARGA, _NASALS = "\u093c", "\u094d", "\u0903", "\u0901\u0902"
_OTHERS = {"ॐ": "om", "ऽ": "", _VISARGA: "h"}
# A consonant that another follows directly, where the pair has its own spelling.
_CONJUNCTS = {("j", "ञ"): ("g", "y"), ("ch", "च"): ("c", "ch"), ("ch", "छ"): ("c", "chh")}


@dataclass(slots=True)
class _Syllable:
    position: int  # of its first character
    consonant: str
    vowel: str
    inherent: bool = False  # the vowel is the unwritten "a", which speech may drop
    nasal: bool = False


def romanise(word: str) -> list[str]:
    """What each character of a decomposed word becomes. Other scripts pass through."""
    spelled = [""] * len(word)
    syllables: list[_Syllable] = []
    none_yet = _Syllable(0, "", "")
    for position, char in enumerate(word):
        last = syllables[-1] if syllables else none_yet
        if char in _CONSONANTS:
            consonant = _CONSONANTS[char]
            if not last.vowel and (last.consonant, char) in _CONJUNCTS:
                last.consonant, consonant = _CONJUNCTS[last.consonant, char]
            syllables.append(_Syllable(position, consonant, "a", inherent=True))
        elif char in _VOWELS:
            glide = "y" if char == "ए" and last.vowel else ""  # गए and गये are one word
            last.inherent = False
            syllables.append(_Syllable(position, glide, _VOWELS[char]))
        elif char in _VOWEL_SIGNS or char == _VIRAMA:
            last.vowel, last.inherent = _VOWEL_SIGNS.get(char, ""), False
        elif char == _NUKTA:
            last.consonant = _WITH_NUKTA.get(word[last.position], last.consonant)
        elif char in _NASALS:
            last.nasal, last.inherent = True, False
        else:
            last.inherent &= char != _VISARGA
            spelled[position] = _OTHERS.get(char, char)
    if syllables:
        _drop_schwas(syllables)
        _shorten_ending(syllables)
    for index, syllable in enumerate(syllables):
        before_lips = index + 1 < len(syllables) and syllables[index + 1].consonant in ("p", "b")
        nasal = ("m" if before_lips else "n") if syllable.nasal else ""
        spelled[syllable.position] = syllable.consonant + syllable.vowel + nasal
    return spelled


def _drop_schwas(syllables: list[_Syllable]) -> None:
    """Drops the inherent vowel at the end of a word, and between two spoken syllables."""
    last = syllables[-1]
    if len(syllables) > 1 and last.inherent:
        closes_cluster = not syllables[-2].vowel and last.consonant in ("r", "y", "v")  # mitra
        last.vowel = "a" if closes_cluster else ""
    for index in range(len(syllables) - 2, 0, -1):
        before, this, after = syllables[index - 1 : index + 2]
        if this.inherent and before.vowel and after.vowel:
            this.vowel = ""


def _shorten_ending(syllables: list[_Syllable]) -> None:
    """People type "karta" and "nahin", not "kartaa" and "naheen"; and में as "mein"."""
    last = syllables[-1]
    if last.nasal and (len(syllables), last.consonant, last.vowel) == (1, "m", "e"):
        last.vowel = "ei"
    elif not (last.nasal and last.vowel == "aa"):
        last.vowel = _SHORT.get(last.vowel, last.vowel)
