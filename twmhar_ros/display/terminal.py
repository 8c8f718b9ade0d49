"""The live view in a terminal."""

import time
from types import TracebackType
from typing import Self

import numpy as np
from rich.console import Console, Group
from rich.live import Live
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from twmhar_ros.display import palette
from twmhar_ros.display.shapes import Sight, range_arc_m, sight
from twmhar_ros.occupants.results import Result
from twmhar_ros.radar.description import Area

PLAN_ROWS = 13
PLAN_COLUMNS = 76
REDRAW_S = 0.2
LOG_EVERY_S = 1.0
SIGHT_LETTERS = {Sight.MASKED: "#", Sight.UNSEEN: ":", Sight.PARTLY: ".", Sight.COVERED: " "}
LEGEND = "blank covered  . partly  : not seen  # masked  ? possible"


class TerminalView:
    """Redraws in place on a terminal, and prints a line each second into a pipe or file."""

    def __init__(self, console: Console | None = None) -> None:
        self._console = console or Console()
        self._live = Live(console=self._console, auto_refresh=False)
        self._next_s = 0.0
        self._notices: tuple[str, ...] = ()

    def __enter__(self) -> Self:
        self._live.start()
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self._live.stop()

    def show(self, result: Result, area: Area | None) -> None:
        if time.monotonic() < self._next_s:
            return
        on_terminal = self._console.is_terminal
        self._next_s = time.monotonic() + (REDRAW_S if on_terminal else LOG_EVERY_S)
        if on_terminal:
            self._live.update(screen(result, area, self._console.width), refresh=True)
            return
        if result.notices != self._notices:
            self._notices = result.notices
            for notice in result.notices:
                self._console.out(f"note: {notice}", highlight=False)
        labels = [
            *map(palette.occupant_label, result.occupants),
            *map(palette.possible_label, result.possible_people),
        ]
        people = [
            f"{label} at ({each.position_m[0]:.1f}, {each.position_m[1]:.1f})"  # type: ignore[attr-defined]
            for label, each in zip(labels, result.occupants + result.possible_people, strict=True)
        ]
        self._console.out(" | ".join([palette.headline(result), *people]), highlight=False)


def screen(result: Result, area: Area | None, width: int) -> Group:
    title = Text(palette.headline(result), f"bold {palette.status_colour(result.status)}")
    notices = [Text(f"note: {notice}", "yellow") for notice in result.notices]
    plan = [_plan(result, area, max(8, min(PLAN_COLUMNS, width - 4)))] if area else []
    return Group(title, *notices, *plan, _table(result))


def _floor(result: Result, columns: int) -> list[list[tuple[str, str]]]:
    """Each letter shows the worst of the cells under it."""
    levels = sight(result.coverage) if result.coverage else np.full((1, 1), Sight.UNSEEN)
    for axis, count in enumerate((columns, PLAN_ROWS)):
        levels = np.minimum.reduceat(levels, np.arange(count) * levels.shape[axis] // count, axis)
    return [
        [(SIGHT_LETTERS[level], f"dim {palette.SIGHT_COLOURS[level]}") for level in row]
        for row in levels.T[::-1].tolist()
    ]


def _plan(result: Result, area: Area, columns: int) -> Panel:
    """Seen from above, with the radar on the left."""
    cells = _floor(result, columns)

    def put(place_m: np.ndarray, text: str, style: str) -> None:
        column = round((place_m[0] - area.x_m[0]) / (area.x_m[1] - area.x_m[0]) * (columns - 1))
        row = round((area.y_m[1] - place_m[1]) / (area.y_m[1] - area.y_m[0]) * (PLAN_ROWS - 1))
        column, row = min(max(column, 0), columns - len(text)), min(max(row, 0), PLAN_ROWS - 1)
        cells[row][column : column + len(text)] = [(letter, style) for letter in text]

    def trace(points_m: np.ndarray | None, letter: str, style: str) -> None:
        for point_m in () if points_m is None else points_m:
            if area.y_m[0] <= point_m[1] <= area.y_m[1]:
                put(point_m, letter, style)

    put(np.array([area.x_m[0], 0]), ">", "bold")
    for possible in result.possible_people:
        arc_m = range_arc_m(possible.position_m, possible.covariance_m2)
        trace(arc_m, ")", palette.POSSIBLE_COLOUR)
        put(possible.position_m, "?", f"bold reverse {palette.POSSIBLE_COLOUR}")
    for occupant in result.occupants:
        colour = palette.activity_colour(occupant.activity)
        trace(range_arc_m(occupant.position_m, occupant.covariance_m2), ")", colour)
        trace(occupant.keypoints_m, "o", colour)
    for occupant in result.occupants:
        name = f"({occupant.id})" if palette.is_long_unseen(occupant) else str(occupant.id)
        put(occupant.position_m, name, f"bold reverse {palette.activity_colour(occupant.activity)}")
    return Panel(
        Text("\n").join(Text.assemble(*row) for row in cells),
        title=f"from above, x {area.x_m[0]:g} to {area.x_m[1]:g} m",
        subtitle=LEGEND,
        width=columns + 4,
    )


def _table(result: Result) -> Table:
    table = Table("id", "activity", "x (m)", "y (m)", "confidence", "breaths/min", "", box=None)
    for occupant in result.occupants:
        rate_bpm = occupant.breathing_rate_bpm
        table.add_row(
            str(occupant.id),
            Text(occupant.activity, palette.activity_colour(occupant.activity)),
            *(f"{value:.2f}" for value in (*occupant.position_m[:2], occupant.confidence)),
            "not measured" if rate_bpm is None else f"{rate_bpm:.1f}",
            ", ".join(palette.occupant_remarks(occupant)),
        )
    for possible in result.possible_people:
        place = [f"{value:.2f}" for value in possible.position_m[:2]]
        label = Text(palette.possible_label(possible), palette.POSSIBLE_COLOUR)
        table.add_row("?", "", *place, "", "", label)
    return table
