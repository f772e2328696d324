"""From a caller's arguments to protobuf."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from dhyan.v1 import translation_pb2 as pb
from dhyan_client.errors import InvalidRequestError
from dhyan_client.options import Options

_Request = TypeVar("_Request", pb.TranslateRequest, pb.StreamTranslationRequest)


def for_texts(
    kind: type[_Request], texts: str | Iterable[str], model: str, options: Options | None
) -> _Request:
    texts = [texts] if isinstance(texts, str) else list(texts)
    with _encodable():
        return kind(texts=texts, model=model, options=_options(options))


def for_pairs(
    pairs: Iterable[tuple[str, str]], model: str, options: Options | None
) -> pb.AlignRequest:
    with _encodable():
        messages = [pb.Pair(source=source, target=target) for source, target in pairs]
        return pb.AlignRequest(pairs=messages, model=model, options=_options(options))


def _options(options: Options | None) -> pb.Options | None:
    if options is None:
        return None
    message = pb.Options(
        beam_size=options.beam_size,
        num_hypotheses=options.num_hypotheses,
        length_penalty=options.length_penalty,
        glossary=[pb.GlossaryEntry(source=s, target=t) for s, t in options.glossary.items()],
        target_prefix=options.target_prefix,
    )
    if options.attention:
        message.attention = pb.AttentionLevel.Value(f"ATTENTION_LEVEL_{options.attention.upper()}")
    if options.offset_unit:
        message.offset_unit = pb.OffsetUnit.Value(f"OFFSET_UNIT_{options.offset_unit.upper()}")
    if options.split:
        message.split = pb.Split.Value(f"SPLIT_{options.split.upper()}")
    if options.format:
        message.format = pb.TextFormat.Value(f"TEXT_FORMAT_{options.format.upper()}")
    return message


@contextmanager
def _encodable() -> Iterator[None]:
    """Protobuf refuses lone surrogates, numbers past 32 bits and unknown enum names."""
    try:
        yield
    except ValueError as error:
        raise InvalidRequestError(f"the request cannot be encoded: {error}") from error
