"""sacreBLEU's corpus scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex
from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

_PUNCTUATION = regex.compile(r"\p{P}+")


@dataclass(frozen=True)
class Score:
    score: float
    signature: str


def scores(
    hypotheses: Sequence[str], references: Sequence[str], lowercase: bool, punctuation: bool
) -> dict[str, Score]:
    suffix = ""
    if not punctuation:
        # A space takes its place, so that "it's", "it 's" and "it ' s" agree.
        hypotheses = [_PUNCTUATION.sub(" ", text) for text in hypotheses]
        references = [_PUNCTUATION.sub(" ", text) for text in references]
        suffix = "|punctuation:no"
    metrics = {"BLEU": BLEU(lowercase=lowercase), "chrF": CHRF(lowercase=lowercase)}
    results = {}
    for name, metric in metrics.items():
        score = metric.corpus_score(hypotheses, [references]).score
        results[name] = Score(score, f"{metric.get_signature()}{suffix}")
    return results
