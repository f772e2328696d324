"""From protobuf to results."""

from collections.abc import Iterable
from dataclasses import fields

import numpy as np
from numpy.typing import NDArray

from dhyan.v1 import translation_pb2 as pb
from dhyan_client.results import (
    Alignment,
    Chunk,
    FinishReason,
    Hypothesis,
    Limits,
    Link,
    Model,
    Sentence,
    Span,
    Token,
    Translation,
)

_FINISH_REASONS = {pb.FinishReason.Value(reason.value): reason for reason in FinishReason}


def translations(reply: pb.TranslateResponse) -> list[Translation]:
    model, version = reply.model, reply.model_version
    return [
        Translation(each.text, tuple(map(_sentence, each.sentences)), model, version)
        for each in reply.translations
    ]


def chunk(reply: pb.StreamTranslationResponse) -> Chunk:
    sentence = _sentence(reply.sentence) if reply.HasField("sentence") else None
    return Chunk(
        reply.text_index, reply.gap, sentence, reply.end_of_text, reply.model, reply.model_version
    )


def alignments(request: pb.AlignRequest, reply: pb.AlignResponse) -> list[Alignment]:
    return [
        Alignment(pair.source, pair.target, _sentence(sentence), reply.model, reply.model_version)
        for pair, sentence in zip(request.pairs, reply.sentences, strict=True)
    ]


def models(reply: pb.ListModelsResponse) -> list[Model]:
    return [
        Model(
            model.name,
            model.version,
            model.source_language,
            model.target_language,
            model.provider,
            model.precision,
            Limits(*(getattr(model.limits, limit.name) for limit in fields(Limits))),
        )
        for model in reply.models
    ]


def _sentence(message: pb.Sentence) -> Sentence:
    return Sentence(
        _span(message.source_span),
        _span(message.target_span),
        _tokens(message.source_tokens),
        tuple(map(_hypothesis, message.hypotheses)),
    )


def _hypothesis(message: pb.Hypothesis) -> Hypothesis:
    return Hypothesis(
        message.text,
        message.score,
        _FINISH_REASONS.get(message.finish_reason, FinishReason.UNSPECIFIED),
        _tokens(message.tokens),
        _matrix(message.attention) if message.HasField("attention") else None,
        tuple(Link(_span(link.source), _span(link.target), link.weight) for link in message.links),
    )


def _tokens(messages: Iterable[pb.Token]) -> tuple[Token, ...]:
    return tuple(Token(token.text, token.start, token.end, token.log_prob) for token in messages)


def _matrix(message: pb.Matrix) -> NDArray[np.float32]:
    matrix = np.array(message.weights, np.float32).reshape(message.rows, message.columns)
    matrix.flags.writeable = False
    return matrix


def _span(message: pb.Span) -> Span:
    return Span(message.start, message.end)
