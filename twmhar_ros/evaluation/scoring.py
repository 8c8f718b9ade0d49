"""Scores one scene's results against the truth, frame by frame."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from twmhar_ros.detection.detections import Detection
from twmhar_ros.evaluation.bodies import errors_of
from twmhar_ros.occupants.results import Occupant, Result, Status
from twmhar_ros.skeleton import PELVIS, People, Skeleton, floor_place_m

MATCH_M = 0.75
# In brackets, since a lab may give its classes any names.
MISSED, NOBODY = "(missed)", "(nobody)"
NULL_RATE_ERROR_BPM = 60.0
FEATURES_EVERY_S = 2.0
# One true or false person in one frame. Errors are NaN where there is no match.
ROW_TYPE = np.dtype([
    ("activity", object), ("predicted", object), ("probability", float), ("range_m", float),
    ("position_error_m", float), ("joint_error_m", float), ("shape_error_m", float),
    ("bones_off", float), ("rate_error_bpm", float),
    ("head_count", int), ("wall_loss_db", float),
])  # fmt: skip
_NO_ERRORS = [np.nan] * 5


def match_on_floor(true_m: np.ndarray, found_m: np.ndarray) -> list[tuple[int, int]]:
    """As many pairs within reach as possible, then the least total distance."""
    distance_m = np.linalg.norm(true_m[:, None, :2] - found_m[:, :2], axis=-1)
    near = distance_m <= MATCH_M
    pairs = linear_sum_assignment(np.where(near, distance_m, 1e6))
    return [
        (int(true), int(found)) for true, found in zip(*pairs, strict=True) if near[true, found]
    ]


@dataclass
class SceneScore:
    scored_from_s: float
    breathing_rates_bpm: Sequence[float] = ()
    wall_loss_db: float = np.nan
    rows: list[tuple] = field(default_factory=list)
    frames_by_head_count: Counter[int] = field(default_factory=Counter)
    id_switches: int = 0
    wrongly_clear: bool = False
    occupied: bool = False
    first_ok_s: float = math.inf
    statuses: Counter[str] = field(default_factory=Counter)
    false_ids: set[int] = field(default_factory=set)
    features: list[tuple[str, np.ndarray]] = field(default_factory=list)
    _ids: dict[int, int] = field(default_factory=dict)
    _features_due_s: float = 0.0

    def add(
        self, time_s: float, result: Result, people: People, detections: Sequence[Detection] = ()
    ) -> None:
        """`people` are keyed by their index in `breathing_rates_bpm`."""
        self.occupied |= bool(people)
        self.wrongly_clear |= bool(people) and result.status == Status.OK and not result.occupants
        if result.status == Status.OK:
            self.first_ok_s = min(self.first_ok_s, time_s)
        if time_s < self.scored_from_s - 1e-9:
            return
        self.frames_by_head_count[len(people)] += 1
        self.statuses[result.status] += 1
        true_m = np.reshape([floor_place_m(each.keypoints_m) for each in people.values()], (-1, 3))
        found_m = np.reshape([occupant.position_m for occupant in result.occupants], (-1, 3))
        matches, scene = dict(match_on_floor(true_m, found_m)), (len(people), self.wall_loss_db)
        for index, (person, skeleton) in enumerate(people.items()):
            range_m = math.hypot(*true_m[index, :2])
            row = skeleton.activity, MISSED, np.nan, range_m, *_NO_ERRORS
            if index in matches:
                row = self._matched(person, skeleton, result.occupants[matches[index]], range_m)
            self.rows.append((*row, *scene))
        for index, false in enumerate(result.occupants):
            if index not in matches.values():
                self.false_ids.add(false.id)
                range_m = math.hypot(*false.position_m[:2])
                self.rows.append((NOBODY, false.activity, np.nan, range_m, *_NO_ERRORS, *scene))
        if time_s >= self._features_due_s:
            self._features_due_s = time_s + FEATURES_EVERY_S
            self._keep_features(list(people.values()), true_m, detections)

    def _matched(self, person: int, truth: Skeleton, found: Occupant, range_m: float) -> tuple:
        self.id_switches += self._ids.get(person, found.id) != found.id
        self._ids[person] = found.id
        body_errors, rate_error_bpm = (np.nan,) * 3, np.nan
        if found.keypoints_m is not None:
            body_errors = errors_of(found.keypoints_m, truth.keypoints_m)
        if person < len(self.breathing_rates_bpm):
            rate_error_bpm = NULL_RATE_ERROR_BPM
            if found.breathing_rate_bpm is not None:
                rate_error_bpm = abs(found.breathing_rate_bpm - self.breathing_rates_bpm[person])
        return (
            truth.activity,
            found.activity,
            found.activity_probabilities.get(found.activity, np.nan),
            range_m,
            math.dist(found.position_m[:2], truth.keypoints_m[PELVIS, :2]),
            *body_errors,
            rate_error_bpm,
        )

    def _keep_features(
        self, people: list[Skeleton], true_m: np.ndarray, detections: Sequence[Detection]
    ) -> None:
        sure = [each for each in detections if each.probability > 0.5]
        for true, found in match_on_floor(
            true_m, np.reshape([d.position_m for d in sure], (-1, 3))
        ):
            if people[true].activity and (features := sure[found].features) is not None:
                self.features.append((people[true].activity, features.copy()))
