"""Turns each frame's detections into people who keep their ids."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

from scipy.optimize import linear_sum_assignment

from twmhar_ros.detection.detections import MAX_SPEED_M_S, Detection
from twmhar_ros.occupants.candidate import Candidate

BIRTH_PROBABILITY = 0.3
GATE_M = 0.9
MIN_SIGMA_M = 0.15
HEIGHT_SIGMA_M = 0.4
SAME_PERSON_M = 0.4
# Someone who was lost while moving may turn up farther off within this time.
ON_THEIR_WAY_S = 4.0


class Tracker:
    def __init__(self, activities: tuple[str, ...], ids: Iterator[int] | None = None) -> None:
        self.activities, self._ids = activities, ids or itertools.count(1)
        self.candidates: list[Candidate] = []

    @property
    def listed(self) -> list[Candidate]:
        return sorted((c for c in self.candidates if c.listed), key=lambda c: c.id or 0)

    def update(self, detections: list[Detection], step_s: float) -> list[Candidate]:
        """Returns the people to list, by id."""
        self.candidates = [candidate for candidate in self.candidates if not candidate.forgotten]
        for candidate in self.candidates:
            candidate.track.predict(step_s, candidate.travelling)
        detections = merge_twins(detections)
        matches = self._associate(detections, max(GATE_M, MAX_SPEED_M_S * step_s))
        nearest_m = min((c.track.place_m[0] for c in self.candidates if c.reported), default=0)
        for index, candidate in enumerate(self.candidates):
            detection = detections[matches[index]] if index in matches else None
            candidate.update(detection, step_s, candidate.track.place_m[0] > nearest_m + GATE_M / 2)
        for index, detection in enumerate(detections):
            if index not in matches.values() and detection.probability > BIRTH_PROBABILITY:
                self.candidates.append(Candidate(detection, self.activities))
        for candidate in [each for each in self.candidates if each.reported and not each.id]:
            candidate.id = self._inherited_id(candidate) or next(self._ids)
        return self.listed

    def _inherited_id(self, newcomer: Candidate) -> int | None:
        """Someone who appears just where another faded out is that person."""

        def distance_m(other: Candidate) -> float:
            return math.dist(other.track.place_m, newcomer.track.place_m)

        def reach_m(other: Candidate) -> float:
            on_their_way = other.moving and other.unseen_s < ON_THEIR_WAY_S
            return 2 * GATE_M + on_their_way * other.unseen_s * MAX_SPEED_M_S / 2

        faded = [
            other
            for other in self.candidates
            if other.id
            and other.unseen_s > newcomer.age_s / 2
            and distance_m(other) < reach_m(other)
        ]
        if not faded:
            return None
        nearest = min(faded, key=distance_m)
        self.candidates.remove(nearest)
        newcomer.age_s = max(newcomer.age_s, nearest.age_s)
        newcomer.certainty, newcomer.has_breathed = nearest.certainty, nearest.has_breathed
        return nearest.id

    def _associate(self, detections: list[Detection], gate_m: float) -> dict[int, int]:
        if not detections or not self.candidates:
            return {}
        gain = [[_affinity(each, seen, gate_m) for seen in detections] for each in self.candidates]
        rows, columns = linear_sum_assignment(gain, maximize=True)
        return {
            row: column
            for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
            if gain[row][column]
        }


def _affinity(candidate: Candidate, detection: Detection, gate_m: float) -> float:
    track, (*place_m, height_m) = candidate.track, detection.position_m.tolist()
    if math.dist(place_m, track.place_m) >= gate_m:
        return 0.0
    cost = ((height_m - track.height_m) / HEIGHT_SIGMA_M) ** 2
    for axis, seen_m, sigma_m in zip(track.axes, place_m, detection.sigma_m.tolist(), strict=False):
        spread_m2 = sigma_m**2 + MIN_SIGMA_M**2 + min(axis.place_m2, 0.25)
        cost += (seen_m - axis.place_m) ** 2 / spread_m2
    # Sure detections go to established tracks first, so that a doubtful twin cannot steal them.
    return (
        (0.1 + candidate.belief + candidate.reported + candidate.kept / 2)
        * detection.probability
        / (1 + cost / 8)
    )


def merge_twins(detections: list[Detection]) -> list[Detection]:
    """Two queries that share one person also share the probability of that person.

    Two breaths are two people, however close.
    """
    merged: list[Detection] = []
    for detection in sorted(detections, key=lambda each: -each.probability):
        for index, kept in enumerate(merged):
            is_near = math.dist(kept.position_m[:2], detection.position_m[:2]) < SAME_PERSON_M
            if is_near and None in (kept.rhythm, detection.rhythm):
                merged[index] = replace(
                    kept,
                    probability=min(1, kept.probability + detection.probability),
                    rhythm=detection.rhythm if kept.rhythm is None else kept.rhythm,
                )
                break
        else:
            merged.append(detection)
    return merged
