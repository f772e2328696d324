"""A bundle's ONNX graphs as onnxruntime sessions. docs/bundles.md has their inputs and outputs."""

import os
from typing import Literal

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads it on import

import onnxruntime

from dhyan_model.bundle.folder import WEIGHTS, Bundle

__all__ = ["CPU", "JOIN", "Precision", "graph_name", "onnxruntime", "open_session"]

Precision = Literal["int8", "float32"]

CPU = "CPUExecutionProvider"
JOIN = "join.onnx"


def graph_name(part: Literal["encoder", "decoder"], precision: Precision) -> str:
    return f"{part}.{precision}.onnx"


def open_session(
    bundle: Bundle, name: str, provider: str = CPU, **provider_options: str
) -> onnxruntime.InferenceSession:
    """A session that computes on the calling thread alone. It is built from checked bytes."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would keep a plan for every shape that it has seen
    options.log_severity_level = 4  # failures are raised, and need no second line
    weights = bundle.read(WEIGHTS)
    options.add_external_initializers_from_files_in_memory([WEIGHTS], [weights], [len(weights)])
    return onnxruntime.InferenceSession(
        bundle.read(name),
        options,
        [(provider, provider_options)],
        enable_fallback=False,
        disabled_optimizers={"SkipLayerNormFusion"},  # slower than the two nodes that it replaces
    )
