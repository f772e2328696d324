"""The pipeline's front: checks a request, and sets up its call."""

from collections.abc import Iterator, Sequence

from dhyan_model.bundle import Bundle
from dhyan_model.text import find_protected
from dhyan_server.engine import Engine
from dhyan_server.limits import Limits
from dhyan_server.pipeline.assembler import Assembler
from dhyan_server.pipeline.call import Call
from dhyan_server.pipeline.checks import check_alignment, check_translation
from dhyan_server.pipeline.given import TargetReader
from dhyan_server.pipeline.observer import Observer
from dhyan_server.pipeline.options import Options, Pair
from dhyan_server.pipeline.plan import Planner, Step
from dhyan_server.pipeline.writer import Writer

_CHARACTERS_PER_TOKEN = 3


class Pipeline:
    """Serves one model to any number of threads. `beam_size` is for calls that name none."""

    def __init__(
        self,
        bundle: Bundle,
        engine: Engine,
        limits: Limits,
        beam_size: int,
        observer: Observer | None = None,
    ) -> None:
        self._bundle = bundle
        self._engine = engine
        self._limits = limits
        self._beam_size = min(beam_size, limits.max_beam_size)
        self._observer = observer or Observer()
        self._targets = TargetReader(bundle)
        self._writer = Writer(bundle)
        find_protected("", bundle.codec.settings)  # compiles its rules before the first caller

    def translate(self, texts: Sequence[str], options: Options) -> Call:
        """Each text gives one part or more, of which only the last may lack a sentence."""
        check_translation(texts, options, self._limits)
        beam_size = options.beam_size or max(self._beam_size, options.num_hypotheses)

        def steps() -> Iterator[Step]:
            planner = Planner(self._bundle, self._targets, options, beam_size)
            yield from planner.translation(texts, self._limits.max_html_depth)

        return self._call(steps(), texts, options, beam_size)

    def align(self, pairs: Sequence[Pair], options: Options) -> Call:
        """Each pair gives one part, which has a sentence."""
        check_alignment(pairs, options, self._limits)

        def steps() -> Iterator[Step]:
            yield from Planner(self._bundle, self._targets, options, 1).alignment(pairs)

        return self._call(steps(), [source for source, _ in pairs], options, 1)

    def _call(
        self, steps: Iterator[Step], texts: Sequence[str], options: Options, beam_size: int
    ) -> Call:
        tokens = sum(map(len, texts)) // _CHARACTERS_PER_TOKEN + len(texts)
        assembler = Assembler(self._writer, texts, options)
        return Call(steps, assembler, self._engine, self._observer, tokens * beam_size)
