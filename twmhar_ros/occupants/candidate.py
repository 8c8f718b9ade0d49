"""A track, with the belief that it is a person."""

import math
from collections import deque

import numpy as np

from twmhar_ros.detection.chest import Breath
from twmhar_ros.detection.detections import Detection
from twmhar_ros.occupants.activity import ActivityFilter
from twmhar_ros.occupants.figure import Figure
from twmhar_ros.occupants.track import Track

REPORT_ABOVE = 0.65
REPORT_UNTIL_BELOW = 0.25
FORGET_BELOW = 0.05
RISE_S = 0.3
# Belief fades more slowly in someone who has long been at rest in one place.
FADE_S = (0.5, 2.0)
SETTLED_AFTER_S = 10.0
# A person who fades out keeps their id for this long, in case they are seen again.
REMEMBER_S = (3.0, 60.0)
COASTING_S = 1.0
MOVED_M = 0.7
# Detections this sure, for this long, establish a person. It takes longer behind someone, where
# ghosts are, and for a rhythm alone, which must outlast several analyses.
SURE = 0.9
ESTABLISHED_S, ESTABLISHED_SLOWLY_S = 1.0, 5.0
# Someone whose last sure places over this time are this far apart was on their way.
TRAVEL_S, TRAVEL_M = 1.2, 0.35


class Candidate:
    """It gets an id when first reported. An established person stays listed when unseen."""

    def __init__(self, detection: Detection, activities: tuple[str, ...]) -> None:
        self.track = Track(detection)
        self.activity = ActivityFilter(activities, detection.activity_probabilities)
        self.detection: Detection | None = detection
        self.figure: Figure | None = None
        self.id: int | None = None
        self.reported = False  # is being detected
        self.kept = False  # is not, and stays listed
        self.belief = 0.1 * detection.probability
        self.age_s = self.unseen_s = self.hidden_s = self.resting_s = self.lifeless_s = 0.0
        self.certainty = 0.0  # 1 once established
        self.has_moved = self.has_breathed = self.moving = False
        self.breath: Breath | None = None
        self.breath_age_s = self.last_rate_bpm = 0.0
        self.read_analysis = 0  # the last in which their breath was sought
        self._rest_place_m = self._posture_place_m()
        self._sure_places: deque[tuple[float, tuple[float, float]]] = deque()

    @property
    def place_m(self) -> np.ndarray:
        return np.array([*self.track.place_m, self.track.height_m])

    @property
    def last_sure_place_m(self) -> np.ndarray:
        """Faint detections drag a track that has lost its person."""
        return np.array([*self._sure_places[-1][1], self.track.height_m])

    @property
    def listed(self) -> bool:
        return self.reported or self.kept

    @property
    def travelling(self) -> float:
        """The probability that they walk or crawl. With no activities, any motion may be that."""
        if self.kept:
            return 0.0
        return 1.0 if self.moving and self.track.pose_m is None else self.activity.travelling

    @property
    def was_travelling(self) -> bool:
        """When last surely seen."""
        if not self._sure_places or self.activity.name in ("lying", "sitting"):
            return False
        if self.activity.name == "walking":
            return True
        return math.dist(self._sure_places[0][1], self._sure_places[-1][1]) > TRAVEL_M

    @property
    def forgotten(self) -> bool:
        remembered = self.id is not None and self.hidden_s < self._blend(REMEMBER_S)
        return self.belief < FORGET_BELOW and self.unseen_s > 0 and not (remembered or self.kept)

    def update(self, detection: Detection | None, step_s: float, is_behind: bool) -> None:
        self.detection = detection
        self.pass_time(step_s)
        probability = detection.probability if detection else 0.0
        figure = self.figure if self.figure and self.figure.is_fresh else None
        if figure and detection:
            probability = figure.second_opinion(detection)
        time_constant_s = RISE_S if probability > self.belief else self._blend(FADE_S)
        self.belief -= math.expm1(-step_s / time_constant_s) * (probability - self.belief)
        self.activity.update(
            detection.activity_probabilities if detection else None,
            probability,
            step_s,
            figure.portrait.activity_probabilities if figure else None,
        )
        # A faint detection must not drag someone who is listed from where they were last seen.
        if detection and (probability > REPORT_UNTIL_BELOW or not self.kept):
            self.track.correct(detection, step_s)
            self.unseen_s = 0.0
        else:
            self.track.slow_down(step_s / COASTING_S)
        if detection and probability > SURE:
            self._note_sure(detection, step_s, is_behind)
        self.reported = bool(self.belief > (REPORT_UNTIL_BELOW if self.reported else REPORT_ABOVE))
        self.kept &= not self.reported
        self.hidden_s = 0.0 if self.reported else self.hidden_s + step_s
        self.resting_s += step_s * self.listed
        if math.dist(place_m := self._posture_place_m(), self._rest_place_m) > MOVED_M:
            self._rest_place_m = place_m
            # A small array's bearing can jump while nobody stirs.
            if self.moving or self.track.pose_m is not None:
                self.resting_s, self.has_moved = 0.0, True

    def pass_time(self, step_s: float) -> None:
        self.age_s += step_s
        self.unseen_s += step_s
        self.lifeless_s += step_s
        self.breath_age_s += step_s

    def forget_pose(self, activities: tuple[str, ...]) -> None:
        """For another detector, which could never correct what the last one said."""
        self.activity, self.figure, self.track.pose_m = ActivityFilter(activities, None), None, None

    def keep(self) -> None:
        """They stay listed where they are."""
        self.kept, self.reported, self.breath = True, False, None
        self.belief, self.detection = min(self.belief, REPORT_UNTIL_BELOW), None
        self.track.stop()

    def _note_sure(self, detection: Detection, step_s: float, is_behind: bool) -> None:
        is_slow = is_behind or detection.is_only_a_rhythm
        self.certainty += step_s / (ESTABLISHED_SLOWLY_S if is_slow else ESTABLISHED_S)
        self._sure_places.append((self.age_s, self.track.place_m))
        while self._sure_places[0][0] < self.age_s - TRAVEL_S:
            self._sure_places.popleft()

    def _blend(self, limits: tuple[float, float]) -> float:
        """From the first limit for a traveller to the second for someone settled."""
        return limits[0] + (limits[1] - limits[0]) * min(1, self.resting_s / SETTLED_AFTER_S)

    def _posture_place_m(self) -> tuple[float, ...]:
        """Height counts double, since sitting down or lying down is moving too."""
        height_m = 0.0 if self.track.pose_m is None else self.track.height_m
        return (*self.track.place_m, 2 * height_m)
