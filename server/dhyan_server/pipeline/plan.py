"""What a call will ask of the engine, part by part."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from dhyan_model.bundle import Bundle
from dhyan_model.text import Encoded
from dhyan_server.engine import Job
from dhyan_server.pipeline.draft import BLANK, Draft
from dhyan_server.pipeline.given import TargetReader
from dhyan_server.pipeline.glossary import Glossary
from dhyan_server.pipeline.html import Markup, Passage, read_html
from dhyan_server.pipeline.options import Options, Pair, Split, TextFormat
from dhyan_server.pipeline.segments import Segment, Segmenter


class Step(NamedTuple):
    """A part in the making."""

    text_index: int
    gap: str
    segment: Segment | None = None
    markup: Markup | None = None
    jobs: Sequence[Job] = ()  # none for a copy, and more than one only for a prefix
    heads: Sequence[Draft] = (BLANK,)  # for each job, the text of the ids that it forces
    end_of_text: bool = False


class Planner:
    """Whatever can be refused is looked at before the first step. The rest is lazy."""

    def __init__(
        self, bundle: Bundle, targets: TargetReader, options: Options, beam_size: int
    ) -> None:
        glossary = Glossary(options.glossary, bundle.codec.settings) if options.glossary else None
        self._segmenter = Segmenter(bundle, glossary)
        self._targets = targets
        self._options = options
        self._search = beam_size, options.num_hypotheses, options.length_penalty

    def translation(self, texts: Sequence[str], max_html_depth: int) -> Iterator[Step]:
        if self._options.target_prefix:
            yield self._completion(texts[0], self._options.target_prefix)
            return
        if self._options.format is TextFormat.HTML:
            plans = [self._html(i, text, max_html_depth) for i, text in enumerate(texts)]
        else:
            plans = [self._plain(i, text, self._segments(i, text)) for i, text in enumerate(texts)]
        for plan in plans:
            yield from plan

    def alignment(self, pairs: Sequence[Pair]) -> Iterator[Step]:
        steps = []
        for index, (source, target) in enumerate(pairs):
            segment, encoded = self._segmenter.forced(source, f"pairs[{index}].source")
            ids, draft, _ = self._targets.whole(target, segment, f"pairs[{index}].target")
            job = self._job(encoded)._replace(prefix=ids, forced=True)
            steps.append(Step(index, "", segment, None, [job], [draft], end_of_text=True))
        yield from steps

    def _completion(self, text: str, prefix: str) -> Step:
        """The translation opens with the prefix, so white space around the text is not kept."""
        if not text.strip():
            return Step(0, prefix, end_of_text=True)
        segment, encoded = self._segmenter.forced(text, "texts[0]")
        ways = list(self._targets.prefix(prefix, segment, "options.target_prefix"))
        jobs = [self._job(encoded)._replace(prefix=w.ids, after_prefix=w.next_ids) for w in ways]
        return Step(0, "", segment, None, jobs, [way.draft for way in ways], end_of_text=True)

    def _plain(self, index: int, text: str, segments: Iterable[Segment]) -> Iterator[Step]:
        position = 0
        for segment in segments:
            gap = text[position : segment.start] or _missing_space(segment)
            position = segment.end
            yield self._step(index, gap, segment, None, end_of_text=position == len(text))
        if position < len(text) or not text:
            yield Step(index, text[position:], end_of_text=True)

    def _html(self, index: int, text: str, max_depth: int) -> Iterator[Step]:
        passages = read_html(text, f"texts[{index}]", max_depth)
        segments = [self._segments(index, each.text, each.seams) for each in passages]
        return self._marked_up(index, text, zip(passages, segments, strict=True))

    def _marked_up(
        self, index: int, text: str, passages: Iterable[tuple[Passage, Iterable[Segment]]]
    ) -> Iterator[Step]:
        gaps: list[str] = []
        for passage, segments in passages:
            position = 0
            for segment in segments:
                gap, markup = passage.take(segment, text)
                gaps += gap, _missing_space(segment) if segment.start == position else ""
                position = segment.end
                yield self._step(index, "".join(gaps), segment, markup, end_of_text=False)
                gaps.clear()
            gaps.append(passage.take_rest())
        yield Step(index, "".join(gaps), end_of_text=True)

    def _segments(self, index: int, text: str, seams: Sequence[int] = ()) -> Iterable[Segment]:
        if self._options.split is Split.SENTENCES:
            return self._segmenter.split(text, seams)
        segment = self._segmenter.whole(text, f"texts[{index}]", seams)
        return [segment] if segment else []

    def _step(
        self, index: int, gap: str, segment: Segment, markup: Markup | None, end_of_text: bool
    ) -> Step:
        jobs = (self._job(segment.encoded),) if segment.encoded else ()
        return Step(index, gap, segment, markup, jobs, (BLANK,), end_of_text)

    def _job(self, source: Encoded) -> Job:
        return Job(tuple(source.ids), *self._search)


def _missing_space(segment: Segment) -> str:
    """Hindi often has none after a danda, but the translation needs one."""
    return " " if segment.start and (segment.encoded or not segment.continues) else ""
