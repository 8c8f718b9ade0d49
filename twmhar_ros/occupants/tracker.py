"""Turns each frame's detections into people who keep their ids."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import replace

from scipy.optimize import linear_sum_assignment

from twmhar_ros.occupants.activity import ActivityFilter
from twmhar_ros.occupants.detections import Detection
from twmhar_ros.occupants.track import Track

BIRTH_PROBABILITY = 0.3
REPORT_ABOVE = 0.65
REPORT_UNTIL_BELOW = 0.25
FORGET_BELOW = 0.05
RISE_S = 0.3
# Belief fades more slowly in someone who has long been at rest in one place.
FADE_S = (0.5, 2.0)
SETTLED_AFTER_S = 10.0
# A person who fades out keeps their id for this long, in case they are seen again.
REMEMBER_S = (3.0, 60.0)
GATE_M = 0.9
MIN_SIGMA_M = 0.15
HEIGHT_SIGMA_M = 0.4
SAME_PERSON_M = 0.4
COASTING_S = 1.0
MOVED_M = 0.7


class Candidate:
    """A track, with the belief that it is a person. It gets an id when first reported."""

    def __init__(self, detection: Detection, activities: tuple[str, ...]) -> None:
        self.track = Track(detection)
        self.activity = ActivityFilter(activities, detection.activity_probabilities)
        self.id: int | None = None
        self.reported = False
        self.belief = 0.1 * detection.probability
        self.age_s = self.unseen_s = self.hidden_s = self.resting_s = 0.0
        self.has_moved = False
        self._rest_place_m = self._posture_place_m()

    def blend(self, limits: tuple[float, float]) -> float:
        """From the first limit for a traveller to the second for someone settled."""
        return limits[0] + (limits[1] - limits[0]) * min(1, self.resting_s / SETTLED_AFTER_S)

    def update(self, detection: Detection | None, step_s: float) -> None:
        self.age_s += step_s
        self.unseen_s += step_s
        probability = detection.probability if detection else 0.0
        time_constant_s = RISE_S if probability > self.belief else self.blend(FADE_S)
        self.belief -= math.expm1(-step_s / time_constant_s) * (probability - self.belief)
        self.activity.update(
            detection.activity_probabilities if detection else None, probability, step_s
        )
        if detection:
            self.track.correct(detection, step_s)
            self.unseen_s = 0.0
        else:
            self.track.slow_down(step_s / COASTING_S)
        self.reported = self.belief > (REPORT_UNTIL_BELOW if self.reported else REPORT_ABOVE)
        self.hidden_s = 0.0 if self.reported else self.hidden_s + step_s
        self.resting_s += step_s * self.reported
        if math.dist(place_m := self._posture_place_m(), self._rest_place_m) > MOVED_M:
            self._rest_place_m, self.resting_s, self.has_moved = place_m, 0.0, True

    def _posture_place_m(self) -> tuple[float, ...]:
        """Height counts double, since sitting down or lying down is moving too."""
        return (*self.track.place_m, 2 * self.track.height_m)

    @property
    def forgotten(self) -> bool:
        remembered = self.id is not None and self.hidden_s < self.blend(REMEMBER_S)
        return self.belief < FORGET_BELOW and self.unseen_s > 0 and not remembered


class Tracker:
    def __init__(self, activities: tuple[str, ...], ids: Iterator[int] | None = None) -> None:
        self._activities, self._ids = activities, ids or itertools.count(1)
        self._candidates: list[Candidate] = []

    def update(self, detections: list[Detection], step_s: float) -> list[Candidate]:
        """Returns the people to report, by id."""
        for candidate in self._candidates:
            candidate.track.predict(step_s, candidate.activity.travelling)
        detections = merge_twins(detections)
        matches = self._associate(detections)
        for index, candidate in enumerate(self._candidates):
            candidate.update(detections[matches[index]] if index in matches else None, step_s)
        self._candidates = [candidate for candidate in self._candidates if not candidate.forgotten]
        for index, detection in enumerate(detections):
            if index not in matches.values() and detection.probability > BIRTH_PROBABILITY:
                self._candidates.append(Candidate(detection, self._activities))
        reported = [candidate for candidate in self._candidates if candidate.reported]
        for candidate in reported:
            candidate.id = candidate.id or self._inherited_id(candidate) or next(self._ids)
        return sorted(reported, key=lambda candidate: candidate.id or 0)

    def _inherited_id(self, newcomer: Candidate) -> int | None:
        """Someone who appears just where another faded out is that person."""

        def distance_m(other: Candidate) -> float:
            return math.dist(other.track.place_m, newcomer.track.place_m)

        faded = [
            c for c in self._candidates if c.id and not c.reported and distance_m(c) < 2 * GATE_M
        ]
        if not faded:
            return None
        nearest = min(faded, key=distance_m)
        self._candidates.remove(nearest)
        newcomer.age_s = max(newcomer.age_s, nearest.age_s)
        return nearest.id

    def _associate(self, detections: list[Detection]) -> dict[int, int]:
        if not detections or not self._candidates:
            return {}
        gain = [[_affinity(each, seen) for seen in detections] for each in self._candidates]
        rows, columns = linear_sum_assignment(gain, maximize=True)
        return {
            row: column
            for row, column in zip(rows.tolist(), columns.tolist(), strict=True)
            if gain[row][column]
        }


def _affinity(candidate: Candidate, detection: Detection) -> float:
    track, (*place_m, height_m) = candidate.track, detection.position_m.tolist()
    if math.dist(place_m, track.place_m) >= GATE_M:
        return 0.0
    cost = ((height_m - track.height_m) / HEIGHT_SIGMA_M) ** 2
    for axis, seen_m, sigma_m in zip(track.axes, place_m, detection.sigma_m.tolist(), strict=False):
        spread_m2 = sigma_m**2 + MIN_SIGMA_M**2 + min(axis.place_m2, 0.25)
        cost += (seen_m - axis.place_m) ** 2 / spread_m2
    # Sure detections go to established tracks first, so that a doubtful twin cannot steal them.
    return (0.1 + candidate.belief + candidate.reported) * detection.probability / (1 + cost / 8)


def merge_twins(detections: list[Detection]) -> list[Detection]:
    """Two queries that share one person also share the probability of that person."""
    merged: list[Detection] = []
    for detection in sorted(detections, key=lambda each: -each.probability):
        for index, kept in enumerate(merged):
            if math.dist(kept.position_m[:2], detection.position_m[:2]) < SAME_PERSON_M:
                merged[index] = replace(
                    kept, probability=min(1, kept.probability + detection.probability)
                )
                break
        else:
            merged.append(detection)
    return merged
