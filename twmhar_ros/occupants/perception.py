"""From heatmaps to a result: detection, tracking, breathing, events and the status."""

import dataclasses
import itertools
from collections.abc import Sequence

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.occupants.breathing import breathing_rates_bpm
from twmhar_ros.occupants.detections import Detection, Detector
from twmhar_ros.occupants.events import EventWatcher
from twmhar_ros.occupants.results import Occupant, Result, Status
from twmhar_ros.occupants.tracker import Candidate, Tracker

# How long a person who only breathes takes to show, with and without a background.
READY_WITH_BACKGROUND_S = 2.0
READY_WITHOUT_BACKGROUND_S = 19.5
MAX_UNWATCHED_S = 1.0
_IDENTITY = np.eye(3)
Zone = tuple[float, float, float, float]


def zones_from(values: Sequence[float]) -> list[Zone]:
    """Reads x low, x high, y low and y high, in metres, for each zone in turn."""
    if len(values) % 4:
        raise InputError(
            f"a masked zone is 4 numbers, x low, x high, y low, y high; got {len(values)}"
        )
    zones = [
        (values[i], values[i + 1], values[i + 2], values[i + 3]) for i in range(0, len(values), 4)
    ]
    for zone in zones:
        if not (zone[0] < zone[1] and zone[2] < zone[3]):
            raise InputError(f"the masked zone {list(zone)} is not x low, x high, y low, y high")
    return zones


class Perception:
    def __init__(self, detector: Detector, masked_zones: Sequence[Zone] = ()) -> None:
        self._zones = masked_zones
        # Ids are never reused, so one from before a fresh start cannot name someone else.
        self._ids = itertools.count(1)
        self._events = EventWatcher()
        self.use(detector)

    def use(self, detector: Detector) -> None:
        self.detector = detector
        self.reset()

    def reset(self) -> None:
        self.detector.reset()
        self._tracker = Tracker(self.detector.activities, self._ids)
        self._resets: int | None = None
        self._turn: int | None = None
        self._age_s = self._watched_s = self._coasted_s = 0.0
        self._occupants: tuple[Occupant, ...] = ()
        self.detections: list[Detection] = []

    def blind(self, status: Status, reason: str) -> Result:
        """The result while nothing can be seen. Everyone is lost, which does not mean gone."""
        self.reset()
        return Result(status, (reason,), (), self._events.update((), 0))

    def push(self, heatmaps: Heatmaps) -> Result:
        if heatmaps.sensor_moving:
            return self.blind(Status.SENSOR_MOVING, "the sensor is moving")
        if heatmaps.resets != self._resets or heatmaps.age_s < self._age_s:
            self.reset()
            self._resets = heatmaps.resets
            self._age_s = heatmaps.age_s * (1 - 1 / max(1, heatmaps.frame_count))
        step_s, self._age_s = heatmaps.age_s - self._age_s, heatmaps.age_s
        # Someone may have come while no heatmaps got through, and tracking takes time to find them.
        self._watched_s = self._watched_s + step_s if step_s <= MAX_UNWATCHED_S else 0.0
        # A frame that could not be used adds no time, and the last people stand.
        if step_s > 0 and heatmaps.frame_count > 1:
            self._advance(heatmaps, step_s)
        return Result(
            *self._status(heatmaps), self._occupants, self._events.update(self._occupants, step_s)
        )

    def _advance(self, heatmaps: Heatmaps, step_s: float) -> None:
        self._coasted_s += step_s
        # Turns start on odd frames, so that none falls on the breathing filters' busy frame.
        turn = (heatmaps.frame_count + 1) // self.detector.every_frames
        if turn == self._turn:
            self._occupants = tuple(_coast(each, step_s) for each in self._occupants)
            return
        self.detections = [d for d in self.detector(heatmaps) if not self._is_masked(d)]
        people = self._tracker.update(self.detections, self._coasted_s)
        rates = breathing_rates_bpm(people, heatmaps, self.detector.wavelength_m)
        self._occupants = tuple(map(_describe, people, rates))
        self._turn, self._coasted_s = turn, 0.0

    def _status(self, heatmaps: Heatmaps) -> tuple[Status, tuple[str, ...]]:
        if heatmaps.faults:
            return Status.DEGRADED, heatmaps.faults
        trusts_background = heatmaps.has_background and self.detector.uses_background
        ready_s = READY_WITH_BACKGROUND_S if trusts_background else READY_WITHOUT_BACKGROUND_S
        # The tracker needs its own time too, when it starts later than the imaging did.
        if heatmaps.age_s < ready_s or self._watched_s < READY_WITH_BACKGROUND_S - 1e-6:
            return Status.WARMING_UP, ("a person who keeps still may not have been found yet",)
        return Status.OK, ()

    def _is_masked(self, detection: Detection) -> bool:
        x_m, y_m, _ = detection.position_m
        return any(x0 <= x_m <= x1 and y0 <= y_m <= y1 for x0, x1, y0, y1 in self._zones)


def _coast(occupant: Occupant, step_s: float) -> Occupant:
    step_m, keypoints_m = step_s * occupant.velocity_m_s, occupant.keypoints_m
    return dataclasses.replace(
        occupant,
        position_m=occupant.position_m + step_m,
        keypoints_m=None if keypoints_m is None else keypoints_m + step_m,
        age_s=occupant.age_s + step_s,
        unseen_s=occupant.unseen_s + step_s,
    )


def _describe(person: Candidate, rate_bpm: float | None) -> Occupant:
    track = person.track
    position_m = np.array([*track.place_m, track.height_m])
    # Filtering does not remove the detector's bias, so its own error is the least that is claimed.
    variance_m2 = np.maximum(track.sigma_m**2, [*(axis.place_m2 for axis in track.axes), 0])
    return Occupant(
        id=person.id or 0,
        position_m=position_m,
        velocity_m_s=np.array([*track.velocity_m_s, 0]),
        covariance_m2=_IDENTITY * variance_m2,
        confidence=float(person.belief),
        activity=person.activity.name,
        activity_probabilities=person.activity.probabilities,
        keypoints_m=None if track.pose_m is None else track.pose_m + position_m,
        breathing_rate_bpm=rate_bpm,
        age_s=person.age_s,
        unseen_s=person.unseen_s,
    )
