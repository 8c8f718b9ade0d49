"""A table and a chart of how several networks scored."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.figure import Figure

from twmhar_ros.files import atomically

COLUMNS = "Accuracy, % (95% interval)", "F1, %", "Found, %", "False per frame", "Joint error, cm"


class Entry(NamedTuple):
    label: str
    figures: dict[str, Any]
    more: tuple[tuple[str, str], ...] = ()  # further columns, each a heading and a cell


def table(heading: str, entries: Iterable[Entry]) -> Iterator[tuple[str, ...]]:
    for index, entry in enumerate(entries):
        if not index:
            yield heading, *COLUMNS, *dict(entry.more)
        yield entry.label, *cells(entry.figures), *dict(entry.more).values()


def cells(figures: dict[str, Any]) -> tuple[str, ...]:
    (low, high), joint_error_m = _interval(figures), figures["joint_error_m"]
    return (
        f"{100 * figures['accuracy']:.1f} ({100 * low:.1f}-{100 * high:.1f})",
        f"{100 * figures['f1']:.1f}",
        f"{100 * figures['found']:.1f}",
        f"{figures['false_per_frame']:.3f}",
        "" if joint_error_m is None else f"{100 * joint_error_m:.0f}",
    )


def save_chart(path: Path, heading: str, entries: Sequence[Entry]) -> None:
    figure = Figure(figsize=(5.5, 0.9 + 0.28 * len(entries)), layout="constrained")
    axes, labels = figure.subplots(), [entry.label for entry in entries]
    axes.hlines(labels, *100 * np.transpose([_interval(entry.figures) for entry in entries]))
    axes.plot([100 * entry.figures["accuracy"] for entry in entries], labels, "o")
    axes.set(xlabel="Simulated accuracy, %", ylabel=heading, ylim=(len(entries) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.3)
    with atomically(path) as partial:
        figure.savefig(partial)


def _interval(figures: dict[str, Any]) -> Sequence[float]:
    """One scene gives none."""
    return figures["accuracy_95_interval"] or (0, 1)
