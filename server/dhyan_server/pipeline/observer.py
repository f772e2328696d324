"""What the pipeline reports of its work."""

from collections.abc import Mapping

from dhyan_server import engine


class Observer(engine.Observer):
    """One object can hear both layers. `stage` also gets `prepare` and `finish`, once a window."""

    def sentences(
        self, finishes: Mapping[str, int], source_tokens: int, target_tokens: int
    ) -> None:
        """A window is done. Finish reasons and target tokens are those of best hypotheses."""
