"""TRC and Motive CSV. The TRC libraries split on white space, which shifts markers after a gap."""

import array
import itertools
import math
import re
from pathlib import Path

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.mocap.markers import Markers, without_zeros
from twmhar_ros.mocap.tables import Numbers, Table

# A bone and a marker may share a name, and the earlier kind wins.
MOTIVE_KINDS = ("bone", "marker", "rigid body")


def read_trc(path: Path) -> Markers:
    table = Table(path, _starts_with_frame_and_time, "Frame#, Time and the markers' names")
    facts = {
        key.lower(): value
        for keys, values in itertools.pairwise(table.preamble)
        for key, value in zip(keys, values, strict=False)
    }
    named = {index: name for index, name in enumerate(table.header) if index >= 2 and name}
    if list(named) != list(range(2, 2 + 3 * len(named), 3)):
        raise InputError(f"{path}: each marker's name must head three columns, for X, Y and Z")
    return _markers(table, named, facts.get("units"))


def read_motive_csv(path: Path) -> Markers:
    table = Table(path, _starts_with_frame_and_time, "Frame and Time (Seconds), as Motive writes")
    facts = {key.lower(): value for row in table.preamble for key, value in itertools.pairwise(row)}
    if facts.get("coordinate space", "").lower() == "local":
        raise InputError(f"{path}: holds local coordinates; export global ones")

    def row_with(word: str, within: int | None = 2) -> list[str]:
        for row in table.preamble:
            if word in (cell.lower() for cell in row[:within]):
                return row
        raise InputError(f"{path}: has no {word!r} row above its header, as Motive writes")

    axes = [cell.upper() for cell in table.header]
    columns = [
        (MOTIVE_KINDS.index(kind.lower()), index, name)
        for index, (kind, name, quantity) in enumerate(
            zip(row_with("type"), row_with("name"), row_with("position", None), strict=False)
        )
        if kind.lower() in MOTIVE_KINDS
        and (quantity.lower(), *axes[index : index + 3]) == ("position", "X", "Y", "Z")
    ]
    first_columns = {name: index for _, index, name in sorted(columns, reverse=True)}
    named = {index: name for name, index in first_columns.items()}
    return _markers(table, named, facts.get("length units"))


def _starts_with_frame_and_time(cells: list[str]) -> bool:
    return bool(re.match(r"frame[ #]*\ttime", "\t".join(cells[:2]).lower())) and len(cells) > 2


def _markers(table: Table, named: dict[int, str], units: str | None) -> Markers:
    """`named` gives the column of each marker's X."""
    columns = [index + axis for index in named for axis in range(3)]
    width = max(len(table.header), max(columns, default=0) + 1)
    times_s, values, number = array.array("d"), array.array("f"), Numbers()
    for row in table:
        if not times_s and not any(row.cells[:2]):
            continue  # the row of axis names
        if any(row.cells[width:]):
            raise table.error(row, f"has {len(row.cells)} cells, and the header names {width}")
        # Trailing gaps may be left off, but only by whole markers.
        if row.cells[-1] and (len(row.cells) - 1 in named or len(row.cells) - 2 in named):
            raise table.error(row, "ends within a marker, so the file was cut short")
        cells = row.cells + [""] * (width - len(row.cells))
        try:
            time_s = number(cells[1])
            values.extend([number(cells[column]) for column in columns])
        except ValueError as error:
            raise table.error(row, str(error)) from error
        if not math.isfinite(time_s) or (times_s and time_s <= times_s[-1]):
            raise table.error(row, f"the time {cells[1]!r} is not later than the one before")
        times_s.append(time_s)
    number.check(table.path)
    positions = np.frombuffer(values, np.float32).reshape(len(times_s), len(named), 3)
    return Markers(np.array(times_s), list(named.values()), without_zeros(positions), units or None)
