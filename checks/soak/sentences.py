"""Hindi to translate, with its English."""

from pathlib import Path

_FILE = Path(__file__).parents[2] / "model/recipes/data/everyday.tsv"


def everyday() -> list[tuple[str, str]]:
    rows = (line.split("\t") for line in _FILE.read_text(encoding="utf-8").splitlines())
    return [(source, target) for source, target in rows]
