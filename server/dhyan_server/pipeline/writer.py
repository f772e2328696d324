"""Output ids to text."""

from collections.abc import Sequence

from dhyan_model.bundle import Bundle
from dhyan_model.text import PLACEHOLDER_IDS, SPACE, Encoded, Kind, Protected, widen_to_graphemes
from dhyan_server import engine
from dhyan_server.pipeline import english
from dhyan_server.pipeline.draft import Draft, Piece
from dhyan_server.pipeline.placeholders import restore
from dhyan_server.pipeline.segments import Segment


class Writer:
    def __init__(self, bundle: Bundle) -> None:
        self._english = bundle.description.target_language.partition("-")[0] == "en"
        self._stops = str.maketrans("।॥", "..") if bundle.codec.settings.romanise else {}
        # Special ids, and placeholders that stand for nothing, write nothing.
        self._pieces = [Piece(False, "")] * PLACEHOLDER_IDS.stop + [
            Piece(piece.startswith(SPACE), piece.removeprefix(SPACE))
            for piece in bundle.codec.target.pieces[PLACEHOLDER_IDS.stop :]
        ]

    def write(
        self, segment: Segment, source: Encoded, output: engine.Hypothesis, head: Draft
    ) -> Draft:
        """`head` has the first tokens as the caller wrote them, and they stay as they are."""
        if output.finish is engine.Finish.FORCED:
            return head
        pieces = [self._pieces[token] for token in output.ids[len(head.starts) :]]
        if segment.protected:
            restore(pieces, segment, source, output, head)
            self._mend_joints(pieces, segment.protected, head)
        draft = head.extended(pieces)
        if segment.continues and self._english and not (pieces and pieces[0].span is not None):
            draft = draft._replace(text=english.continue_sentence(draft.text))
        if not draft.text.isascii():
            widen_to_graphemes(draft.text, draft.starts, draft.ends)
        return draft

    def copy(self, segment: Segment) -> list[tuple[int, int, str]]:
        """What changes in a segment with nothing to translate: start, end and new text."""
        text = segment.text
        changes = [
            (start, end, new) for start, end, _, new in segment.protected if new != text[start:end]
        ]
        if segment.protected and segment.protected[-1].end < len(text):
            changes.append((len(text) - 1, len(text), text[-1].translate(self._stops)))
        return changes

    def _mend_joints(
        self, pieces: list[Piece], protected: Sequence[Protected], head: Draft
    ) -> None:
        """Keeps spans from running into their neighbours, which would alter them."""
        last_span = next((i for i, (_, end) in head.placed.items() if end == len(head.text)), None)
        last_text = head.text
        for index, (spaced, text, span, has_row) in enumerate(pieces):
            if not text:
                continue
            if span is not None and last_span is not None:
                spaced = protected[last_span].end != protected[span].start
            elif span is not None:
                spaced |= last_text[-1:].isalnum() or last_text.endswith(tuple(".,;:?!"))
            elif last_span is not None and not spaced and text[0].isalnum():
                is_number = protected[last_span].kind <= Kind.ONE and last_text[-1].isdigit()
                spaced = not is_number
                if is_number and self._english:
                    text = english.mend_ordinal(last_text, text)
            pieces[index] = Piece(spaced, text, span, has_row)
            last_text, last_span = text, span
