"""Who did what and when, as a table that people edit in a spreadsheet."""

import csv
import dataclasses
import itertools
import math
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from twmhar_ros.errors import InputError
from twmhar_ros.mocap.tables import BLANKS, Numbers, Row, Table
from twmhar_ros.mocap.take import Take
from twmhar_ros.skeleton import UNKNOWN

COLUMNS = {
    "person": "person|subject|performer|participant|skeleton|who",
    "start_s": "start|begin|from|onset",
    "end_s": "end|stop|to|offset",
    "activity": "activity|label|class|action",
}
MAX_INTERVALS = 100_000
MAX_NAME_LENGTH = 32
FORMULA_STARTS = tuple("=+-@\t\r")


class Interval(NamedTuple):
    person: str
    start_s: float
    end_s: float
    activity: str


def class_name(text: str) -> str:
    """`Sitting ` and `sitting` are one class. Empty where the activity is not known."""
    name = _plain(text)
    if len(name) > MAX_NAME_LENGTH or any(unicodedata.category(each) == "Cc" for each in name):
        raise InputError(
            f"the activity {text[:50]!r} has a control character, or over 32 characters"
        )
    return "" if name in (UNKNOWN, *BLANKS) else name


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).removeprefix("'").casefold().split())


def write_intervals(path: Path, intervals: list[Interval]) -> None:
    # The byte-order mark tells Excel that this is UTF-8, and the apostrophe that a name is text.
    with open(path, "w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(Interval._fields)
        for person, start_s, end_s, activity in intervals:
            guard = "'" * person.lstrip().startswith(FORMULA_STARTS)
            writer.writerow([guard + person, f"{start_s:.2f}", f"{end_s:.2f}", activity])


def with_intervals(take: Take, path: Path) -> Take:
    """The table's activities replace the take's own, where it gives any."""
    table = _table(path)
    rows = sorted(_read(table, take), key=lambda pair: pair[1])
    for (_, earlier), (row, later) in itertools.pairwise(rows):
        if earlier.person == later.person and later.start_s < earlier.end_s:
            raise table.error(
                row,
                f"{later.person} starts {later.activity} at {later.start_s:g} s, and is "
                f"{earlier.activity} until {earlier.end_s:g} s",
            )
    activities = take.activities.copy()
    for _, (person, start_s, end_s, activity) in rows:
        span = slice(*take.times_s.searchsorted([start_s - 1e-6, end_s + 1e-6]))
        activities[span, take.people.index(person)] = activity
    return dataclasses.replace(take, activities=activities)


def people_in(path: Path) -> tuple[str, ...]:
    """As first written. A table with no names is of one person."""
    table = _table(path)
    names: dict[str, str] = {}
    for column in _columns(table.header).get("person", [])[:1]:
        for row in _rows(table):
            name = "".join(row.cells[column : column + 1]).removeprefix("'")
            names.setdefault(_plain(name), name)
    return tuple(filter(None, names.values())) or (path.stem,)


def _table(path: Path) -> Table:
    return Table(path, lambda cells: len(_columns(cells)) > 2, "person, start_s, end_s, activity")


def _rows(table: Table) -> Iterator[Row]:
    """Less comments, and a row of units."""
    for row in table:
        is_comment = row.cells[0].startswith("#") and not any(row.cells[1:])
        if not is_comment and not all(
            re.fullmatch(r"\W*(s|sec|seconds)?\W*", each) for each in row.cells
        ):
            yield row


def _columns(cells: list[str]) -> dict[str, list[int]]:
    headings = [re.sub(r"[\W_]+", " ", cell.casefold()).strip() for cell in cells]
    suffix = r"( ?(time|name|id))?( ?(in )?(s|sec|secs|seconds))?"
    found = {
        key: [i for i, text in enumerate(headings) if re.fullmatch(f"({words}){suffix}", text)]
        for key, words in COLUMNS.items()
    }
    return {key: indices for key, indices in found.items() if indices}


def _read(table: Table, take: Take) -> list[tuple[Row, Interval]]:
    columns, number = _columns(table.header), Numbers()
    for key in COLUMNS:
        count = len(columns.get(key, ()))
        if count > 1 or (not count and (key != "person" or len(take.people) > 1)):
            raise InputError(f"{table.path}: needs one column for {key}, and has {count}")
    rows: list[tuple[Row, Interval]] = []
    for row in _rows(table):
        if any(row.cells[len(table.header) :]) or len(rows) == MAX_INTERVALS:
            raise table.error(row, f"is wider than the header, or past row {MAX_INTERVALS}")
        cells = row.cells + [""] * len(table.header)
        try:
            rows.append(
                (row, _interval({k: cells[i] for k, (i,) in columns.items()}, take, number))
            )
        except ValueError as error:
            raise table.error(row, str(error)) from error
    number.check(table.path)
    if not any(interval.activity for _, interval in rows):
        raise InputError(f"{table.path}: holds no interval with an activity")
    return rows


def _interval(cells: dict[str, str], take: Take, number: Numbers) -> Interval:
    start_s, end_s = (_seconds(cells[key], number) for key in ("start_s", "end_s"))
    if not start_s < end_s < math.inf:
        raise ValueError(f"{cells['start_s']!r} to {cells['end_s']!r} is not a start and later end")
    first_s, last_s = take.times_s[[0, -1]]
    if start_s > last_s or end_s < first_s or end_s > 2 * last_s + 60:
        raise ValueError(
            f"{start_s:g} to {end_s:g} s is outside the capture, {first_s:g} to {last_s:g} s"
        )
    named = _plain(cells.get("person", ""))
    matches = [each for each in take.people if not named or _plain(each) == named]
    if len(matches) != 1:
        raise ValueError(f"the person {named!r} is not one of {', '.join(take.people)}")
    return Interval(matches[0], start_s, end_s, class_name(cells["activity"]))


def _seconds(text: str, number: Numbers) -> float:
    """Seconds, m:ss or h:mm:ss."""
    if clock := re.fullmatch(r"(?:(\d+):)?(\d+):([0-5]\d(?:[.,]\d+)?)", text):
        return 3600 * int(clock[1] or 0) + 60 * int(clock[2]) + float(clock[3].replace(",", "."))
    return number(re.sub(r"\s*s$", "", text))
