"""The graph with which a server adds sentences to tensors that stay on a GPU."""

import numpy as np

from dhyan_model.export.graph import Graph


def join_graph() -> Graph:
    graph = Graph("join")
    old = graph.input("old", np.float32, "M", "W")
    new = graph.input("new", np.float32, "N", "W")
    rows = graph.input("rows", np.int64, "R")
    graph.output("joined", old.apply("Concat", new, axis=0)[rows], np.float32, "R", "W")
    return graph
