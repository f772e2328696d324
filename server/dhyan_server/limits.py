"""How much one call may ask for. Each field is a flag."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Limits:
    max_texts: int = 1024
    max_characters: int = 200_000  # code points
    max_beam_size: int = 16
    max_glossary_entries: int = 1000
    max_html_depth: int = 100
    max_reply_bytes: int = 64 * 2**20
