"""The graphs on an NVIDIA GPU, or one line that says why not."""

import io
from contextlib import redirect_stdout
from importlib import metadata

from dhyan_model.bundle import Bundle
from dhyan_model.bundle.graphs import Precision, onnxruntime, open_session
from dhyan_model.errors import ModelError
from dhyan_server.engine.bound import BoundRuntime
from dhyan_server.engine.errors import DeviceError
from dhyan_server.engine.room import GPU_ROOM
from dhyan_server.engine.runtime import one_line

_WHEELS = ("onnxruntime", "onnxruntime-gpu")


class CudaRuntime(BoundRuntime):
    provider = "CUDAExecutionProvider"
    device = "cuda"
    room = GPU_ROOM

    def __init__(self, bundle: Bundle, precision: Precision) -> None:
        if precision != "float32":
            raise DeviceError(
                f"CUDA runs float32 only: it has no kernels for the {precision} graphs"
            )
        if all(list(metadata.distributions(name=wheel)) for wheel in _WHEELS):
            raise DeviceError(
                "onnxruntime and onnxruntime-gpu are both installed, and overwrite each other: "
                "uninstall both, then install onnxruntime-gpu"
            )
        if self.provider not in onnxruntime.get_available_providers():
            raise DeviceError("this onnxruntime has no CUDA: replace it with onnxruntime-gpu")
        with redirect_stdout(io.StringIO()) as printed:
            onnxruntime.preload_dlls()  # finds CUDA and cuDNN where pip has put them
        self._complaint = printed.getvalue().partition("\n")[0]
        onnxruntime.set_default_logger_severity(4)  # its failures take a screen; ours take a line
        super().__init__(bundle, precision)

    def _open(self, bundle: Bundle, name: str) -> onnxruntime.InferenceSession:
        try:
            # TF32 keeps ten bits of each factor, too few for what export has checked.
            session = open_session(bundle, name, self.provider, use_tf32="0")
        except ModelError:
            raise
        except Exception as error:  # onnxruntime's errors have no other common base
            raise DeviceError(f"no usable GPU: {one_line(error)}") from error
        if self.provider not in session.get_providers():
            cause = self._complaint or "the NVIDIA driver, CUDA or cuDNN did not load"
            raise DeviceError(f"no usable GPU: {cause}")
        return session
