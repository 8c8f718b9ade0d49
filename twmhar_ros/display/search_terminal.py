"""A search in the terminal."""

import math

import numpy as np
from rich.console import Console, Group, RenderableType
from rich.panel import Panel
from rich.table import Table
from rich.text import Text

from twmhar_ros.display.search_documents import URGENCY_COLOURS, summary
from twmhar_ros.search.building import Snapshot
from twmhar_ros.search.floor import COVERED_PERCENT, UNSEEN, Floor
from twmhar_ros.search.poses import Pose

PLAN_ROWS = 15
MARGIN_M = 1.0
_ARROWS = ">^<v"


def headline(snapshot: Snapshot) -> str:
    return "SIMULATED | " * snapshot.simulated + summary(snapshot)


def one_line(snapshot: Snapshot) -> str:
    """For a log or a pipe."""
    people = [
        f"{entry.id} {entry.activity} at ({entry.position_m[0]:.1f}, {entry.position_m[1]:.1f})"
        for entry in snapshot.entries
        if entry.is_person
    ]
    radars = [f"{radar.name} {radar.status}" for radar in snapshot.radars]
    return " | ".join([headline(snapshot), *radars, *people])


def print_list(snapshot: Snapshot) -> None:
    console = Console(highlight=False)
    console.out(headline(snapshot))
    console.print(Group(*[_table(snapshot)] * bool(snapshot.entries), *_next_pose(snapshot)))


def screen(snapshot: Snapshot, columns: int, rows: int) -> RenderableType:
    plan_rows = max(7, min(PLAN_ROWS, rows - 8 - len(snapshot.entries)))
    plan = [_plan(snapshot, snapshot.floor, columns - 4, plan_rows)] if snapshot.floor else []
    radars = [
        Text(f"{radar.name}: {radar.status}" + f", scan {radar.scan_id}" * bool(radar.scan_id))
        for radar in snapshot.radars
    ]
    problems = [Text(problem, "yellow") for problem in snapshot.problems]
    title = Text(headline(snapshot), "bold")
    return Group(title, *plan, _table(snapshot), *radars, *_next_pose(snapshot), *problems)


def _next_pose(snapshot: Snapshot) -> list[Text]:
    if not snapshot.proposal:
        return []
    pose = snapshot.proposal.pose
    return [
        Text(
            f"Park next at ({pose.x_m:.1f}, {pose.y_m:.1f}), facing "
            f"{math.degrees(pose.yaw_rad):.0f} degrees, {snapshot.proposal.reason}"
        )
    ]


def _table(snapshot: Snapshot) -> Table:
    table = Table("id", "state", "activity", "x (m)", "y (m)", "breaths/min", "remarks", box=None)
    for entry in snapshot.entries:
        rate_bpm = entry.breathing_rate_bpm
        table.add_row(
            Text(str(entry.id), f"bold {URGENCY_COLOURS[entry.urgency]}"),
            entry.state,
            Text(entry.activity),
            *(f"{value:.2f}" for value in entry.position_m[:2]),
            "not measured" if rate_bpm is None else f"{rate_bpm:.1f}",
            Text("; ".join(entry.remarks)),
        )
    for x_m, y_m in snapshot.possible_people_m:
        table.add_row("?", "possible", "", f"{x_m:.2f}", f"{y_m:.2f}")
    return table


def _plan(snapshot: Snapshot, floor: Floor, columns: int, rows: int) -> Panel:
    """From above, with x to the right. A character is about twice as tall as it is wide."""
    low_m, high_m = floor.origin_m, floor.origin_m + floor.size_m
    if snapshot.area_m:
        low_m, high_m = np.array(snapshot.area_m[::2]), np.array(snapshot.area_m[1::2])
    corner_m, size_m = np.array([low_m[0] - MARGIN_M, high_m[1] + MARGIN_M]), high_m - low_m
    width_m, height_m = size_m + 2 * MARGIN_M
    step_m = np.array([1, -2]) * max(width_m / columns, height_m / rows / 2)
    shape = np.ceil(np.array([width_m, -height_m]) / step_m - 1e-6).astype(int)
    places_m = corner_m + (np.moveaxis(np.indices(tuple(shape)), 0, -1) + 0.5) * step_m
    percent = floor.at(floor.percent, places_m, UNSEEN)
    looks = [("#", "grey42"), ("+", "yellow"), (".", "green"), (" ", "")]
    kinds = np.digitize(percent, [COVERED_PERCENT / 2, COVERED_PERCENT])
    kinds[((places_m < low_m) | (places_m > high_m)).any(axis=-1)] = -1
    cells = [[looks[kind] for kind in row] for row in kinds.T.tolist()]

    def put(place_m: np.ndarray, text: str, style: str) -> None:
        column, row = np.clip((place_m - corner_m) // step_m, 0, shape - (len(text), 1)).astype(int)
        cells[row][column : column + len(text)] = [(letter, style) for letter in text]

    def put_pose(pose: Pose, style: str) -> None:
        put(pose.to_map((-0.4, 0)), _ARROWS[round(pose.yaw_rad / (math.pi / 2)) % 4], style)

    for scan in snapshot.scans:
        put_pose(scan.pose, "grey62")
    for radar in snapshot.radars:
        if radar.pose:
            put_pose(radar.pose, "bold reverse")
    for place_m in snapshot.possible_people_m:
        put(place_m, "?", "bold")
    for entry in reversed(snapshot.entries):
        colour = URGENCY_COLOURS[entry.urgency]
        style = f"bold white on {colour}" if entry.is_person else colour
        put(entry.position_m[:2], str(entry.id), style)
    title = "# not seen  + partly  . covered"
    text = Text("\n").join(Text.assemble(*row) for row in cells)
    return Panel(text, title=title, width=max(shape[0], len(title) + 2) + 4)
