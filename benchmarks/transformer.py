"""The yardstick: CTranslate2 in int8, with a random Transformer of Bergamot-tiny shape."""

import tempfile
from collections import defaultdict
from collections.abc import Sequence

import ctranslate2
import numpy as np
from ctranslate2.specs import LayerSpec, TransformerSpec

from benchmarks.workload import Sentence

_LAYERS, _WIDTH, _FEED_FORWARD, _HEADS, _PIECES = (6, 2), 256, 1536, 8, 8000
_BATCH = 64


class Transformer:
    """Its output is noise, forced to the lengths of ours, so it can be compared on speed only."""

    def __init__(self) -> None:
        self._pieces = ["<unk>", "<s>", "</s>", *map(str, range(3, _PIECES))]
        spec = _random_spec()
        spec.register_source_vocabulary(self._pieces)
        spec.register_target_vocabulary(self._pieces)
        spec.validate()
        spec.optimize("int8")
        with tempfile.TemporaryDirectory() as folder:
            spec.save(folder)
            self._translator = ctranslate2.Translator(folder, compute_type="int8", intra_threads=1)

    def translate(self, sentences: Sequence[Sentence], beam_size: int) -> None:
        """A batch has one output length and like input lengths, so no step is wasted."""
        by_length = defaultdict(list)
        for sentence in sentences:
            pieces = [self._pieces[token % _PIECES] for token in sentence.source_ids]
            by_length[sentence.target_tokens].append(pieces)
        for length, sources in by_length.items():
            results = self._translator.translate_batch(
                sources,
                beam_size=beam_size,
                max_batch_size=_BATCH,
                min_decoding_length=length,
                max_decoding_length=length,
                return_attention=True,
                return_scores=True,
            )
            assert all(len(result.attention[0]) == length for result in results)


def _random_spec() -> TransformerSpec:
    random = np.random.default_rng(0)

    def matrix(outputs: int, inputs: int = _WIDTH) -> np.ndarray:
        return random.normal(0, inputs**-0.5, (outputs, inputs)).astype(np.float32)

    def fill(block: LayerSpec, linears: list[LayerSpec], shapes: list[list[int]]) -> None:
        block.layer_norm.gamma = np.ones(_WIDTH, np.float32)
        block.layer_norm.beta = np.zeros(_WIDTH, np.float32)
        for linear, shape in zip(linears, shapes, strict=True):
            linear.weight, linear.bias = matrix(*shape), np.zeros(shape[0], np.float32)

    spec = TransformerSpec.from_config(_LAYERS, _HEADS, pre_norm=False)
    spec.encoder.embeddings[0].weight = matrix(_PIECES)
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = matrix(_PIECES)
    for layer in [*spec.encoder.layer, *spec.decoder.layer]:
        fill(layer.self_attention, layer.self_attention.linear, [[3 * _WIDTH], [_WIDTH]])
        feed_forward = [layer.ffn.linear_0, layer.ffn.linear_1]
        fill(layer.ffn, feed_forward, [[_FEED_FORWARD], [_WIDTH, _FEED_FORWARD]])
    for layer in spec.decoder.layer:
        fill(layer.attention, layer.attention.linear, [[_WIDTH], [2 * _WIDTH], [_WIDTH]])
    return spec
