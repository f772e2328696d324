"""The engine's results as the caller gets them."""

from collections.abc import Sequence

from dhyan_model.text import END, Encoded
from dhyan_server import engine
from dhyan_server.pipeline.draft import Draft
from dhyan_server.pipeline.links import find_links
from dhyan_server.pipeline.offsets import Frame, width
from dhyan_server.pipeline.options import AttentionLevel, Options
from dhyan_server.pipeline.plan import Step
from dhyan_server.pipeline.results import FinishReason, Hypothesis, Part, Sentence, Tokens
from dhyan_server.pipeline.segments import Segment
from dhyan_server.pipeline.words import Words, find_words, merge_log_probs, merge_matrix
from dhyan_server.pipeline.writer import Writer

_REASONS = {finish: FinishReason[finish.name] for finish in engine.Finish}


class Assembler:
    """Takes a call's steps in order, and keeps count of the offsets on both sides."""

    def __init__(self, writer: Writer, texts: Sequence[str], options: Options) -> None:
        self._writer = writer
        self._texts = texts
        self._count = options.num_hypotheses
        self._level = options.attention
        self._unit = options.offset_unit
        self._read = 0  # code points of the present text, up to the last sentence's end
        self._read_units = 0
        self._written_units = 0

    def part(self, step: Step, results: Sequence[engine.Result]) -> Part:
        """`results` has one for each of the step's jobs."""
        sentence = self._sentence(step, step.segment, results) if step.segment else None
        if step.end_of_text:
            self._read = self._read_units = self._written_units = 0
        return Part(step.text_index, step.gap, sentence, step.end_of_text)

    def _sentence(self, step: Step, segment: Segment, results: Sequence[engine.Result]) -> Sentence:
        unit, markup = self._unit, step.markup
        start, text = (markup.start, markup.html) if markup else (segment.start, segment.text)
        origin = self._read_units + width(self._texts[step.text_index][self._read : start], unit)
        self._read, self._read_units = start + len(text), origin + width(text, unit)

        if segment.encoded:
            frame = Frame(text, origin, unit, markup and markup.places)
            tokens, hypotheses = self._translated(step, segment, segment.encoded, frame, results)
        else:
            tokens, hypotheses = Tokens(), [self._copied(step, segment)]

        target_start = self._written_units + width(step.gap, unit)
        self._written_units = target_start + width(hypotheses[0].text, unit)
        return Sentence(
            (origin, self._read_units), (target_start, self._written_units), tokens, hypotheses
        )

    def _copied(self, step: Step, segment: Segment) -> Hypothesis:
        changes = self._writer.copy(segment)
        if step.markup:
            return Hypothesis(step.markup.copy(changes), 0.0, FinishReason.COPIED)
        pieces: list[str] = []
        position = 0
        for start, end, new in changes:
            pieces += segment.text[position:start], new
            position = end
        return Hypothesis("".join(pieces) + segment.text[position:], 0.0, FinishReason.COPIED)

    def _translated(
        self,
        step: Step,
        segment: Segment,
        source: Encoded,
        frame: Frame,
        results: Sequence[engine.Result],
    ) -> tuple[Tokens, list[Hypothesis]]:
        outputs = [
            (output, self._writer.write(segment, source, output, head))
            for result, head in zip(results, step.heads, strict=True)
            for output in result
        ]
        if len(results) > 1:
            outputs = sorted(outputs, key=lambda pair: -pair[0].score)[: self._count]
        if self._level is AttentionLevel.NONE:
            return Tokens(), [
                Hypothesis(self._frame(step, *pair).text, pair[0].score, _REASONS[pair[0].finish])
                for pair in outputs
            ]
        words = find_words(segment.text, source.starts, source.ends, ended=True)
        listed = words if self._level is AttentionLevel.WORDS else source
        located = frame.spans(words.starts, words.ends)
        return frame.tokens(listed.starts, listed.ends, ended=True), [
            self._hypothesis(output, draft, self._frame(step, output, draft), words, *located)
            for output, draft in outputs
        ]

    def _frame(self, step: Step, output: engine.Hypothesis, draft: Draft) -> Frame:
        text, places = step.markup.dress(draft, output) if step.markup else (draft.text, None)
        return Frame(text, 0, self._unit, places)

    def _hypothesis(
        self,
        output: engine.Hypothesis,
        draft: Draft,
        frame: Frame,
        source_words: Words,
        source_starts: Sequence[int],
        source_ends: Sequence[int],
    ) -> Hypothesis:
        ended = output.ids[-1] == END
        words = find_words(draft.text, draft.starts, draft.ends, ended)
        matrix = merge_matrix(output.attention, words, source_words)
        starts, ends = frame.spans(words.starts, words.ends)
        links = [
            (source_starts[i], source_ends[i], starts[j], ends[j], weight)
            for i, j, weight in find_links(matrix[: len(starts) - ended, :-1])
            if starts[j] < ends[j] and source_starts[i] < source_ends[i]
        ]
        log_probs: Sequence[float]
        if self._level is AttentionLevel.WORDS:
            tokens = frame.tokens(words.starts, words.ends, ended)
            log_probs = merge_log_probs(output.log_probs, words)
        else:
            tokens = frame.tokens(draft.starts, draft.ends, ended)
            log_probs, matrix = output.log_probs, output.attention
        reason = _REASONS[output.finish]
        return Hypothesis(frame.text, output.score, reason, tokens, log_probs, matrix, links)
