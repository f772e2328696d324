"""What the engine reports of its work."""


class Observer:
    """Override what you want to hear of. Decoding threads call it, so be quick."""

    def stage(self, name: str, seconds: float) -> None:
        """`queue` and `decode` come once a ticket, and `encode` once an encoder run."""

    def batch(self, sentences: int) -> None:
        """A decoder step ran."""

    def cache(self, hits: int, misses: int) -> None:
        """The jobs of one ticket were looked up."""
