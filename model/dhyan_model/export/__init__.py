"""A checkpoint becomes a bundle. The graphs are written by hand, once for both precisions.

Shapes in comments: B sentences, S source tokens, N hypotheses.
"""

from dataclasses import replace
from pathlib import Path
from typing import get_args

from dhyan_model.bundle import WEIGHTS, Bundle, write_bundle
from dhyan_model.bundle.graphs import JOIN, Precision, graph_name
from dhyan_model.checkpoint import Checkpoint
from dhyan_model.export.decoder import decoder_graph
from dhyan_model.export.encoder import encoder_graph
from dhyan_model.export.join import join_graph
from dhyan_model.export.parity import Parity

__all__ = ["Parity", "export"]


def export(checkpoint: Path, bundle: Path, card: str | None = None) -> Parity:
    """Raises ModelError, and writes nothing, unless the graphs agree with PyTorch.

    `card` replaces the checkpoint's model card.
    """
    model = Checkpoint.load(checkpoint)
    if card is not None:
        model = replace(model, card=card)
    files, shape = model.files(), model.description.shape
    graphs = {JOIN: join_graph()}
    for precision in get_args(Precision):
        graphs[graph_name("encoder", precision)] = encoder_graph(shape, files[WEIGHTS], precision)
        graphs[graph_name("decoder", precision)] = decoder_graph(shape, files[WEIGHTS], precision)
    files |= {name: graph.serialise() for name, graph in graphs.items()}
    measured = []

    def check(written: Bundle) -> None:
        measured.append(Parity.measure(model.network, written))
        measured[0].check()

    write_bundle(bundle, model.description, model.codec, files, check)
    return measured[0]
