"""Keeps a search's records in SQLite, so that a kill or a power cut loses none."""

import contextlib
import secrets
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.coverage import Coverage
from twmhar_ros.search.records import Mark, Scan, Sighting

APPLICATION_ID = 0x54574D48  # "TWMH"
VERSION = 1
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE search (simulated INTEGER NOT NULL, map_frame TEXT NOT NULL, token TEXT NOT NULL);
CREATE TABLE scans (id INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE coverage (
    scan_id INTEGER PRIMARY KEY, x_m REAL, y_m REAL, cell_m REAL, x_cells INTEGER,
    chance BLOB, masked BLOB
);
CREATE TABLE sightings (id INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE marks (id INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE merged (id INTEGER PRIMARY KEY, into_id INTEGER NOT NULL);
"""
_MARK, _SIGHTING = TypeAdapter(Mark), TypeAdapter(Sighting)
_SCAN = TypeAdapter(Scan)


class Store:
    """The records are all in memory too. `save` writes those that changed, as one transaction."""

    def __init__(
        self, path: Path | None = None, simulated: bool = False, map_frame: str = "map"
    ) -> None:
        """With no path, nothing outlasts the process. A stored search keeps its own `simulated`
        and, once it has a scan, its own `map_frame`."""
        self.path, self.simulated = path, simulated
        self._unsaved: set[Scan | Sighting] = set()
        self._unsaved_mergers: list[tuple[int, int]] = []
        self._saved_coverage: dict[int, Coverage | None] = {}
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            # It holds the page's token, and where casualties are.
            if not path.exists():
                path.touch(0o600)
        with self._explained():
            # Callers hold a lock of their own.
            self._database = sqlite3.connect(path or ":memory:", 0, check_same_thread=False)
        try:
            with self._explained():
                self._open(map_frame)
                self._load()
        except InputError:
            self._database.close()
            raise

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, ValueError) as error:
            busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
            cause = "another search is using it" if busy else error
            raise InputError(f"{self.path}: {cause}") from error

    def _open(self, map_frame: str) -> None:
        run = self._database.execute
        run("PRAGMA locking_mode = EXCLUSIVE")
        is_new = not run("SELECT count(*) FROM sqlite_master").fetchone()[0]
        stamp = run("PRAGMA application_id").fetchone() + run("PRAGMA user_version").fetchone()
        if not is_new and stamp != (APPLICATION_ID, VERSION):
            raise InputError("not a search that this version has written")
        run("PRAGMA journal_mode = WAL")
        run("PRAGMA synchronous = FULL")
        if is_new:
            with self._database:
                self._database.executescript(_SCHEMA)
                values = self.simulated, map_frame, secrets.token_urlsafe(16)
                run("INSERT INTO search VALUES (?, ?, ?)", values)
        with self._database:
            run(
                "UPDATE search SET map_frame = ? WHERE NOT EXISTS (SELECT 1 FROM scans)",
                [map_frame],
            )
        simulated, self.map_frame, self.token = run("SELECT * FROM search").fetchone()
        self.simulated = bool(simulated)

    def _load(self) -> None:
        run = self._database.execute
        self.scans = {id: _SCAN.validate_json(text) for id, text in run("SELECT * FROM scans")}
        self.marks = {id: _MARK.validate_json(text) for id, text in run("SELECT * FROM marks")}
        self.sightings = {
            id: _SIGHTING.validate_json(text) for id, text in run("SELECT * FROM sightings")
        }
        self.merged: dict[int, int] = dict(run("SELECT * FROM merged"))
        for id, x_m, y_m, cell_m, x_cells, chance, masked in run("SELECT * FROM coverage"):
            self.scans[id].coverage = Coverage(
                (x_m, y_m),
                cell_m,
                np.frombuffer(chance, "<f8").reshape(x_cells, -1),
                np.frombuffer(masked, bool).reshape(x_cells, -1),
            )

    def keep(self, record: Scan | Sighting) -> None:
        """Call for each record that is new or has changed."""
        if isinstance(record, Scan):
            self.scans[record.id] = record
        else:
            self.sightings[record.id] = record
        self._unsaved.add(record)

    def merge(self, id: int, into_id: int) -> None:
        self.merged[id] = into_id
        self._unsaved_mergers.append((id, into_id))

    def mark(self, id: int, mark: Mark) -> None:
        """On disk before it returns; if it cannot be, the mark is not made."""
        self.save()
        with self._explained(), self._database:
            record = _MARK.dump_json(mark).decode()
            self._database.execute("REPLACE INTO marks VALUES (?, ?)", (id, record))
        self.marks[id] = mark

    def save(self) -> None:
        """After a failure, such as a full disk, the next call tries the same records again."""
        scans = [each for each in self._unsaved if isinstance(each, Scan)]
        sightings = [each for each in self._unsaved if isinstance(each, Sighting)]
        write = self._database.executemany
        with self._explained(), self._database:
            write(
                "REPLACE INTO scans VALUES (?, ?)",
                [(each.id, _SCAN.dump_json(each).decode()) for each in scans],
            )
            write(
                "REPLACE INTO coverage VALUES (?, ?, ?, ?, ?, ?, ?)",
                [
                    (each.id, *_coverage_row(each.coverage))
                    for each in scans
                    if each.coverage and each.coverage is not self._saved_coverage.get(each.id)
                ],
            )
            write(
                "REPLACE INTO sightings VALUES (?, ?)",
                [(each.id, _SIGHTING.dump_json(each).decode()) for each in sightings],
            )
            write("REPLACE INTO merged VALUES (?, ?)", self._unsaved_mergers)
        self._saved_coverage |= {each.id: each.coverage for each in scans}
        self._unsaved, self._unsaved_mergers = set(), []

    def use_token(self, token: str) -> None:
        with self._explained(), self._database:
            self._database.execute("UPDATE search SET token = ?", [token])
        self.token = token

    def close(self) -> None:
        self._database.close()


def _coverage_row(coverage: Coverage) -> tuple[float, float, float, int, bytes, bytes]:
    x_m, y_m = map(float, coverage.origin_m)
    chance, masked = coverage.chance.astype("<f8"), coverage.masked.astype(bool)
    return x_m, y_m, float(coverage.cell_m), len(chance), chance.tobytes(), masked.tobytes()
