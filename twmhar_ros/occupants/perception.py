"""From heatmaps to a result: detection, tracking, vital signs, events and the status."""

import dataclasses
import itertools
import math
from collections.abc import Sequence

import numpy as np

from twmhar_ros.detection.detections import BODY_M, Detection, Detector
from twmhar_ros.detection.evidence import Evidence
from twmhar_ros.detection.unexplained import Unexplained
from twmhar_ros.detection.watch import Watch
from twmhar_ros.detection.weightless import WeightlessDetector, echo_sigma_m
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.imaging.zones import Zone, in_zones
from twmhar_ros.occupants.candidate import Candidate
from twmhar_ros.occupants.close_looks import CloseLooks, portrayed
from twmhar_ros.occupants.events import EventWatcher
from twmhar_ros.occupants.results import Occupant, PossiblePerson, Result, Status, Whereabouts
from twmhar_ros.occupants.roster import Roster
from twmhar_ros.occupants.status import Judge
from twmhar_ros.occupants.tracker import Tracker
from twmhar_ros.radar.description import Radar
from twmhar_ros.rhacnet.portraits import Portraitist

MAX_UNWATCHED_S = 1.0
# A body at the edge of the area has echoes this far outside it.
OVERHANG_M = 0.3
# A track that is not yet an occupant is a possible person above this.
SUSPECT_PROBABILITY = 0.35
_IDENTITY = np.eye(3)


class Perception:
    def __init__(self, masked_zones: Sequence[Zone] = ()) -> None:
        """Call `use` before the first heatmaps."""
        self.set_masked_zones(masked_zones)
        # Ids are never reused, so one from before a fresh start cannot name someone else.
        self._ids = itertools.count(1)
        self._events, self._tracker = EventWatcher(), Tracker((), self._ids)
        self._occupants: tuple[Occupant, ...] = ()
        self._notices: tuple[str, ...] = ()
        self._scenes = self._heard_count = 0
        self._resets: int | None = None
        self._age_s = self._tracked_s = 0.0

    def use(
        self,
        radar: Radar,
        network: Detector | None,
        notices: Sequence[str] = (),
        close_up: Portraitist | None = None,
    ) -> None:
        """With no network, the detector that needs no weights is used. Nobody is forgotten."""
        self._radar, self._notices = radar, tuple(notices)
        self._close_looks = CloseLooks(close_up) if close_up else None
        self.watch = Watch(radar, tracks=network is None)
        self.detector = network or WeightlessDetector(self.watch)
        self._evidence = Evidence(self.watch, has_network=network is not None)
        self._judge, self._roster = Judge(self.watch), Roster(self.watch)
        self._unexplained = Unexplained(self.watch)
        self._operators_m = _operator_images_m(radar)
        if self._tracker.activities != self.detector.activities:
            self._tracker.activities = self.detector.activities
            for person in self._tracker.candidates:
                person.forget_pose(self.detector.activities)
        self._start_afresh()

    def set_masked_zones(self, zones: Sequence[Zone]) -> None:
        self._zones = tuple(zones)

    def blind(self, status: Status, reason: str, silent_s: float = 0) -> Result:
        """The result while no heatmaps can be used. Whoever was listed still is."""
        occupants = tuple(_unmeasured(each, silent_s) for each in self._occupants)
        return Result(status, (reason,), occupants, notices=self._notices)

    def listen(self, heatmaps: Heatmaps) -> None:
        """Takes heatmaps that there is no time to give a result for, so that no breath is lost."""
        if heatmaps.resets == self._resets and heatmaps.frame_count > self._heard_count > 0:
            self._heard_count = heatmaps.frame_count
            self.watch.push(heatmaps)
            if self._close_looks:
                self._close_looks.listen(heatmaps)

    def push(self, heatmaps: Heatmaps) -> Result:
        self.watch.catch_up()
        if heatmaps.sensor_moving or heatmaps.scenes > self._scenes:
            # Places in the old axes mean nothing now.
            self._tracker.candidates = []
            self._start_afresh()
        self._scenes = heatmaps.scenes
        if heatmaps.sensor_moving:
            result = self.blind(Status.SENSOR_MOVING, "the sensor is moving")
            return dataclasses.replace(result, events=self._events.update((), 0))
        if heatmaps.resets != self._resets or heatmaps.age_s < self._age_s:
            self._start_afresh()
            self._resets = heatmaps.resets
            self._age_s = heatmaps.age_s * (1 - 1 / max(1, heatmaps.frame_count))
        step_s, self._age_s = heatmaps.age_s - self._age_s, heatmaps.age_s
        # Someone may have come while no heatmaps got through, and tracking takes time to find them.
        self._tracked_s = self._tracked_s + step_s if step_s <= MAX_UNWATCHED_S else 0.0
        if step_s > 0 and heatmaps.frame_count > 1:
            self._advance(heatmaps, step_s)
        elif heatmaps.faults:
            self._wait(1 / self._radar.frame_rate_hz)
        return self._result(heatmaps.faults, step_s)

    def _start_afresh(self) -> None:
        """Forgets the echoes. Those who were surely there stay listed until they are seen again."""
        for part in (self.detector, self.watch, self._judge):
            part.reset()
        self._tracker.candidates = [each for each in self._tracker.listed if each.certainty >= 1]
        for person in self._tracker.candidates:
            person.keep()
        self._occupants = tuple(map(self._describe, self._tracker.listed))
        self._possible: tuple[PossiblePerson, ...] = ()
        self._resets = None
        self._turn: int | None = None
        self._age_s = self._tracked_s = self._coasted_s = 0.0
        self._heard_count = 0
        if self._close_looks:
            self._close_looks.reset()
        self.detections: list[Detection] = []

    def _wait(self, step_s: float) -> None:
        """A frame that could not be used shows nothing, and the last people stand."""
        for person in self._tracker.listed:
            person.lifeless_s += step_s
        self._occupants = tuple(
            dataclasses.replace(each, unseen_s=each.unseen_s + step_s) for each in self._occupants
        )

    def _advance(self, heatmaps: Heatmaps, step_s: float) -> None:
        self._heard_count = heatmaps.frame_count
        self.watch.push(heatmaps)
        self._coasted_s += step_s
        if self._close_looks:
            self._close_looks.listen(heatmaps)
            self._close_looks.update(self._tracker.candidates, step_s, self._coasted_s)
        # Turns start on odd frames, so that none falls on the breathing filters' busy frame.
        turn = (heatmaps.frame_count + 1) // self.detector.every_frames
        if turn == self._turn:
            self._occupants = tuple(
                portrayed(_coast(each, step_s), person)
                for each, person in zip(self._occupants, self._tracker.listed, strict=True)
            )
            return
        seen = self._evidence.weigh(self.detector(heatmaps), heatmaps)
        seen = [each for each in seen if not self._is_operator(each.position_m)]
        places = [self._whereabouts(each.position_m) for each in seen]
        self.detections = [
            d for d, at in zip(seen, places, strict=True) if at == Whereabouts.IN_AREA
        ]
        self._tracker.update(self.detections, self._coasted_s)
        self._roster.update(self._tracker.candidates, bool(heatmaps.faults))
        self._occupants = tuple(map(self._describe, self._tracker.listed))
        self._possible = self._possible_people([d for d in seen if d not in self.detections])
        self._turn, self._coasted_s = turn, 0.0

    def _result(self, faults: tuple[str, ...], step_s: float) -> Result:
        occupants = tuple(map(_unmeasured, self._occupants)) if faults else self._occupants
        status, reasons, waiting_helps = self._judge.verdict(
            faults, self._unseen_zones(), self._possible, bool(occupants), self._tracked_s
        )
        coverage = None if faults else self._judge.coverage
        return Result(
            status,
            reasons,
            occupants,
            self._events.update(occupants, step_s),
            possible_people=self._possible,
            covered_share=coverage.share if coverage else 0.0,
            waiting_helps=waiting_helps,
            coverage=coverage,
            notices=self._notices,
        )

    def _possible_people(self, elsewhere: list[Detection]) -> tuple[PossiblePerson, ...]:
        """Those whom a detector suspects or may not report, and all change that nobody explains."""
        places_m = [each.position_m for each in elsewhere if each.probability > SUSPECT_PROBABILITY]
        for person in self._tracker.candidates:
            newest = person.detection.probability if person.detection else 0
            suspected = max(person.belief, newest) > SUSPECT_PROBABILITY or person.certainty >= 1
            if suspected and not person.listed:
                places_m.append(person.place_m)
        known_m = [each.position_m for each in self._occupants] + self._operators_m
        places_m += self._unexplained.places_m(known_m + places_m)
        centre_m = self.watch.history.centre_m
        return tuple(
            PossiblePerson(
                place_m,
                _IDENTITY * echo_sigma_m(self.watch, math.dist(place_m[:2], centre_m[:2])) ** 2,
                Whereabouts.UNFOCUSED if self._judge.is_unfocused else self._whereabouts(place_m),
            )
            for place_m in places_m
        )

    def _whereabouts(self, place_m: np.ndarray) -> Whereabouts:
        area = self._radar.area
        for at_m, (low_m, high_m) in zip(place_m, (area.x_m, area.y_m), strict=False):
            if not low_m - OVERHANG_M <= at_m <= high_m + OVERHANG_M:
                return Whereabouts.OUTSIDE_AREA
        is_masked = self._zones and in_zones(place_m, self._zones)
        return Whereabouts.MASKED_ZONE if is_masked else Whereabouts.IN_AREA

    def _is_operator(self, place_m: np.ndarray) -> bool:
        return any(math.dist(place_m[:2], each[:2]) < BODY_M for each in self._operators_m)

    def _unseen_zones(self) -> tuple[Zone, ...]:
        spots = [(x - BODY_M, x + BODY_M, y - BODY_M, y + BODY_M) for x, y, _ in self._operators_m]
        return (*self._zones, *spots)

    def _describe(self, person: Candidate) -> Occupant:
        track, position_m, history = person.track, person.place_m, self.watch.history
        # Filtering does not remove the detector's bias, so its own error is the least claimed.
        variance_m2 = track.sigma_m**2
        if person.reported:
            variance_m2 = np.maximum(variance_m2, [*(axis.place_m2 for axis in track.axes), 0])
        occupant = Occupant(
            id=person.id or 0,
            position_m=position_m,
            velocity_m_s=np.array([*track.velocity_m_s, 0]),
            covariance_m2=_IDENTITY * variance_m2,
            confidence=max(float(person.belief), 0.5 * person.kept),
            activity=person.activity.name,
            activity_probabilities=person.activity.probabilities,
            keypoints_m=None if track.pose_m is None else track.pose_m + position_m,
            breathing_rate_bpm=person.breath.rate_bpm if person.breath else None,
            age_s=person.age_s,
            unseen_s=person.lifeless_s,
            range_m=math.dist(track.place_m, history.centre_m[:2]),
            moving=person.moving and person.reported,
            breath_trace=person.breath.trace if person.breath else (),
            breath_step_s=history.period_s if person.breath else 0.0,
        )
        return portrayed(occupant, person)


def _operator_images_m(radar: Radar) -> list[np.ndarray]:
    """A flat array mirrors what is behind it, and imaging allows for a wall that is not there."""
    if not radar.operator_m:
        return []
    centre_m, wall = radar.antennas.positions_m.mean(axis=0), radar.wall
    excess_m = wall.thickness_m * (wall.permittivity**0.5 - 1) if wall else 0
    return [np.array([2 * centre_m[0] - radar.operator_m[0] - excess_m, radar.operator_m[1], 1])]


def _coast(occupant: Occupant, step_s: float) -> Occupant:
    step_m, keypoints_m = step_s * occupant.velocity_m_s, occupant.keypoints_m
    return dataclasses.replace(
        occupant,
        position_m=occupant.position_m + step_m,
        keypoints_m=None if keypoints_m is None else keypoints_m + step_m,
        age_s=occupant.age_s + step_s,
        unseen_s=occupant.unseen_s + step_s,
    )


def _unmeasured(occupant: Occupant, silent_s: float = 0) -> Occupant:
    """A rate from faulty frames may be wrong."""
    return dataclasses.replace(
        occupant,
        unseen_s=occupant.unseen_s + silent_s,
        breathing_rate_bpm=None,
        breath_trace=(),
        breath_step_s=0.0,
    )
