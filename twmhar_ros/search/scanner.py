"""Follows one radar: where its scans begin and end, and whether its pose can be trusted."""

import math
from enum import Enum, auto

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.occupants.results import Result, Status
from twmhar_ros.search.poses import Pose
from twmhar_ros.search.records import Scan, Sighting

# A search looks at each radar's newest result this often.
SAMPLE_EVERY_S = 1.0
SILENT_AFTER_S = 5.0
# A radar that was really moved has noticed by then, and a glitch in localisation has passed.
POSE_HOLDS_S = 3.0
# A radar that feels movement for this long has been taken somewhere, and not just knocked.
CARRIED_S = 5.0
# Coverage grows while a radar waits. When it falls below this share, the radar has begun again.
RESTARTED_BELOW = 0.25
MAX_OCCUPANTS = 100
MAX_RANGE_M = 1000.0
MAX_COVERAGE_M = 200.0


class Step(Enum):
    WAIT = auto()  # the result cannot be placed
    BEGIN = auto()
    GO_ON = auto()


class Scanner:
    def __init__(self, name: str) -> None:
        self.name = name
        self.scan: Scan | None = None
        self.pose: Pose | None = None
        self.heard_s = -math.inf
        self.result = Result(Status.NO_DATA)
        self.problem = ""
        # By the radar's ids, each with the track's age: a restarted radar uses its ids again.
        self.tracks: dict[int, tuple[Sighting, float]] = {}
        self.settled_s = 0.0  # since when the radar has had about this pose
        self._settled_at: Pose | None = None
        self._poses = 0
        # Where its last scan was, until its pose is another, and how long it has moved there.
        self._parked_at: Pose | None = None
        self._moving_s = 0.0
        self._watched = 0.0

    def follow(self, time_s: float, result: Result, pose: Pose | None) -> Step:
        """Ends `scan` where the radar has moved or begun again, and moves it after a jump."""
        blind = result.status in (Status.SENSOR_MOVING, Status.NO_DATA)
        if blind or not 0 <= time_s - self.heard_s <= SILENT_AFTER_S or self._restarted(result):
            self.end_scan()
        if pose and self._parked_at and not pose.is_near(self._parked_at):
            self._parked_at, self._moving_s = None, 0.0
        if not self.pose_is_frozen:
            moving = self._parked_at and result.status == Status.SENSOR_MOVING
            step_s = min(time_s - self.heard_s, SAMPLE_EVERY_S)
            self._moving_s = self._moving_s + step_s if moving else 0.0
        self.heard_s, self.result, self.problem = time_s, result, ""
        self.pose = pose or self.pose
        if pose is None or blind:
            return Step.WAIT
        if self._settled_at is None or not pose.is_near(self._settled_at):
            self._settled_at, self.settled_s = pose, time_s
        if self.scan is None:
            return Step.BEGIN if time_s > self.settled_s else Step.WAIT
        if not pose.is_near(self.scan.pose):
            if time_s - self.settled_s < POSE_HOLDS_S:
                self.problem = "its pose has changed, and it has not said that it moved"
                return Step.WAIT
            if not self._carries_on(result):
                self.end_scan()
                return Step.WAIT
            before = self.scan.jumped_from or self.scan.pose
            self.scan.jumped_from, self._poses = None if pose.is_near(before) else before, 0
        self._poses += 1
        self.scan.pose = self.scan.pose.towards(pose, 1 / self._poses)
        self._parked_at = self.scan.pose
        self._watched = _watched(result) or self._watched
        return Step.GO_ON

    @property
    def pose_is_frozen(self) -> bool:
        return self._moving_s >= CARRIED_S

    def end_scan(self) -> None:
        self.scan, self.tracks, self._settled_at = None, {}, None
        self._poses, self._watched = 0, 0.0

    def _restarted(self, result: Result) -> bool:
        return (
            result.status == Status.WARMING_UP
            and _watched(result) < RESTARTED_BELOW * self._watched
        )

    def _carries_on(self, result: Result) -> bool:
        """Whether the radar still has the view that it had before its pose changed."""
        return 0 < self._watched <= _watched(result) / RESTARTED_BELOW or any(
            occupant.id in self.tracks
            and occupant.age_s > self.tracks[occupant.id][1]
            and occupant.unseen_s < POSE_HOLDS_S
            for occupant in result.occupants
        )


def _watched(result: Result) -> float:
    return 0.0 if result.coverage is None else float(result.coverage.chance.mean())


def check_result(result: Result) -> None:
    """Results come from other programs too, and one NaN would spoil the list for good."""
    if max(len(result.occupants), len(result.possible_people)) > MAX_OCCUPANTS:
        raise InputError(f"a result lists more than the limit of {MAX_OCCUPANTS} people")
    if len({occupant.id for occupant in result.occupants}) < len(result.occupants):
        raise InputError("a result gives two people one id")
    for occupant in result.occupants:
        (xx, xy), (_, yy) = occupant.covariance_m2[:2, :2].tolist()
        numbers = (
            *occupant.velocity_m_s.tolist(),
            *occupant.activity_probabilities.values(),
            *occupant.breath_trace,
            occupant.breathing_rate_bpm or 0,
            occupant.breath_step_s,
            occupant.age_s,
            occupant.unseen_s,
        )
        if not math.isfinite(sum(numbers)):
            raise InputError(f"occupant {occupant.id} holds NaN or infinity")
        if not (min(xx, yy) >= 0 and xx + yy < MAX_RANGE_M**2 * 1e3 and xy * xy <= 1.001 * xx * yy):
            raise InputError(f"occupant {occupant.id}'s covariance is not a covariance")
    places_m = [each.position_m for each in result.occupants]
    places_m += [each.position_m for each in result.possible_people]
    if not (np.abs(places_m) < MAX_RANGE_M).all():
        raise InputError(f"a person's position is NaN, or past the limit of {MAX_RANGE_M:.0f} m")
    if (coverage := result.coverage) is not None:
        reach_m = math.hypot(*coverage.origin_m) + coverage.cell_m * max(coverage.chance.shape)
        if not (coverage.cell_m > 1e-3 and coverage.chance.size and reach_m < MAX_COVERAGE_M):
            raise InputError(f"the coverage is empty, or past the limit of {MAX_COVERAGE_M:.0f} m")
