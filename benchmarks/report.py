"""Markdown on standard output, and the chart."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import click
from matplotlib.figure import Figure

from benchmarks.measure import Latency


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [header, ["---", *["---:"] * (len(header) - 1)], *rows]
    click.echo(f"\n### {title}\n")
    click.echo("\n".join(f"| {' | '.join(line)} |" for line in lines))


def milliseconds(latency: Latency) -> list[str]:
    return [f"{latency.p50:.1f}", f"{latency.p99:.1f}"]


class Targets:
    """Collects each figure that has a target."""

    def __init__(self) -> None:
        self._rows: list[list[str]] = []

    def at_least(self, name: str, value: float, target: float, unit: str = "×") -> None:
        self._add(name, f"≥ {target:g} {unit}", f"{value:.3g} {unit}", met=value >= target)

    def at_most(self, name: str, value: float, target: float, unit: str = "×") -> None:
        self._add(name, f"≤ {target:g} {unit}", f"{value:.3g} {unit}", met=value <= target)

    def print(self) -> None:
        table("Targets", ["", "Target", "Measured", "Met"], self._rows)

    def _add(self, *cells: str, met: bool) -> None:
        self._rows.append([*cells, "yes" if met else "**no**"])


def draw(latencies: Mapping[float, Latency], path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(list(latencies), [each.p99 for each in latencies.values()], "s--", label="p99")
    axes.plot(list(latencies), [each.p50 for each in latencies.values()], "o-", label="p50")
    axes.set(xlabel="offered load (one-sentence calls a second)", ylabel="latency (ms)")
    axes.set(title="One core, greedy search, attention returned", yscale="log", xlim=0)
    axes.yaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3, which="both")
    axes.legend()
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=120)
