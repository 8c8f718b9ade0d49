"""Gives each person the breathing rate at their chest, where it can be trusted."""

from typing import NamedTuple

import numpy as np

from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.occupants.tracker import Candidate
from twmhar_ros.skeleton import SPINE

MIN_OBSERVED_S = 12.0
MIN_QUALITY = 0.5
MIN_LINE_DB = -6.0
CHEST_REACH_M = 0.35
# A much weaker line at a neighbour's rate is that neighbour's sidelobe or ghost.
SAME_RATE_BPM = 0.4
LEAK_DB = 6.0
RESTLESS = ("walking", "crawling", "waving")


class Line(NamedTuple):
    rate_bpm: float
    power_db: float
    cell: int


def breathing_rates_bpm(people: list[Candidate], heatmaps: Heatmaps) -> list[float | None]:
    lines = [_line_at_chest(person, heatmaps) for person in people]
    rates: list[float | None] = []
    for index, line in enumerate(lines):
        others = [other for other in lines[:index] + lines[index + 1 :] if other]
        rates.append(
            line.rate_bpm
            if line and not any(_may_be_from(line, other) for other in others)
            else None
        )
    return rates


def _may_be_from(line: Line, other: Line) -> bool:
    same_rate = abs(line.rate_bpm - other.rate_bpm) < SAME_RATE_BPM
    return line.cell == other.cell or (same_rate and line.power_db < other.power_db - LEAK_DB)


def _line_at_chest(person: Candidate, heatmaps: Heatmaps) -> Line | None:
    # Someone first seen at rest may have been there, unreported, for the whole window.
    observed_s = person.resting_s if person.has_travelled else heatmaps.age_s
    if observed_s < MIN_OBSERVED_S or person.activity.name in RESTLESS:
        return None
    track, grid = person.track, heatmaps.grid
    chest_m = np.add(track.place_m, 0 if track.pose_m is None else track.pose_m[SPINE, :2])
    reach_m = np.maximum(CHEST_REACH_M + np.minimum(track.sigma_m[:2], 0.3), grid.cell_m[:2])
    along, across = (
        ((grid.centres_m(axis) - chest_m[axis]) / reach_m[axis]) ** 2 for axis in (0, 1)
    )
    near = np.flatnonzero(along[:, None] + across <= 1)
    power_db = heatmaps.top_view("breathing").ravel()
    near = near[
        (heatmaps.top_view("breathing_quality").ravel()[near] >= MIN_QUALITY)
        & (power_db[near] >= MIN_LINE_DB)
    ]
    if not len(near):
        return None
    cell = int(near[power_db[near].argmax()])
    return Line(
        float(heatmaps.top_view("breathing_rate_bpm").flat[cell]), float(power_db[cell]), cell
    )
