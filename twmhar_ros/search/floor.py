"""All the scans' coverage, joined on the map."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from twmhar_ros.imaging.coverage import COVERED_CHANCE, Coverage
from twmhar_ros.search.poses import Pose
from twmhar_ros.search.records import Scan, look_up
from twmhar_ros.search.settings import Rectangle

CELL_M = 0.25
UNSEEN = -1
COVERED_PERCENT = round(100 * COVERED_CHANCE)


def is_inside(area_m: Rectangle | None, places_m: np.ndarray) -> np.ndarray:
    """With no area, everywhere is."""
    x0, x1, y0, y1 = area_m or (-np.inf, np.inf, -np.inf, np.inf)
    x_m, y_m = places_m[..., 0], places_m[..., 1]
    return (x0 <= x_m) & (x_m <= x1) & (y0 <= y_m) & (y_m <= y1)


def cell_centres_m(origin_m: np.ndarray, shape: tuple[int, ...], cell_m: float) -> np.ndarray:
    """`[x, y, 2]`."""
    return origin_m + (np.moveaxis(np.indices(shape), 0, -1) + 0.5) * cell_m


@dataclass(frozen=True, eq=False)
class Floor:
    """Square cells along the map's axes."""

    first_cell: np.ndarray  # [2], counted from the map's origin
    # [x, y]: the best chance of any scan, or UNSEEN where none was aimed. Chances are not
    # multiplied, since what hides a person from one scan often hides them from the next.
    percent: np.ndarray
    looks: np.ndarray  # [x, y]: how many scans were aimed there

    @classmethod
    def blank(cls, low_m: np.ndarray, high_m: np.ndarray) -> Self:
        first = np.floor(low_m / CELL_M + 1e-6).astype(int)
        shape = np.maximum(np.ceil(high_m / CELL_M - 1e-6).astype(int) - first, 1)
        return cls(first, np.full(shape, UNSEEN, np.int8), np.zeros(shape, np.int16))

    @classmethod
    def joined(cls, floors: Iterable["Floor"]) -> Self:
        floors = list(floors)
        whole = cls.blank(
            np.min([each.origin_m for each in floors], axis=0),
            np.max([each.origin_m + each.size_m for each in floors], axis=0),
        )
        for floor in floors:
            x, y = (floor.first_cell - whole.first_cell).tolist()
            window = np.s_[x : x + floor.percent.shape[0], y : y + floor.percent.shape[1]]
            np.maximum(whole.percent[window], floor.percent, out=whole.percent[window])
            whole.looks[window] += floor.looks
        return whole

    @property
    def origin_m(self) -> np.ndarray:
        return self.first_cell * CELL_M

    @property
    def size_m(self) -> np.ndarray:
        return np.multiply(self.percent.shape, CELL_M)

    def centres_m(self) -> np.ndarray:
        return cell_centres_m(self.origin_m, self.percent.shape, CELL_M)

    def at(self, values: np.ndarray, places_m: np.ndarray, outside: float) -> np.ndarray:
        """Looks places on the map up in a grid that lies like this one."""
        return look_up(values, places_m / CELL_M - self.first_cell, outside)


class Footprint:
    """Which cell of a radar's coverage lies at each cell of the map, while it is parked."""

    def __init__(self, pose: Pose, coverage: Coverage) -> None:
        self._pose, self._layout = pose, _layout(coverage)
        size_m = np.multiply(coverage.chance.shape, coverage.cell_m)
        corners_m = pose.to_map(coverage.origin_m + size_m * [(0, 0), (0, 1), (1, 0), (1, 1)])
        self._blank = Floor.blank(corners_m.min(axis=0), corners_m.max(axis=0))
        cells = (pose.from_map(self._blank.centres_m()) - coverage.origin_m) / coverage.cell_m
        numbers = np.arange(coverage.chance.size).reshape(coverage.chance.shape)
        self._numbers = look_up(numbers, cells, -1)
        self._looks = (self._numbers >= 0).astype(np.int16)
        self._reach_m = float(np.abs(corners_m - pose.place_m).max())

    def fits(self, pose: Pose, coverage: Coverage) -> bool:
        slip_m = self._pose.distance_m(pose) + abs(self._pose.turn_rad(pose)) * self._reach_m
        return slip_m < CELL_M / 5 and _layout(coverage) == self._layout

    def floor(self, coverage: Coverage) -> Floor:
        # Rounded down, but not by the error of a float: 95% must stay covered.
        percent = np.append(np.floor(100 * coverage.chance + 1e-4), UNSEEN).astype(np.int8)
        return Floor(self._blank.first_cell, percent[self._numbers], self._looks)


def _layout(coverage: Coverage) -> tuple[object, ...]:
    return tuple(coverage.origin_m), coverage.cell_m, coverage.chance.shape


class JoinedCoverage:
    """Finished scans are joined once, and running ones are laid over them."""

    def __init__(self, area_m: Rectangle | None) -> None:
        self._finished: list[Floor] = []
        if area_m:
            self._finished.append(Floor.blank(np.array(area_m[::2]), np.array(area_m[1::2])))
        self._footprints: dict[int, Footprint] = {}
        self._running: dict[int, Floor] = {}
        self._whole: Floor | None = None

    def update(self, scan: Scan) -> None:
        self._whole = None
        # With a pose that cannot be trusted, nobody knows which floor the scan has covered.
        if scan.coverage is None or not scan.trusted:
            self._running.pop(scan.id, None)
            return
        footprint = self._footprints.get(scan.id)
        if not (footprint and footprint.fits(scan.pose, scan.coverage)):
            footprint = self._footprints[scan.id] = Footprint(scan.pose, scan.coverage)
        self._running[scan.id] = footprint.floor(scan.coverage)

    def finish(self, scan: Scan) -> None:
        self._footprints.pop(scan.id, None)
        if floor := self._running.pop(scan.id, None):
            self._finished = [Floor.joined([*self._finished, floor])]

    @property
    def floor(self) -> Floor | None:
        """The same object until it changes."""
        if self._whole is None and (self._finished or self._running):
            self._whole = Floor.joined([*self._finished, *self._running.values()])
        return self._whole
