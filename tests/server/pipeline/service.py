"""A pipeline on a real engine. Every reply that passes through is held to the contract."""

from typing import NamedTuple

from dhyan_server.engine import Engine, EngineSettings
from dhyan_server.limits import Limits
from dhyan_server.pipeline import Options, Pipeline, TextFormat
from tests.server.pipeline import contract


class Translation(NamedTuple):
    text: str
    sentences: list

    @property
    def best(self):
        (sentence,) = self.sentences
        return sentence.hypotheses[0]


class Service:
    def __init__(self, bundle):
        self.bundle = bundle
        self.engine = Engine(bundle, EngineSettings(threads=1, cache_bytes=0))
        self.pipeline = Pipeline(bundle, self.engine, Limits(), beam_size=2)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.engine.close()

    def translate_all(self, texts, **options):
        options = Options(**options)
        translations, text, sentences = [], "", []
        for index, gap, sentence, end_of_text in self.pipeline.translate(texts, options).parts():
            assert index == len(translations)
            assert sentence or end_of_text
            text += gap + (sentence.hypotheses[0].text if sentence else "")
            sentences += [sentence] if sentence else []
            if end_of_text:
                contract.check_translation(texts[index], text, sentences, options)
                translations.append(Translation(text, sentences))
                text, sentences = "", []
        assert len(translations) == len(texts)
        return translations

    def translate(self, text, **options):
        return self.translate_all([text], **options)[0]

    def html(self, text, **options):
        return self.translate(text, format=TextFormat.HTML, **options).text

    def align(self, source, target, **options):
        options = Options(**options)
        (part,) = self.pipeline.align([(source, target)], options).parts()
        contract.check_translation(source, target, [part.sentence], options)
        return part.sentence


def linked(source, hypothesis):
    """The links, as pairs of words."""
    return {(source[a:b], hypothesis.text[c:d]) for a, b, c, d, _ in hypothesis.links}
