"""Both clients against a real server with the toy model."""

import asyncio
import dataclasses

import numpy as np
import pytest

import dhyan_client as dc
from tests import toy
from tests.servers import eventually

TEXTS = ["lal ghar pani. nila phul din.\n\nchai kitab dost.", "", "raat nadi hara"]


def test_a_result_is_plain_and_frozen_with_its_matrix_as_an_array(client):
    result = client.translate("lal ghar pani")
    assert result.text == toy.translate("lal ghar pani")
    [model] = client.models()
    assert (result.model, result.model_version) == (model.name, model.version)
    [sentence] = result.sentences
    best = sentence.best
    assert best.finish_reason is dc.FinishReason.END
    assert best.attention.dtype == np.float32
    assert best.attention.shape == (len(best.tokens), len(sentence.source_tokens))
    np.testing.assert_allclose(best.attention.sum(axis=1), 1, atol=1e-4)
    with pytest.raises(dataclasses.FrozenInstanceError):
        best.text = ""
    with pytest.raises(ValueError, match="read-only"):
        best.attention[0, 0] = 0


def test_options_reach_the_server(client):
    options = dc.Options(beam_size=3, num_hypotheses=2, attention="words", offset_unit="utf8")
    [sentence] = client.translate("लाल ghar", options).sentences
    assert len(sentence.hypotheses) == 2
    assert [(token.text, token.end) for token in sentence.source_tokens[:2]] == [
        ("लाल", 9),
        ("ghar", 14),
    ]
    assert len(client.translate("lal ghar. nila phul.", dc.Options(split="none")).sentences) == 1


def test_a_notebook_gets_a_picture_only_where_there_is_a_matrix(client):
    assert ">ghar<" in client.translate("lal ghar", dc.Options(attention="words"))._repr_svg_()
    bare = client.translate("lal ghar", dc.Options(attention="none"))
    assert bare.sentences[0].best.attention is None
    assert bare._repr_svg_() is None


def test_a_stream_joins_to_the_translations(client):
    chunks = list(client.stream(TEXTS))
    joined = ["".join(chunk.text for chunk in chunks if chunk.text_index == i) for i in range(3)]
    assert joined == [translation.text for translation in client.translate(TEXTS)]
    assert [chunk.text_index for chunk in chunks if chunk.end_of_text] == [0, 1, 2]


def test_closing_a_stream_cancels_it(client, toy_server):
    def cancelled():
        labels = {"method": "StreamTranslation", "code": "CANCELLED"}
        return toy_server.metric("dhyan_request_duration_seconds_count", **labels)

    before = cancelled()
    stream = client.stream("lal ghar pani. " * 13_000)
    next(stream)
    stream.close()
    assert eventually(cancelled) == before + 1


def test_the_servers_refusals_are_typed(client):
    with pytest.raises(dc.ModelNotFoundError, match="klingon"):
        client.translate("lal", model="klingon")
    with pytest.raises(dc.InvalidRequestError, match="beam_size"):
        list(client.stream("lal", dc.Options(beam_size=0)))


def test_the_asyncio_client_gives_the_same_answers(client, toy_server):
    pairs = [("lal ghar", "house red")]

    async def answers():
        async with dc.AsyncClient(toy_server.address) as other:
            chunks = [chunk async for chunk in other.stream(TEXTS)]
            calls = other.translate(TEXTS), other.align(pairs), other.models(), other.health()
            return chunks, *await asyncio.gather(*calls)

    chunks, translations, [alignment], models, healthy = asyncio.run(answers())
    assert [chunk.text for chunk in chunks] == [chunk.text for chunk in client.stream(TEXTS)]
    assert [each.text for each in translations] == [each.text for each in client.translate(TEXTS)]
    expected = client.align(pairs)[0].sentence.best.attention
    np.testing.assert_allclose(alignment.sentence.best.attention, expected, atol=1e-5)
    assert models == client.models()
    assert healthy is True
