"""Gives each person the breathing rate at their chest, where it can be trusted."""

from typing import NamedTuple

import numpy as np

from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.occupants.tracker import Candidate
from twmhar_ros.skeleton import SPINE

MIN_OBSERVED_S = 12.0
# At short wavelengths a breath's own harmonics take much of the band's power from its line.
SHORT_WAVELENGTH_M = 0.1
MIN_QUALITY, MIN_QUALITY_WITH_HARMONICS = 0.72, 0.55
MIN_AGREEMENT = 0.8
MIN_LINE_DB = -6.0
CHEST_REACH_M = 0.35
# A much weaker line at a neighbour's rate is that neighbour's sidelobe or ghost.
SAME_RATE_BPM = 0.5
LEAK_DB = 6.0
RESTLESS = ("walking", "crawling", "waving")


class Line(NamedTuple):
    rate_bpm: float
    power_db: float
    cell: int


def breathing_rates_bpm(
    people: list[Candidate], heatmaps: Heatmaps, wavelength_m: float
) -> list[float | None]:
    quality = MIN_QUALITY_WITH_HARMONICS if wavelength_m < SHORT_WAVELENGTH_M else MIN_QUALITY
    chests = {
        i: _chest_cells(each, heatmaps) for i, each in enumerate(people) if _rests(each, heatmaps)
    }
    power_db, lines = heatmaps.top_view("breathing").ravel(), dict[int, Line]()
    # The strongest go first, so that the others can discount their sidelobes and ghosts.
    for index in sorted(chests, key=lambda i: -power_db[chests[i]].max(initial=-np.inf)):
        if line := _own_line(heatmaps, chests[index], list(lines.values()), quality):
            lines[index] = line
    return [lines[i].rate_bpm if i in lines else None for i in range(len(people))]


def _rests(person: Candidate, heatmaps: Heatmaps) -> bool:
    # Someone first seen at rest may have been there, unreported, for the whole window.
    observed_s = person.resting_s if person.has_moved else heatmaps.age_s
    return observed_s >= MIN_OBSERVED_S and person.activity.name not in RESTLESS


def _own_line(
    heatmaps: Heatmaps, cells: np.ndarray, taken: list[Line], min_quality: float
) -> Line | None:
    names = "breathing", "breathing_quality", "breathing_rate_bpm"
    maps = np.array([heatmaps.top_view(name).ravel()[cells] for name in names])
    for other in taken:
        same_rate = np.abs(maps[2] - other.rate_bpm) < SAME_RATE_BPM
        is_theirs = same_rate & (maps[0] < other.power_db - LEAK_DB) | (cells == other.cell)
        maps, cells = maps[:, ~is_theirs], cells[~is_theirs]
    power_db, quality, rate_bpm = maps
    if not len(cells) or power_db[best := power_db.argmax()] < MIN_LINE_DB:
        return None
    # A breath moves the whole chest at one rate. Swaying and fidgeting move each part at its own.
    weights = 10 ** ((power_db - power_db[best]) / 10)
    weights /= weights.sum()
    agreement = weights @ (np.abs(rate_bpm - rate_bpm[best]) < SAME_RATE_BPM)
    if weights @ quality < min_quality or agreement < MIN_AGREEMENT:
        return None
    return Line(float(rate_bpm[best]), float(power_db[best]), int(cells[best]))


def _chest_cells(person: Candidate, heatmaps: Heatmaps) -> np.ndarray:
    track, grid = person.track, heatmaps.grid
    chest_m = np.add(track.place_m, 0 if track.pose_m is None else track.pose_m[SPINE, :2])
    reach_m = np.maximum(CHEST_REACH_M + np.minimum(track.sigma_m[:2], 0.3), grid.cell_m[:2])
    along, across = (((grid.centres_m(i) - chest_m[i]) / reach_m[i]) ** 2 for i in (0, 1))
    return np.flatnonzero(along[:, None] + across <= 1)
