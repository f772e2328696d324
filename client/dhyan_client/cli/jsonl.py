"""Results as JSON Lines that protobuf's own JSON parser reads back."""

from typing import Any

import msgspec
import numpy as np

from dhyan_client.results import Hypothesis, Sentence, Translation

# A float32 near 1 holds no more.
_DECIMALS = 7


def line(value: object) -> str:
    return msgspec.json.encode(value).decode() + "\n"


def translation(result: Translation) -> dict[str, Any]:
    return {"text": result.text, "sentences": list(map(sentence, result.sentences))}


def sentence(result: Sentence) -> dict[str, Any]:
    return {
        "source_span": result.source_span,
        "target_span": result.target_span,
        "source_tokens": result.source_tokens,
        "hypotheses": list(map(_hypothesis, result.hypotheses)),
    }


def _hypothesis(result: Hypothesis) -> dict[str, Any]:
    fields = {
        "text": result.text,
        "score": result.score,
        "finish_reason": result.finish_reason,
        "tokens": result.tokens,
        "links": result.links,
    }
    if result.attention is not None:
        rows, columns = result.attention.shape
        weights = result.attention.astype(np.float64).round(_DECIMALS).ravel().tolist()
        fields["attention"] = {"rows": rows, "columns": columns, "weights": weights}
    return fields
