"""What a search stores: scans, what each saw, and operators' marks. The list follows from them."""

import math
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Self

import numpy as np
from pydantic import Field, InstanceOf

from twmhar_ros.imaging.coverage import Coverage
from twmhar_ros.occupants.results import Occupant
from twmhar_ros.search.poses import Pose

Place = tuple[float, float]
# A place is a running mean over this time, since a detector sharpens it while the radar waits.
SMOOTHING_S = 6.0
# Someone has travelled when they are this many deviations from where they rested. The deviation
# is the detector's own, plus a body's shifting on the spot.
TRAVEL_DEVIATIONS = 2.5
SHIFTING_M = 0.4
TRAVEL_SPEED_M_S = 0.4
# A traveller has come to rest after this long.
SETTLING_S = 5.0
# Ghosts flicker. A track that is seen for less than this has not been told from one.
BRIEF_S = 3.0
# A walker's ghosts walk too, farther from the radar, and last longer than others. So the time for
# which someone travels behind another traveller counts only this much.
TRAILING_WEIGHT = 0.3
ON_FOOT = ("standing", "walking", "waving")
AT_REST = ("sitting", "lying")
RATE_EVERY_S = 5.0
MAX_RATES = 120
MAX_TRACE_SAMPLES = 240


class Verdict(StrEnum):
    CONFIRMED = "confirmed"
    RESCUED = "rescued"
    FALSE = "false"


@dataclass(frozen=True)
class Mark:
    verdict: Verdict | None
    note: str


@dataclass(eq=False)
class Scan:
    """One radar, from parking until it moves or starts afresh."""

    id: int
    radar: str
    # The first scan from this pose. Scans that share it share their errors and their ghosts.
    viewpoint: int
    pose: Pose
    start_s: float
    end_s: float
    # Where localisation had the radar before it jumped. Either pose may be the true one.
    jumped_from: Pose | None = None
    # The radar felt itself being moved here, and its transform never changed.
    frozen_pose: bool = False
    possible_people_m: list[Place] = field(default_factory=list)  # in the radar's axes
    # Arrays, which are stored apart from the rest.
    coverage: Annotated[InstanceOf[Coverage] | None, Field(exclude=True)] = None

    @property
    def trusted(self) -> bool:
        """Whether it is known where the radar stood."""
        return not (self.jumped_from or self.frozen_pose)

    def chances(self, places_m: np.ndarray) -> np.ndarray:
        """That a shallow breath at each place on the map would be found; -1 outside the area."""
        if self.coverage is None:
            return np.full(places_m.shape[:-1], -1.0)
        return chances_in(self.coverage, self.pose.from_map(places_m))


def travels(occupant: Occupant) -> bool:
    is_quick = math.hypot(*occupant.velocity_m_s[:2].tolist()) > TRAVEL_SPEED_M_S
    return is_quick or occupant.activity == "walking"


def chances_in(coverage: Coverage, places_m: np.ndarray) -> np.ndarray:
    return look_up(coverage.chance, (places_m - coverage.origin_m) / coverage.cell_m, -1)


def look_up(grid: np.ndarray, cells: np.ndarray, outside: float) -> np.ndarray:
    """The grid's values at `[..., 2]` places that are measured in cells from its corner."""
    x, y = np.floor(cells[..., 0]).astype(int), np.floor(cells[..., 1]).astype(int)
    inside = (x >= 0) & (x < grid.shape[0]) & (y >= 0) & (y < grid.shape[1])
    return np.where(inside, grid[x * inside, y * inside], outside)


@dataclass(eq=False)
class Sighting:
    """One track in one scan. Its places are in the radar's axes, so they follow the scan's pose."""

    id: int
    scan_id: int
    entry_id: int
    first_s: float
    last_s: float  # the last sign of life
    listed_s: float  # when the radar last listed them, with or without one
    first_place_m: Place
    rest_place_m: Place
    place_m: Place
    height_m: float
    covariance_m2: tuple[Place, Place] = ((0, 0), (0, 0))
    seen_s: float = 0.0
    trailing_s: float = 0.0  # the part of that spent travelling behind another traveller
    first_travel_s: float | None = None
    last_travel_s: float | None = None
    has_strayed: bool = False  # from the first place, and not only seemed to be on the move
    activities: dict[str, float] = field(default_factory=dict)
    rates_bpm: list[tuple[float, float]] = field(default_factory=list)  # each after its time
    breath_trace: tuple[float, ...] = ()
    breath_step_s: float = 0.0

    @classmethod
    def first(cls, id: int, scan: Scan, occupant: Occupant, time_s: float) -> Self:
        x_m, y_m, z_m = occupant.position_m.tolist()
        seen_s, place_m = time_s - occupant.unseen_s, (x_m, y_m)
        return cls(id, scan.id, 0, seen_s, seen_s, time_s, place_m, place_m, place_m, z_m)

    @property
    def activity(self) -> str:
        return max(self.activities, key=self.activities.__getitem__)

    @property
    def proven_s(self) -> float:
        return self.seen_s - (1 - TRAILING_WEIGHT) * self.trailing_s

    @property
    def is_brief(self) -> bool:
        return self.proven_s < BRIEF_S

    @property
    def travelling(self) -> bool:
        return self.last_travel_s is not None and self.last_s - self.last_travel_s < SETTLING_S

    @property
    def roaming(self) -> bool:
        """They may be anywhere by the next scan."""
        if self.last_travel_s is None or self.activity in AT_REST:
            return False
        return self.travelling or self.activity in ON_FOOT

    def update(self, occupant: Occupant, time_s: float, is_behind_a_traveller: bool) -> None:
        self.listed_s = time_s
        step_s = time_s - occupant.unseen_s - self.last_s
        # Someone who is listed with no new sign of life tells nothing new.
        if self.activities and step_s < 0.01:
            return
        self.seen_s += step_s
        self.last_s += step_s
        self._place(occupant, step_s)
        self.trailing_s += step_s * (is_behind_a_traveller and self.travelling)
        self.activities = dict(occupant.activity_probabilities)
        if occupant.activity not in self.activities:
            self.activities = {occupant.activity: 1.0}
        if occupant.breathing_rate_bpm is not None:
            self._note_rate(occupant.breathing_rate_bpm)
        if occupant.breath_trace:
            self.breath_trace = tuple(occupant.breath_trace[-MAX_TRACE_SAMPLES:])
            self.breath_step_s = occupant.breath_step_s

    def _place(self, occupant: Occupant, step_s: float) -> None:
        x_m, y_m, z_m = occupant.position_m.tolist()
        (xx, xy), (_, yy) = occupant.covariance_m2[:2, :2].tolist()
        self.covariance_m2 = (xx, xy), (xy, yy)
        self.has_strayed |= self._is_away((x_m, y_m), self.first_place_m)
        if travels(occupant) or self._is_away((x_m, y_m), self.rest_place_m):
            self.rest_place_m, self.last_travel_s = (x_m, y_m), self.last_s
            if self.first_travel_s is None:
                self.first_travel_s = self.last_s
        elif not (self.travelling or self.has_strayed):
            self.first_travel_s = self.last_travel_s = None
        gain = 1.0
        if not self.travelling and self.seen_s:
            gain = min(1, step_s / min(self.seen_s, SMOOTHING_S))
        was_x_m, was_y_m = self.place_m
        self.place_m = was_x_m + gain * (x_m - was_x_m), was_y_m + gain * (y_m - was_y_m)
        self.height_m += gain * (z_m - self.height_m)

    def _is_away(self, place_m: Place, from_m: Place) -> bool:
        (xx, _), (_, yy) = self.covariance_m2
        deviations = math.hypot(
            (place_m[0] - from_m[0]) / math.sqrt(xx + SHIFTING_M**2),
            (place_m[1] - from_m[1]) / math.sqrt(yy + SHIFTING_M**2),
        )
        return deviations > TRAVEL_DEVIATIONS

    def _note_rate(self, rate_bpm: float) -> None:
        """The last of the list is always the newest, and the others are spaced out."""
        rates = self.rates_bpm
        if len(rates) > 1 and rates[-1][0] - rates[-2][0] < RATE_EVERY_S:
            rates.pop()
        rates.append((round(self.last_s, 1), round(rate_bpm, 2)))
        del rates[:-MAX_RATES]
