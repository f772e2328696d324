"""From the pipeline's results to a reply's bytes.

Protobuf messages merge when their bytes are joined. So a reply is made of sentences that were
serialised as they came, its size is known all along, and a matrix goes in as it lies in memory.
"""

from collections.abc import Iterable, Iterator
from dataclasses import asdict

from dhyan.v1 import translation_pb2 as pb
from dhyan_server.errors import InvalidArgumentError
from dhyan_server.limits import Limits
from dhyan_server.models import Model
from dhyan_server.pipeline import FinishReason, Hypothesis, Part, Sentence

_FINISH_REASONS = {why: getattr(pb, f"FINISH_REASON_{why.name}") for why in FinishReason}


def translate(parts: Iterable[Part], model: Model, max_bytes: int) -> bytes:
    reply = pb.TranslateResponse(model=model.name, model_version=model.version).SerializeToString()
    translations, size = [], len(reply)
    text: list[str] = []
    sentences = bytearray()
    for _, gap, sentence, end_of_text in parts:
        text.append(gap)
        if sentence:
            text.append(sentence.hypotheses[0].text)
            sentences += _field(pb.Translation.SENTENCES_FIELD_NUMBER, _sentence(sentence))
        if end_of_text:
            translation = pb.Translation(text="".join(text)).SerializeToString() + sentences
            translations.append(_field(pb.TranslateResponse.TRANSLATIONS_FIELD_NUMBER, translation))
            size += len(translations[-1])
            text, sentences = [], bytearray()
        if size + len(sentences) > max_bytes:
            raise _too_large(size + len(sentences), max_bytes, "StreamTranslation has no limit")
    return b"".join([*translations, reply])


def stream(parts: Iterable[Part], model: Model) -> Iterator[bytes]:
    for text_index, gap, sentence, end_of_text in parts:
        message = pb.StreamTranslationResponse(
            text_index=text_index,
            gap=gap,
            end_of_text=end_of_text,
            model=model.name,
            model_version=model.version,
        ).SerializeToString()
        if sentence:
            message += _field(
                pb.StreamTranslationResponse.SENTENCE_FIELD_NUMBER, _sentence(sentence)
            )
        yield message


def align(parts: Iterable[Part], model: Model, max_bytes: int) -> bytes:
    reply = bytearray(
        pb.AlignResponse(model=model.name, model_version=model.version).SerializeToString()
    )
    for part in parts:
        assert part.sentence
        reply += _field(pb.AlignResponse.SENTENCES_FIELD_NUMBER, _sentence(part.sentence))
        if len(reply) > max_bytes:
            raise _too_large(len(reply), max_bytes, "send fewer pairs")
    return bytes(reply)


def list_models(models: Iterable[Model], limits: Limits) -> bytes:
    reply = pb.ListModelsResponse()
    for model in models:
        description = model.description
        reply.models.add(
            name=model.name,
            version=model.version,
            source_language=description.source_language,
            target_language=description.target_language,
            provider=model.engine.provider,
            precision=model.engine.precision,
            limits=pb.Limits(
                **asdict(limits),
                max_source_tokens=description.max_source_tokens,
                max_target_tokens=description.max_target_tokens,
            ),
        )
    return reply.SerializeToString()


def _sentence(sentence: Sentence) -> bytes:
    # Setting fields one by one is a fifth faster than passing them as keywords.
    message = pb.Sentence()
    source, target = message.source_span, message.target_span
    source.start, source.end = sentence.source_span
    target.start, target.end = sentence.target_span
    add_token = message.source_tokens.add
    for fields in zip(*sentence.source_tokens, strict=True):
        token = add_token()
        token.text, token.start, token.end = fields
    for hypothesis in sentence.hypotheses:
        _fill(message.hypotheses.add(), hypothesis)
    return message.SerializeToString()


def _fill(message: pb.Hypothesis, hypothesis: Hypothesis) -> None:
    message.text, message.score = hypothesis.text, hypothesis.score
    message.finish_reason = _FINISH_REASONS[hypothesis.finish_reason]
    add_token, add_link = message.tokens.add, message.links.add
    for fields in zip(*hypothesis.tokens, hypothesis.log_probs, strict=True):
        token = add_token()
        token.text, token.start, token.end, token.log_prob = fields
    for ends in hypothesis.links:
        link = add_link()
        source, target = link.source, link.target
        source.start, source.end, target.start, target.end, link.weight = ends
    if hypothesis.attention is not None:
        matrix = message.attention
        matrix.rows, matrix.columns = hypothesis.attention.shape
        weights = hypothesis.attention.astype("<f4", copy=False).tobytes()
        matrix.MergeFromString(_field(pb.Matrix.WEIGHTS_FIELD_NUMBER, weights))


def _field(number: int, content: bytes) -> bytes:
    """A length-delimited field on the wire: its tag, its length as a varint, and its content."""
    head, length = [number << 3 | 2], len(content)
    while length > 0x7F:
        head.append(length & 0x7F | 0x80)
        length >>= 7
    return bytes([*head, length]) + content


def _too_large(size: int, limit: int, advice: str) -> InvalidArgumentError:
    return InvalidArgumentError(
        f"the reply has reached {size} bytes; the limit is {limit}; {advice}"
    )
