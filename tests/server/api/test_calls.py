"""The four RPCs, their errors, health and reflection."""

import grpc
import numpy as np
import pytest
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from dhyan.v1 import translation_pb2 as pb
from dhyan_model.bundle import Bundle
from tests import toy
from tests.server.api import wire
from tests.server.api.wire import failure, request
from tests.servers import eventually

INVALID = grpc.StatusCode.INVALID_ARGUMENT


def matrix(hypothesis):
    attention = hypothesis.attention
    return np.reshape(attention.weights, (attention.rows, attention.columns))


def test_a_reply_has_every_field(stub, tiny_bundle):
    text = "  lal ghar pani.\n\nnila phul din"
    reply = stub.Translate(request(text, "", beam_size=3, num_hypotheses=2))

    assert (reply.model, reply.model_version) == ("toy", Bundle.open(tiny_bundle).version)
    translation, blank = reply.translations
    assert blank == pb.Translation()
    assert translation.text.lower() == "  water house red.\n\nday flower blue"
    sources = [text[s.source_span.start : s.source_span.end] for s in translation.sentences]
    assert sources == ["lal ghar pani.", "nila phul din"]
    for sentence in translation.sentences:
        best, second = sentence.hypotheses
        assert best.score > second.score
        assert best.finish_reason == pb.FINISH_REASON_END
        assert translation.text[sentence.target_span.start : sentence.target_span.end] == best.text
        assert all(text[t.start : t.end] == t.text for t in sentence.source_tokens[:-1])
        assert all(best.text[t.start : t.end] == t.text for t in best.tokens[:-1])
        assert best.score == pytest.approx(np.mean([t.log_prob for t in best.tokens]), abs=1e-5)
        assert matrix(best).shape == (len(best.tokens), len(sentence.source_tokens))
        assert matrix(best).sum(axis=1) == pytest.approx(1, abs=1e-4)
        assert best.links
        for link in best.links:
            word = text[link.source.start : link.source.end]
            assert toy.translate(word) == best.text[link.target.start : link.target.end].lower()
            assert 0 < link.weight <= 1


@pytest.mark.parametrize(
    ("unit", "end"),
    [
        ("OFFSET_UNIT_UNSPECIFIED", 10),
        ("OFFSET_UNIT_CODE_POINTS", 10),
        ("OFFSET_UNIT_UTF16", 11),
        ("OFFSET_UNIT_UTF8", 13),
    ],
)
def test_offset_units(stub, unit, end):
    reply = stub.Translate(request("lal 😀 ghar", offset_unit=unit))
    assert reply.translations[0].sentences[-1].source_span.end == end


def test_each_option_reaches_the_pipeline(stub):
    def translate(text, **options):
        return stub.Translate(request(text, **options)).translations[0]

    def best(text, **options):
        return translate(text, **options).sentences[0].hypotheses[0]

    bare = best("lal ghar", attention="ATTENTION_LEVEL_NONE")
    assert [field.name for field, _ in bare.ListFields()] == ["text", "score", "finish_reason"]
    words = translate("lalnila ghar", attention="ATTENTION_LEVEL_WORDS").sentences[0]
    assert [token.text for token in words.source_tokens] == ["lalnila", "ghar", "</s>"]
    summed = best("lal ghar", length_penalty=0)
    assert summed.score == pytest.approx(sum(t.log_prob for t in summed.tokens), abs=1e-5)
    assert len(translate("lal ghar. nila pani.").sentences) == 2
    assert len(translate("lal ghar. nila pani.", split="SPLIT_NONE").sentences) == 1
    html = translate("<p>lal ghar pani</p>", format="TEXT_FORMAT_HTML")
    assert html.text.lower() == "<p>water house red</p>"
    assert "Villa" in best("lal ghar", glossary=[{"source": "ghar", "target": "Villa"}]).text
    assert best("lal ghar", target_prefix="river").text.startswith("river")


def test_align_scores_a_translation_as_translate_did(stub):
    source = "lal ghar pani"
    [found] = stub.Translate(request(source)).translations[0].sentences[0].hypotheses
    reply = stub.Align(pb.AlignRequest(pairs=[{"source": source, "target": found.text}]))
    [forced] = reply.sentences[0].hypotheses

    assert (reply.model, forced.finish_reason) == ("toy", pb.FINISH_REASON_FORCED)
    assert forced.score == pytest.approx(found.score, abs=1e-4)
    assert matrix(forced) == pytest.approx(matrix(found), abs=1e-4)


def test_models_are_listed_and_chosen_by_name(stub):
    first, second = stub.ListModels(pb.ListModelsRequest()).models
    assert (first.name, first.source_language, first.target_language) == ("toy", "toy", "en")
    assert (first.provider, first.precision) == ("CPUExecutionProvider", "int8")
    assert (first.limits.max_texts, first.limits.max_reply_bytes) == (1024, 200_000)
    assert (second.name, second.limits.max_target_tokens) == ("terse", 2)

    reply = stub.Translate(request("lal ghar pani din raat", model="terse"))
    assert (reply.model, reply.model_version) == ("terse", second.version)
    assert reply.translations[0].sentences[0].hypotheses[0].finish_reason == pb.FINISH_REASON_LENGTH


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (request(*["lal"] * 1025), ["texts", "1025", "1024"]),
        (request("a" * 200_001), ["200001", "200000"]),
        (request("a" * 5_000_000), ["5000000", "200000"]),
        (request("a" * 9_000_000), ["bytes", "200000"]),
        (request("lal", beam_size=0), ["beam_size", "0"]),
        (request("lal", beam_size=17), ["beam_size", "17", "16"]),
        (request("lal", beam_size=2, num_hypotheses=3), ["num_hypotheses", "3"]),
        (request("lal", length_penalty=float("nan")), ["length_penalty", "nan"]),
        (request("lal", attention=9), ["attention", "9"]),
        (request("lal", "lal " * 300, split="SPLIT_NONE"), ["texts[1]", "128"]),
        (request(*toy.sentences(1000, seed=5)), ["200000", "StreamTranslation"]),
    ],
    ids=range(11),
)
def test_a_bad_request_is_told_the_cause(stub, bad, words):
    error = failure(stub.Translate, bad)
    assert error.code() == INVALID
    assert [word for word in words if word not in error.details()] == []


def test_bytes_that_are_no_request_are_the_callers_fault(server):
    with wire.channel(server.address) as channel:
        raw = channel.unary_unary("/dhyan.v1.TranslationService/Translate")
        error = failure(raw, b"\n\x02\xff\xfe")
    assert error.code() == INVALID
    assert "UTF-8" in error.details()


def test_an_unknown_model_is_not_found(stub):
    error = failure(stub.Translate, request("lal", model="ह" * 50_000))
    assert error.code() == grpc.StatusCode.NOT_FOUND
    assert "toy, terse" in error.details()


def test_abandoned_calls_end_on_the_server_too(server, stub, faults):
    def counted(code):
        return server.metric("dhyan_request_duration_seconds_count", code=code)

    expired, cancelled = counted("DEADLINE_EXCEEDED"), counted("CANCELLED")
    with faults.on("hold"):
        error = failure(stub.Translate, request("dost nadi 701"), timeout=0.3)
        assert error.code() == grpc.StatusCode.DEADLINE_EXCEEDED
        eventually(lambda: counted("DEADLINE_EXCEEDED") == expired + 1)

        call = stub.Translate.future(request("dost nadi hara 702"))
        eventually(lambda: server.metric("dhyan_admitted_tokens"))
        call.cancel()
        eventually(lambda: counted("CANCELLED") == cancelled + 1)
        eventually(lambda: server.metric("dhyan_admitted_tokens") == 0)


def test_health_has_four_names(server):
    assert wire.serving(server.address) == wire.HEALTH_NAMES


def test_reflection_describes_the_service(server):
    with wire.channel(server.address) as channel:
        reflected = ProtoReflectionDescriptorDatabase(channel)
        assert {"dhyan.v1.TranslationService", "grpc.health.v1.Health"} < {
            *reflected.get_services()
        }
        [service] = reflected.FindFileContainingSymbol("dhyan.v1.TranslationService").service
    names = [method.name for method in service.method]
    assert names == ["Translate", "StreamTranslation", "Align", "ListModels"]
