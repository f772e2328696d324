"""The checks that a request passes before any work is done."""

import math
from collections.abc import Sequence

from dhyan_server.errors import InvalidArgumentError, check_limit
from dhyan_server.limits import Limits
from dhyan_server.pipeline.options import Options, Pair, TextFormat

MAX_LENGTH_PENALTY = 10
MAX_TERM_CHARACTERS = 200  # a target is copied for every match, so this bounds the reply


def check_translation(texts: Sequence[str], options: Options, limits: Limits) -> None:
    check_limit("texts", len(texts), "entries", limits.max_texts)
    _check_characters("texts", list(map(len, texts)), limits)
    _check_options(options, limits)
    if options.target_prefix:
        field = "options.target_prefix"
        if len(texts) != 1:
            raise InvalidArgumentError(f"{field} needs exactly 1 text; texts has {len(texts)}")
        if options.format is TextFormat.HTML:
            raise InvalidArgumentError(f"{field} needs plain text; options.format is HTML")
        check_limit(field, len(options.target_prefix), "characters", limits.max_characters)


def check_alignment(pairs: Sequence[Pair], options: Options, limits: Limits) -> None:
    check_limit("pairs", len(pairs), "entries", limits.max_texts)
    _check_characters("pairs", [len(source) + len(target) for source, target in pairs], limits)
    _check_options(options, limits)
    for field, misplaced in [
        ("beam_size", options.beam_size not in (None, 1)),
        ("num_hypotheses", options.num_hypotheses != 1),
        ("format", options.format is TextFormat.HTML),
        ("target_prefix", options.target_prefix),
    ]:
        if misplaced:
            raise InvalidArgumentError(f"options.{field} does not apply to Align; leave it unset")


def _check_characters(field: str, lengths: list[int], limits: Limits) -> None:
    if sum(lengths) > limits.max_characters:
        longest = max(lengths)
        name = f"{field}[{lengths.index(longest)}]"
        check_limit(name, longest, "characters", limits.max_characters)
        check_limit(field, sum(lengths), "characters in all", limits.max_characters)


def _check_options(options: Options, limits: Limits) -> None:
    if options.beam_size is None:
        _check_range("num_hypotheses", options.num_hypotheses, 1, limits.max_beam_size)
    else:
        _check_range("beam_size", options.beam_size, 1, limits.max_beam_size)
        _check_range("num_hypotheses", options.num_hypotheses, 1, options.beam_size, " (beam_size)")
    _check_range("length_penalty", options.length_penalty, 0, MAX_LENGTH_PENALTY)
    if options.glossary:
        _check_glossary(options.glossary, limits)


def _check_range(name: str, value: float, least: int, most: int, why: str = "") -> None:
    if not least <= value <= most:
        shown = f"{value:g}" if isinstance(value, float) and math.isfinite(value) else value
        raise InvalidArgumentError(
            f"options.{name} is {shown}; it must be from {least} to {most}{why}"
        )


def _check_glossary(glossary: Sequence[Pair], limits: Limits) -> None:
    check_limit("options.glossary", len(glossary), "entries", limits.max_glossary_entries)
    first_uses: dict[str, int] = {}
    for index, (source, target) in enumerate(glossary):
        entry = f"options.glossary[{index}]"
        for field, text in [(f"{entry}.source", source), (f"{entry}.target", target)]:
            check_limit(field, len(text), "characters", MAX_TERM_CHARACTERS)
            if not text.strip():
                raise InvalidArgumentError(f"{field} is blank")
        first = first_uses.setdefault(source, index)
        if glossary[first][1] != target:
            raise InvalidArgumentError(
                f"{entry} has the source of options.glossary[{first}], but another target"
            )
