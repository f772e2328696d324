"""The whole way: a model is trained, exported and served, and the client sees what it learned."""

import pytest

from dhyan_client import Client, Options
from tests import toy
from tests.servers import Server


@pytest.fixture(scope="module")
def client(tiny_bundle):
    with Server("--model", tiny_bundle) as server, Client(server.address) as client:
        yield client


@pytest.mark.parametrize("beam_size", [1, 4])
def test_it_learned_to_translate(client, beam_size):
    sources = toy.held_out()
    translations = client.translate(sources, Options(beam_size=beam_size))
    right = [t.text.lower() == toy.translate(s) for s, t in zip(sources, translations, strict=True)]
    assert sum(right) >= 0.9 * len(sources)


def test_it_learned_where_to_look(client):
    """The toy language reverses its words, so attention that lags or leads misses every time."""
    options = Options(attention="words")
    looked_right = []
    for translation in client.translate(toy.held_out(), options):
        [sentence] = translation.sentences
        for word, row in zip(sentence.best.tokens, sentence.best.attention, strict=True):
            if word.text.isalpha():
                brightest = sentence.source_tokens[row.argmax()]
                looked_right.append(toy.translate(brightest.text) == word.text.lower())
    assert len(looked_right) > 150
    assert sum(looked_right) >= 0.9 * len(looked_right)
