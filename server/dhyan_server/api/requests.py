"""From a request's bytes to what the pipeline takes."""

from collections.abc import Mapping
from enum import Enum
from typing import Generic, TypeVar

from google.protobuf.message import DecodeError, Message

from dhyan.v1 import translation_pb2 as pb
from dhyan_server.errors import InvalidArgumentError, check_limit
from dhyan_server.limits import Limits
from dhyan_server.pipeline import AttentionLevel, OffsetUnit, Options, Split, TextFormat

_Request = TypeVar("_Request", bound=Message)
_Member = TypeVar("_Member", bound=Enum)

_DEFAULTS = Options()


def max_request_bytes(limits: Limits) -> int:
    """Well past any legal request, so that one a little too large is told its exact fault."""
    entries = limits.max_texts + limits.max_glossary_entries
    return max(8 * 2**20, 16 * (limits.max_characters + entries))


def parse(kind: type[_Request], content: bytes, limits: Limits) -> _Request:
    """gRPC would parse it for us, but would call a failure INTERNAL."""
    if len(content) > max_request_bytes(limits):
        raise InvalidArgumentError(
            f"the request has {len(content)} bytes; the limit is {limits.max_texts} texts and"
            f" {limits.max_characters} characters"
        )
    try:
        return kind.FromString(content)
    except DecodeError as error:
        raise InvalidArgumentError(
            f"the request is not a {kind.__name__}, or a string in it is not UTF-8"
        ) from error


class _EnumField(Generic[_Member]):
    """The proto's names are the pipeline's with a prefix, and 0 stands for the default."""

    def __init__(self, name: str, numbers: Mapping[str, int], default: _Member) -> None:
        self._name = name
        self._members = {0: default}
        prefix = next(iter(numbers)).removesuffix("UNSPECIFIED")
        self._members |= {numbers[prefix + member.name]: member for member in type(default)}

    def __call__(self, number: int) -> _Member:
        if number not in self._members:
            raise InvalidArgumentError(
                f"options.{self._name} is {number}; this server knows 0 to {max(self._members)}"
            )
        return self._members[number]


_attention = _EnumField("attention", dict(pb.AttentionLevel.items()), AttentionLevel.TOKENS)
_offset_unit = _EnumField("offset_unit", dict(pb.OffsetUnit.items()), OffsetUnit.CODE_POINTS)
_split = _EnumField("split", dict(pb.Split.items()), Split.SENTENCES)
_format = _EnumField("format", dict(pb.TextFormat.items()), TextFormat.PLAIN)


def options(given: pb.Options, limits: Limits) -> Options:
    check_limit("options.glossary", len(given.glossary), "entries", limits.max_glossary_entries)
    has = given.HasField
    return Options(
        given.beam_size if has("beam_size") else _DEFAULTS.beam_size,
        given.num_hypotheses if has("num_hypotheses") else _DEFAULTS.num_hypotheses,
        given.length_penalty if has("length_penalty") else _DEFAULTS.length_penalty,
        _attention(given.attention),
        _offset_unit(given.offset_unit),
        _split(given.split),
        _format(given.format),
        [(entry.source, entry.target) for entry in given.glossary],
        given.target_prefix,
    )
