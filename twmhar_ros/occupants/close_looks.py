"""Decides when and at whom the close-up looks, and puts what it sees into the results."""

import dataclasses
import math

import numpy as np

from twmhar_ros.detection.detections import BODY_M
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.occupants.candidate import Candidate
from twmhar_ros.occupants.figure import Figure
from twmhar_ros.occupants.results import Occupant
from twmhar_ros.occupants.tracker import BIRTH_PROBABILITY
from twmhar_ros.rhacnet.portraits import Portraitist
from twmhar_ros.skeleton import PELVIS


class CloseLooks:
    def __init__(self, portraitist: Portraitist) -> None:
        self._portraitist, self._is_due = portraitist, False

    def reset(self) -> None:
        self._portraitist.echoes.reset()
        self._is_due = False

    def listen(self, heatmaps: Heatmaps) -> None:
        self._is_due |= self._portraitist.echoes.follow(heatmaps)

    def update(self, candidates: list[Candidate], step_s: float, coasted_s: float) -> None:
        """After `listen`. The tracks were last corrected `coasted_s` ago."""
        for person in candidates:
            if person.figure:
                person.figure.pass_time(step_s, stands=person.kept)
        people = [each for each in candidates if self._is_due and _is_worth_a_look(each)]
        self._is_due = False
        if not people:
            return
        tracks = [each.track for each in people]
        places_m = np.array([each.place_m for each in tracks])
        places_m += coasted_s * np.array([each.velocity_m_s for each in tracks])
        figures = [each.figure if each.figure and each.figure.is_fresh else None for each in people]
        portraits = self._portraitist(places_m, [f.portrait if f else None for f in figures])
        for person, figure, portrait in zip(people, figures, portraits, strict=True):
            motion = person.activity.travelling, complex(*person.track.velocity_m_s)
            if figure:
                figure.take(portrait, *motion)
            else:
                person.figure = Figure(portrait, *motion)


def _is_worth_a_look(person: Candidate) -> bool:
    detection = person.detection
    return person.reported or bool(detection and detection.probability > BIRTH_PROBABILITY)


def portrayed(occupant: Occupant, person: Candidate) -> Occupant:
    """With the place and the body that the close-up gives, unless the track has gone elsewhere."""
    figure = person.figure
    if not figure:
        return occupant
    keypoints_m = figure.keypoints_m(person.activity.index)
    if math.dist(keypoints_m[PELVIS, :2], person.track.place_m) > BODY_M:
        return occupant
    return dataclasses.replace(
        occupant,
        position_m=keypoints_m[PELVIS],
        keypoints_m=keypoints_m,
        heading_rad=figure.heading_rad,
        heading_confidence=figure.heading_confidence,
        fall_probability=figure.portrait.fall_probability * figure.is_fresh,
    )
