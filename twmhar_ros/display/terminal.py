"""The live view in a terminal."""

import time
from types import TracebackType
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from twmhar_ros.display.palette import activity_colour, headline, occupant_label, status_colour
from twmhar_ros.occupants.results import Result
from twmhar_ros.radar.description import Area

PLAN_ROWS = 13
PLAN_COLUMNS = 76
REDRAW_S = 0.2
LOG_EVERY_S = 1.0


class TerminalView:
    """Redraws in place on a terminal, and prints a line each second into a pipe or file."""

    def __init__(self, console: Console | None = None) -> None:
        self._console = console or Console()
        self._live = Live(console=self._console, auto_refresh=False)
        self._next_s = 0.0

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
            title = Text(headline(result), f"bold {status_colour(result.status)}")
            plan = [_plan(result, area, min(PLAN_COLUMNS, self._console.width - 4))] if area else []
            self._live.update(Group(title, *plan, _table(result)), refresh=True)
        else:
            people = [
                f"{occupant_label(o)} at ({o.position_m[0]:.1f}, {o.position_m[1]:.1f})"
                for o in result.occupants
            ]
            self._console.out(" | ".join([headline(result), *people]), highlight=False)


def _plan(result: Result, area: Area, columns: int) -> Panel:
    """Seen from above, with the radar on the left."""
    cells = [[(" ", "")] * columns for _ in range(PLAN_ROWS)]

    def put(x_m: float, y_m: float, text: str, style: str) -> None:
        column = round((x_m - area.x_m[0]) / (area.x_m[1] - area.x_m[0]) * (columns - 1))
        row = round((area.y_m[1] - y_m) / (area.y_m[1] - area.y_m[0]) * (PLAN_ROWS - 1))
        column, row = min(max(column, 0), columns - len(text)), min(max(row, 0), PLAN_ROWS - 1)
        cells[row][column : column + len(text)] = [(letter, style) for letter in text]

    put(area.x_m[0], 0, ">", "bold")
    for occupant in result.occupants:
        colour = activity_colour(occupant.activity)
        for x_m, y_m, _ in () if occupant.keypoints_m is None else occupant.keypoints_m:
            put(x_m, y_m, "o", colour)
        put(
            occupant.position_m[0],
            occupant.position_m[1],
            str(occupant.id),
            f"bold reverse {colour}",
        )
    rows = Text("\n").join(Text.assemble(*row) for row in cells)
    return Panel(
        rows, title=f"from above, x {area.x_m[0]:g} to {area.x_m[1]:g} m", width=columns + 4
    )


def _table(result: Result) -> Table:
    table = Table(
        "id", "activity", "x (m)", "y (m)", "z (m)", "confidence", "breaths/min", box=None
    )
    for occupant in result.occupants:
        rate_bpm = occupant.breathing_rate_bpm
        table.add_row(
            str(occupant.id),
            Text(occupant.activity, activity_colour(occupant.activity)),
            *(f"{value:.2f}" for value in (*occupant.position_m, occupant.confidence)),
            "not measured" if rate_bpm is None else f"{rate_bpm:.1f}",
        )
    return table
