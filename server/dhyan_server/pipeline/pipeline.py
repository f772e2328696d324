"""The pipeline's front: checks a request, and plans its call."""

from collections.abc import Sequence

from dhyan_model.bundle import Bundle
from dhyan_server.engine import Engine
from dhyan_server.limits import Limits
from dhyan_server.pipeline.call import Call
from dhyan_server.pipeline.observer import Observer
from dhyan_server.pipeline.options import Options, Pair


class Pipeline:
    def __init__(
        self,
        bundle: Bundle,
        engine: Engine,
        limits: Limits,
        beam_size: int,
        observer: Observer | None = None,
    ) -> None:
        raise NotImplementedError

    def translate(self, texts: Sequence[str], options: Options) -> Call:
        """Each text gives one part or more, of which only the last may lack a sentence."""
        raise NotImplementedError

    def align(self, pairs: Sequence[Pair], options: Options) -> Call:
        """Each pair gives one part, which has a sentence."""
        raise NotImplementedError
