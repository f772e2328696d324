"""What the model cannot get right in English, because it does not see it."""

_ORDINALS = {"1": "st", "2": "nd", "3": "rd"}
_CLAUSE_OPENERS = frozenset(
    "a after also although an and as at because before but by for from he her his how if in is it"
    " its my now of on or our she since so that the their then there these they this those to was"
    " we what when where which while who why with you your".split()
)


def mend_ordinal(number: str, suffix: str) -> str:
    """The model saw a placeholder, and so writes 21th."""
    if suffix not in ("st", "nd", "rd", "th"):
        return suffix
    return "th" if number[-2:-1] == "1" else _ORDINALS.get(number[-1], "th")


def continue_sentence(text: str) -> str:
    """The model takes a later piece of a long sentence for a new one, and gives it a capital."""
    first_word = text.partition(" ")[0].partition("'")[0].rstrip(",")
    return text[0].lower() + text[1:] if first_word.lower() in _CLAUSE_OPENERS else text
