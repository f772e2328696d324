"""A translation's words, and where in the source each of them looked."""

from bisect import bisect_left, bisect_right

import numpy as np

from dhyan_model.text import END
from dhyan_server import engine
from dhyan_server.pipeline.draft import Draft
from dhyan_server.pipeline.placeholders import columns_of
from dhyan_server.pipeline.segments import Segment
from dhyan_server.pipeline.words import find_words

_CERTAIN = 1000  # outweighs any attention: we know where a protected span came from


class Target:
    """`starts` and `ends` are those of the words. A column is a source token, but never the end."""

    def __init__(self, segment: Segment, draft: Draft, output: engine.Hypothesis) -> None:
        assert segment.encoded
        self.source_text = segment.text
        self._source_starts = segment.encoded.starts[:-1]
        self._source_ends = segment.encoded.ends[:-1]
        self._worded_columns = _worded(segment.text, self._source_starts, self._source_ends)

        self.starts = _word_starts(draft, ended=output.ids[-1] == END)
        stops = zip(self.starts, [*self.starts[1:], len(draft.text)], strict=True)
        self.ends = [start + len(draft.text[start:stop].rstrip()) for start, stop in stops]
        self._worded = _worded(draft.text, self.starts, self.ends)
        self._unworded = sorted(set(range(len(self.starts))) - set(self._worded))

        weights = np.zeros((len(self.starts), len(self._source_starts)))
        for row, (start, end) in enumerate(zip(draft.starts, draft.ends, strict=True)):
            if start < end:
                weights[self._word_at(start)] += output.attention[row, :-1]
        columns = columns_of(segment.encoded)
        for span, (start, _) in draft.placed.items():
            weights[self._word_at(start), columns[span]] += _CERTAIN
        weights /= weights.sum(axis=1, keepdims=True) + 1e-9
        # [c, w]: the share of word w's attention that lies on the columns before c.
        self._before = np.vstack([np.zeros(len(weights)), weights.T.cumsum(axis=0)])

    def columns(self, start: int, end: int) -> range:
        """Those that overlap a stretch of the source."""
        first = bisect_right(self._source_ends, start)
        return range(first, bisect_left(self._source_starts, end) if start < end else first)

    def shares(self, columns: range) -> list[float]:
        """For each word, how much of its attention lies on these columns."""
        shares = self._before[max(columns.start, columns.stop)] - self._before[columns.start]
        worded = sum(column in columns for column in self._worded_columns)
        if worded == len(columns):  # a tag around words does not move to a comma
            shares[self._unworded] = -0.1
        if worded == len(self._worded_columns):  # even a word that looked at the full stop
            shares[self._worded] = 1
        return list(shares.tolist())

    def _word_at(self, position: int) -> int:
        return max(0, bisect_right(self.starts, position) - 1)


def _worded(text: str, starts: list[int], ends: list[int]) -> list[int]:
    """The spans that are more than marks. An empty one counts as what follows it."""
    slices = (text[start : max(end, start + 1)] for start, end in zip(starts, ends, strict=True))
    return [index for index, written in enumerate(slices) if any(map(str.isalnum, written))]


def _word_starts(draft: Draft, ended: bool) -> list[int]:
    """A protected span is a word too where it has no token, or touches another span."""
    words = find_words(draft.text, draft.starts, draft.ends, ended)
    starts = {start for start in words.starts if start < len(draft.text)}
    span_ends = {end for _, end in draft.placed.values()}
    for start, end in draft.placed.values():
        if start in span_ends or end not in draft.ends:
            starts.add(start)
    return sorted(starts) or [0]
