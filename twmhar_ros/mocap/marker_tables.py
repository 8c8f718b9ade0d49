"""TRC and Motive CSV. The TRC libraries split on white space, which shifts markers after a gap."""

import array
import itertools
import math
import re
from pathlib import Path

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.mocap.markers import Markers, without_zeros
from twmhar_ros.mocap.tables import DELIMITERS, Numbers, Table

# A bone and a marker may share a name, and the earlier kind wins.
MOTIVE_KINDS = ("bone", "marker", "rigid body")


def read_trc(path: Path) -> Markers:
    table = _table(path, "Frame#, Time and the markers' names")
    facts = {
        key.lower(): value
        for keys, values in itertools.pairwise(map(_split, table.preamble))
        for key, value in zip(keys, values, strict=False)
    }
    columns = [index for index, name in enumerate(table.header) if index >= 2 and name]
    named = {2 + 3 * number: table.header[index] for number, index in enumerate(columns)}
    # Names that do not each head three columns are taken in order, if they are all there.
    if list(named) != columns and facts.get("nummarkers") != str(len(named)):
        raise InputError(
            f"{path}: has {len(named)} names that do not each head three columns, for X, Y and Z, "
            f"and NumMarkers is {facts.get('nummarkers', 'missing')}"
        )
    return _markers(table, named, facts.get("units"), facts.get("datarate", ""))


def read_motive_csv(path: Path) -> Markers:
    table = _table(path, "Frame and Time (Seconds), as Motive writes")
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
    return _markers(table, named, facts.get("length units"), facts.get("export frame rate", ""))


def _table(path: Path, expected: str) -> Table:
    # What a Windows code page garbles is a path or a note, and never a number.
    return Table(path, _starts_with_frame_and_time, expected, DELIMITERS + " ", "replace")


def _split(cells: list[str]) -> list[str]:
    """Some tools put tabs in the header, and spaces between the numbers."""
    return cells[0].split() if len(cells) == 1 else cells


def _starts_with_frame_and_time(cells: list[str]) -> bool:
    return bool(re.match(r"frame[ #]*\ttime", "\t".join(cells[:2]).lower())) and len(cells) > 2


def _markers(table: Table, named: dict[int, str], units: str | None, rate: str) -> Markers:
    """`named` gives the column of each marker's X."""
    columns = [index + axis for index in named for axis in range(3)]
    width = max(len(table.header), max(columns, default=0) + 1)
    times_s, values, number = array.array("d"), array.array("f"), Numbers()
    frames, lines, decimals = array.array("d"), array.array("q"), 0
    for row in table:
        cells = _split(row.cells)
        if not times_s and (not any(cells[:2]) or re.fullmatch(r"[Xx]\d*", cells[0])):
            continue  # the row of axis names
        # Spaces cannot show which marker is hidden.
        is_spaced = table.delimiter == " " or cells is not row.cells
        if any(cells[width:]) or (is_spaced and sum(map(bool, cells)) < 2 + len(columns)):
            raise table.error(row, f"has {len(cells)} cells, and the header names {width}")
        # Trailing gaps may be left off, but only by whole markers.
        if cells[-1] and (len(cells) - 1 in named or len(cells) - 2 in named):
            raise table.error(row, "ends within a marker, so the file was cut short")
        cells = cells + [""] * (width - len(cells))
        try:
            times_s.append(number(cells[1]))
            values.extend([number(cells[column]) for column in columns])
        except ValueError as error:
            raise table.error(row, str(error)) from error
        frames.append(float(cells[0]) if cells[0].isdecimal() else math.nan)
        lines.append(row.line)
        decimals = max(decimals, len(cells[1].replace(",", ".").partition(".")[2]))
    number.check(table.path)
    exact_s = _unrounded(np.array(times_s), np.array(frames), rate, 10.0**-decimals)
    if (wrong := ~(np.diff(exact_s, prepend=-np.inf) > 0) | np.isinf(exact_s)).any():
        raise InputError(
            f"{table.path}, line {lines[wrong.argmax()]}: the time {times_s[wrong.argmax()]:g} is "
            "not later than the one before"
        )
    positions = np.frombuffer(values, np.float32).reshape(len(times_s), len(named), 3)
    return Markers(exact_s, list(named.values()), without_zeros(positions), units or None)


def _unrounded(times_s: np.ndarray, frames: np.ndarray, rate: str, rounding_s: float) -> np.ndarray:
    """The frames' numbers over the stated rate, if the times are those but for their rounding."""
    if not re.fullmatch(r"[1-9]\d*([.,]\d*)?", rate) or not np.isfinite(times_s).all():
        return times_s
    rate_hz = float(rate.replace(",", "."))
    first = np.round(np.mean(times_s * rate_hz - frames)) if len(frames) else 0
    exact_s = (frames + first) / rate_hz
    return exact_s if np.all(np.abs(exact_s - times_s) <= rounding_s) else times_s
