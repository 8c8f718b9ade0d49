"""Follows people and ghosts as a tracker would, and keeps the close-up's looks at them."""

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import maximum_filter, maximum_filter1d

from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.radar.description import Radar
from twmhar_ros.rhacnet import looks
from twmhar_ros.rhacnet.looks import EchoMemory, Look
from twmhar_ros.simulation.clips import FALLING
from twmhar_ros.simulation.draws import log_uniform
from twmhar_ros.skeleton import JOINTS, floor_place_m

# Ranges kept at each end, so that training can shift a look.
SPARE_RANGES = 1
# Call `label` this often.
LABEL_FRAMES = 4
NOT_KNOWN = -1
# A fall has just ended for the first of these times, and surely has not after the second.
FELL_S = (1.3, 2.4)
# A tracker's error along the line of sight, and how much of it lasts from look to look.
TRACK_ERROR_M, TRACK_ERROR_KEPT = (0.04, 0.17), 0.8
GHOSTS, GHOST_CHANCE = 3, 0.3
GHOST_MAPS = {"static": 3.0, "dynamic": 1.0, "breathing_steady": -8.0}  # and their least dB
GHOST_CLEARANCE_M, GHOST_REACH_M = 0.85, 0.5
SKIN_M = 0.12
Labelled = dict[int, tuple[np.ndarray, int]]  # by person: keypoints, and the index of the activity


def look_type(transmitters: int) -> np.dtype:
    ranges = looks.RANGES + 2 * SPARE_RANGES
    return np.dtype([
        ("echoes", np.int8, (looks.SLICES, transmitters, looks.BEAMS, ranges, 2)),
        ("scales", np.float32, looks.SLICES),
        ("company", np.float16, looks.COMPANY_SHAPE),
        ("context", np.float32, len(looks.CONTEXT)),
        ("keypoints_m", np.float32, (len(looks.KEY_FRAMES), len(JOINTS), 3)),  # in the look's axes
        ("activity", np.int8),
        ("is_person", np.int8),
        ("fell", np.int8),
    ])  # fmt: skip


def in_bytes(slices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Complex slices as pairs of whole numbers up to 127, and the scale of each slice."""
    pairs = np.stack([slices.real, slices.imag], axis=-1)
    scales = np.abs(pairs).max(axis=(1, 2, 3, 4)) / 127 + 1e-9
    return np.rint(pairs / scales[:, None, None, None, None]), scales


@dataclass
class _Run:
    bias: complex  # places on the floor are complex numbers, x + iy
    error_m: float
    wander: complex = 0j
    place: complex = 0j
    since_fall_s: float = math.inf
    ghost_map: str = ""
    rows: list[np.ndarray] = field(default_factory=list)
    # The looks that still await key frames: each one's frame, row and place.
    pending: list[tuple[int, np.ndarray, complex]] = field(default_factory=list)


class LookCollector:
    """For one unbroken stretch of frames. Give every frame to `memory`."""

    def __init__(
        self, radar: Radar, rng: np.random.Generator, knows_falls: bool, mount_m: float = 0.0
    ) -> None:
        self.memory = EchoMemory(radar, mount_m, SPARE_RANGES)
        self._rng, self._knows_falls = rng, knows_falls
        self._centre = complex(*self.memory.centre_m[:2])
        self._label_s = LABEL_FRAMES / radar.frame_rate_hz
        self._type = look_type(radar.frame_shape[0])
        self._people: dict[int, _Run] = {}
        self._ghosts: list[_Run] = []
        self._things: list[_Run] = []
        self._runs: list[_Run] = []

    def take_runs(self) -> list[np.ndarray]:
        """The looks so far, one array for each person or ghost."""
        runs = [np.stack(run.rows) for run in self._runs if run.rows]
        self._people, self._ghosts, self._things, self._runs = {}, [], [], []
        return runs

    def add_things(self, places: Sequence[complex]) -> None:
        """Fans and the like. Each is looked at until someone comes near it."""
        for place in places:
            self._things.append(run := self._new_run())
            run.place = place + cmath.rect(SKIN_M, cmath.phase(place - self._centre))

    def label(self, people: Labelled, frame: int) -> None:
        for person, (keypoints_m, activity) in people.items():
            run = self._people[person] = self._people.get(person) or self._new_run()
            run.since_fall_s = 0.0 if activity == FALLING else run.since_fall_s + self._label_s
            run.pending = [each for each in run.pending if frame - each[0] <= looks.KEY_FRAMES[-1]]
            for then, row, place in run.pending:
                if frame - then in looks.KEY_FRAMES:
                    key = looks.KEY_FRAMES.index(frame - then)
                    row["keypoints_m"][key] = self._in_look(keypoints_m, place)
        self._people = {person: self._people[person] for person in people}

    def look(self, people: Labelled, frame: int, heatmaps: Heatmaps | None) -> None:
        """After `label` and the memory's `end_block`. Ghosts are sought in the heatmaps."""
        for person, (keypoints_m, _) in people.items():
            self._people[person].place = complex(*floor_place_m(keypoints_m)[:2])
        if heatmaps:
            self._follow_ghosts(heatmaps, people)
        runs = [self._people[person] for person in people]
        self._things = [
            thing
            for thing in self._things
            if all(abs(thing.place - run.place) > GHOST_CLEARANCE_M for run in runs)
        ]
        runs += self._ghosts + self._things
        if not runs:
            return
        places = [self._tracked(run) for run in runs]
        taken = self.memory.looks(np.array([[each.real, each.imag] for each in places]))
        for run, look in zip(runs, taken, strict=True):
            run.rows.append(self._row(look))
        for (keypoints_m, activity), run, place in zip(people.values(), runs, places, strict=False):
            row = run.rows[-1]
            row["keypoints_m"][0] = self._in_look(keypoints_m, place)
            row["activity"], row["is_person"] = max(activity, NOT_KNOWN), 1
            run.pending.append((frame, row, place))
            if self._knows_falls and 0 < run.since_fall_s <= FELL_S[0]:
                row["fell"] = 1
            elif self._knows_falls and run.since_fall_s > FELL_S[1]:
                row["fell"] = 0

    def _new_run(self) -> _Run:
        is_poor = self._rng.random() < 0.12
        error_m = 0.25 if is_poor else log_uniform(self._rng, *TRACK_ERROR_M)
        self._runs.append(_Run(self._normal(), error_m, self._normal()))
        return self._runs[-1]

    def _normal(self) -> complex:
        return complex(*self._rng.normal(size=2))

    def _tracked(self, run: _Run) -> complex:
        fresh = math.sqrt(1 - TRACK_ERROR_KEPT**2)
        run.wander = TRACK_ERROR_KEPT * run.wander + fresh * self._normal()
        error, sight = run.error_m * (0.85 * run.bias + 0.5 * run.wander), run.place - self._centre
        across = error.imag * (0.7 + abs(sight) / 14)
        return run.place + complex(error.real, across) * cmath.rect(1, cmath.phase(sight))

    def _in_look(self, keypoints_m: np.ndarray, place: complex) -> np.ndarray:
        flat = keypoints_m[:, 0] + 1j * keypoints_m[:, 1] - place
        flat *= cmath.rect(1, -cmath.phase(place - self._centre))
        return np.column_stack([flat.real, flat.imag, keypoints_m[:, 2]])

    def _row(self, look: Look) -> np.ndarray:
        row = np.zeros((), self._type)
        row["echoes"], row["scales"] = in_bytes(look.echoes)
        row["company"], row["context"], row["keypoints_m"] = look.company, look.context, np.nan
        row["activity"] = row["fell"] = NOT_KNOWN
        return row

    def _follow_ghosts(self, heatmaps: Heatmaps, people: Labelled) -> None:
        """A ghost is a peak where nobody is, and that is no sidelobe of a stronger one."""
        cells = heatmaps.grid.centres_m(0)[:, None] + 1j * heatmaps.grid.centres_m(1)
        followed = []
        for run in self._ghosts:
            places, strengths_db = _peaks(heatmaps, run.ghost_map, cells, people)
            if (near := np.abs(places - run.place) < GHOST_REACH_M).any():
                run.place = places[near][strengths_db[near].argmax()]
                followed.append(run)
        self._ghosts = followed
        if len(followed) < GHOSTS and self._rng.random() < GHOST_CHANCE:
            name = str(self._rng.choice(list(GHOST_MAPS)))
            places, strengths_db = _peaks(heatmaps, name, cells, people)
            for run in followed:
                strengths_db[np.abs(places - run.place) < GHOST_CLEARANCE_M] = -np.inf
            if np.isfinite(strengths_db).any():
                chosen = (strengths_db + 3 * self._rng.gumbel(size=len(places))).argmax()
                self._ghosts.append(run := self._new_run())
                run.place, run.ghost_map = places[chosen], name


def _peaks(
    heatmaps: Heatmaps, name: str, cells: np.ndarray, people: Labelled
) -> tuple[np.ndarray, np.ndarray]:
    """Where a pelvis would be behind each, and its strength with the range allowed for."""
    power_db = heatmaps.top_view(name)
    is_peak = (power_db == maximum_filter(power_db, 3)) & (power_db > GHOST_MAPS[name])
    is_peak &= power_db > maximum_filter1d(power_db.max(axis=1), 5)[:, None] - 6
    places, strengths_db = cells[is_peak] + SKIN_M, power_db[is_peak]
    is_clear = np.ones(len(places), bool)
    for keypoints_m, _ in people.values():
        is_clear &= np.abs(places - complex(*floor_place_m(keypoints_m)[:2])) > GHOST_CLEARANCE_M
    return places[is_clear], (strengths_db + 30 * np.log10(np.abs(places)))[is_clear]
