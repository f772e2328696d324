"""The floor: the int8 products of greedy search, in full batches, and nothing else."""

from collections.abc import Sequence

import numpy as np

from benchmarks.workload import Sentence
from dhyan_model.bundle import Shape
from dhyan_model.bundle.graphs import onnxruntime
from dhyan_model.export.graph import Graph

_ROWS = 64


class Floor:
    def __init__(self, shape: Shape) -> None:
        one_way, both, state = shape.encoder, 2 * shape.encoder, shape.decoder
        attention = [shape.attention] if shape.scoring == "additive" else []
        self._source_token = _Products(
            *[(one_way, 3 * one_way)] * 2 * shape.encoder_layers,
            *[(both, 3 * both)] * (shape.encoder_layers - 1),
            *[(both, size) for size in attention],
        )
        self._target_token = _Products(
            *[(inputs, 3 * state) for inputs in (state, state, both)],
            *[(state, size) for size in attention],
            (state + both, shape.embedding),
            (shape.embedding, shape.target_vocabulary),
        )
        self._sentence = _Products((both, state))

    def translate(self, sentences: Sequence[Sentence], beam_size: int) -> None:
        self._sentence.run(len(sentences))
        self._source_token.run(sum(len(sentence.source_ids) for sentence in sentences))
        self._target_token.run(beam_size * sum(sentence.target_tokens for sentence in sentences))


class _Products:
    def __init__(self, *matrices: tuple[int, int]) -> None:
        graph, random = Graph("floor"), np.random.default_rng(0)
        self._feed = {}
        for index, (inputs, outputs) in enumerate(matrices):
            self._feed[f"x{index}"] = random.integers(256, size=(_ROWS, inputs), dtype=np.uint8)
            weight = random.integers(-64, 64, (inputs, outputs), dtype=np.int8)
            product = graph.input(f"x{index}", np.uint8, None, inputs).apply(
                "MatMulInteger", weight
            )
            graph.output(f"y{index}", product, np.int32, None, outputs)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(graph.serialise(), options)

    def run(self, rows: int) -> None:
        for done in range(0, rows, _ROWS):
            self._session.run(None, {name: x[: rows - done] for name, x in self._feed.items()})
