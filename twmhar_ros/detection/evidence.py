"""Weighs a detector's opinion against what the echoes have done over time."""

import math
from dataclasses import replace

import numpy as np
from scipy.special import expit, logit

from twmhar_ros.detection import vitals
from twmhar_ros.detection.changes import CLUTTER_WANDER
from twmhar_ros.detection.detections import BODY_M, Detection
from twmhar_ros.detection.differences import Difference
from twmhar_ros.detection.rhythms import CLEAR_ENERGY, Rhythm
from twmhar_ros.detection.watch import Watch
from twmhar_ros.detection.weightless import echo_sigma_m
from twmhar_ros.imaging.heatmaps import Heatmaps

# A line of this energy is as likely a breath as not. Noise gives one in about 1% of windows.
EVEN_ENERGY = 21.0
# The ghosts of someone who moves pass for a breath that has fewer cycles or stands out less.
MIN_CYCLES_BESIDE_MOTION, MIN_PROMINENCE_BESIDE_MOTION = 4.0, 100.0
# A strong echo's own lines reach this many times the wander that the others show.
WANDER_SPREAD = 30.0
# A real radar's timing wanders too, at one range or another, as if by this much of path.
TIMING_WANDER_M = 2e-4
# Energy above the first adds to the log odds of someone whom a network suspects, up to the second.
SUPPORTING_ENERGY, MAX_SUPPORT = 18.5, 3.5
# Between the tracker's two limits, this neither makes an occupant nor takes one away.
UNDECIDED = 0.5
# What is less likely than this is not worth a track.
DOUBTFUL = 0.1
# Motion this many times a breath's power is someone getting up or passing.
STIR_RATIO = 10.0
# In simulated furnished rooms, half of the ghosts and 3% of the people only dim an echo. The
# network has seen some of that already, so this is less than the log of their ratio.
SHADE_LOG_ODDS = 2.0
# It takes the analyses this long to notice that a breath has gone.
STIRRED_S = 6.5


class Evidence:
    def __init__(self, watch: Watch, has_network: bool) -> None:
        self._watch, self._has_network = watch, has_network
        wavelength_m = watch.history.radar.sweep.wavelength_m
        self._timing_wander = (2 * math.pi * TIMING_WANDER_M / wavelength_m) ** 2
        self._known: tuple[int, int] | None = None
        self._chances: list[float] = []

    def weigh(self, detections: list[Detection], heatmaps: Heatmaps) -> list[Detection]:
        """Each breath is one person. Whatever only follows another's breath is nobody."""
        watch, left, people = self._watch, list(detections), []
        if self._known != (watch.looks, watch.analyses):
            self._known = watch.looks, watch.analyses
            self._chances = [self._chance(each) for each in watch.breaths]
        for index, (rhythm, chance) in enumerate(zip(watch.breaths, self._chances, strict=True)):
            if rhythm.recent_share < vitals.STOPPED_SHARE:
                continue
            if (own := self._owner(rhythm, left)) is not None:
                detection = self._supported(left.pop(own), rhythm, chance, heatmaps)
                people.append(replace(self._set_apart(detection, rhythm, chance), rhythm=index))
            elif chance > DOUBTFUL:
                sigma_m = echo_sigma_m(watch, float(watch.history.ranges_m[rhythm.voxel[1:]]))
                people.append(
                    Detection(
                        chance, _on_floor(rhythm), sigma_m, rhythm=index, is_only_a_rhythm=True
                    )
                )
        for detection in left:
            place_m = detection.position_m
            if detection.probability < DOUBTFUL or watch.holds_a_ghost(place_m):
                continue
            if self._has_network:
                probability = self._doubt_shade(detection, detections, heatmaps)
                most = self._most_likely(place_m, heatmaps)
                detection = replace(detection, probability=min(probability, most))
            people.append(detection)
        return people

    def _chance(self, rhythm: Rhythm) -> float:
        """That this rhythm is a person, if no detector had seen anyone there."""
        watch, window = self._watch, self._watch.window
        assert window
        if not self._is_a_chests(rhythm):
            return 0.0
        cycles = rhythm.rate_bpm * window.span_s / 60
        wander = min(CLUTTER_WANDER, max(WANDER_SPREAD * window.wander, self._timing_wander))
        wander += watch.changes.wander_share - CLUTTER_WANDER
        is_sound = (
            cycles >= vitals.MIN_CYCLES
            and rhythm.power > wander * watch.changes.clutter[rhythm.voxel[1:]]
        )
        if any(
            peak.moves and peak.power > rhythm.power
            for peak in watch.arrivals_within(window.span_s)
        ):
            is_sound &= cycles >= MIN_CYCLES_BESIDE_MOTION
            is_sound &= rhythm.prominence >= MIN_PROMINENCE_BESIDE_MOTION
        return bool(is_sound) * float(expit(min(rhythm.energy, rhythm.prominence) - EVEN_ENERGY))

    def _is_a_chests(self, rhythm: Rhythm) -> bool:
        """Not something that a restless body or a passer-by has left behind."""
        if rhythm.outshone or not rhythm.lasts or vitals.is_restless(self._watch, rhythm):
            return False
        place_m = rhythm.position_m[:2].tolist()
        return not any(
            peak.moves
            and peak.power > STIR_RATIO * rhythm.power
            and math.dist(peak.place_m, place_m) < 1.5 * BODY_M
            for peak in self._watch.arrivals_within(STIRRED_S)
        )

    def _owner(self, rhythm: Rhythm, detections: list[Detection]) -> int | None:
        """The likeliest detection at the breath. A chest's echo can seem a body's length away."""
        best, best_fit = None, 0.0
        for index, detection in enumerate(detections):
            distance_m = math.dist(detection.position_m[:2], rhythm.position_m[:2])
            if distance_m < BODY_M or (
                distance_m < 1.6 * BODY_M and self._shows(rhythm, detection)
            ):
                fit = (detection.probability + 0.05) * math.exp(-((distance_m / BODY_M) ** 2))
                best, best_fit = (index, fit) if fit > best_fit else (best, best_fit)
        return best

    def _shows(self, rhythm: Rhythm, detection: Detection) -> bool:
        """Whether a sure detection lies on much of this rhythm, and nearer to no other."""
        history, place_m = self._watch.history, detection.position_m[:2]
        if detection.probability < UNDECIDED or rhythm.footprint is None:
            return False
        nearest = min(self._watch.breaths, key=lambda each: math.dist(each.position_m[:2], place_m))
        there = rhythm.footprint[history.around(history.cell_at(place_m), BODY_M / 2)].max()
        return nearest is rhythm and bool(there > rhythm.footprint[rhythm.voxel[1:]] / 10)

    def _supported(
        self, detection: Detection, rhythm: Rhythm, chance: float, heatmaps: Heatmaps
    ) -> Detection:
        probability, place_m = detection.probability, detection.position_m
        # Noise has faint lines everywhere, so one of those does not vouch for a ghost.
        is_ghost = rhythm.energy < CLEAR_ENERGY and self._watch.holds_a_ghost(place_m)
        if is_ghost or (self._has_network and self._is_a_hole(place_m, heatmaps)):
            probability = 0.0
        elif self._has_network and rhythm.energy > SUPPORTING_ENERGY and self._is_a_chests(rhythm):
            support = min(rhythm.energy - SUPPORTING_ENERGY, MAX_SUPPORT)
            probability = _with_odds(probability, support)
        elif self._has_network and heatmaps.has_background:
            probability = min(probability, self._most_likely(place_m, heatmaps))
        return replace(
            detection,
            probability=max(chance, probability),
            is_only_a_rhythm=detection.probability < UNDECIDED,
        )

    def _set_apart(self, detection: Detection, rhythm: Rhythm, chance: float) -> Detection:
        """A detector puts two people who are side by side at one place between them."""
        has_neighbour = any(
            other is not rhythm
            and min(chance, other_chance) > UNDECIDED
            and math.dist(other.position_m[:2], rhythm.position_m[:2]) < BODY_M
            for other, other_chance in zip(self._watch.breaths, self._chances, strict=True)
        )
        if not has_neighbour:
            return detection
        shift_m = np.append(rhythm.position_m[:2] - detection.position_m[:2], 0)
        keypoints_m = None if detection.keypoints_m is None else detection.keypoints_m + shift_m
        return replace(
            detection, position_m=detection.position_m + shift_m, keypoints_m=keypoints_m
        )

    def _most_likely(self, place_m: np.ndarray, heatmaps: Heatmaps) -> float:
        """The most that a network may be believed of a place that has no breath of its own."""
        watch = self._watch
        if heatmaps.background_echoes is None:
            is_early = watch.history.watched_s < vitals.MACHINES_KNOWN_S
            is_early = is_early and vitals.trembles_at(watch, place_m)
            is_alive = vitals.changes_at(watch, place_m) and not vitals.is_machine(watch, place_m)
            return UNDECIDED if is_early or not is_alive else 1.0
        # A background also shows a body that does not change at all, and the lack of one.
        difference = watch.differences.at(place_m, heatmaps.background_echoes)
        if difference == Difference.REMOVED:
            return float(vitals.moves_at(watch, place_m))
        if difference == Difference.ADDED or vitals.changes_at(watch, place_m):
            return 1.0
        if difference == Difference.SLIGHT:
            return UNDECIDED
        # Once a breath could have shown, and none has, what took from an echo is no body.
        return 0.0 if watch.window else 1.0

    def _is_a_hole(self, place_m: np.ndarray, heatmaps: Heatmaps) -> bool:
        """Someone who has left leaves their last breaths in the window."""
        watch, background = self._watch, heatmaps.background_echoes
        if background is None or vitals.moves_at(watch, place_m):
            return False
        return watch.differences.at(place_m, background) == Difference.REMOVED

    def _doubt_shade(
        self, detection: Detection, others: list[Detection], heatmaps: Heatmaps
    ) -> float:
        """The probability of a detection, less if it may be the shadow of someone nearer."""
        place_m, background = detection.position_m, heatmaps.background_echoes
        is_behind = any(
            each.probability > UNDECIDED and each.position_m[0] < place_m[0] - BODY_M / 2
            for each in others
        )
        if background is None or not is_behind:
            return detection.probability
        is_dimmed = self._watch.differences.at(place_m, background) == Difference.DIMMED
        return _with_odds(detection.probability, -SHADE_LOG_ODDS * is_dimmed)


def _with_odds(probability: float, log_odds: float) -> float:
    return float(expit(logit(min(probability, 1 - 1e-6)) + log_odds))


def _on_floor(rhythm: Rhythm) -> np.ndarray:
    """A chest may be seen by its image in the floor."""
    return np.append(rhythm.position_m[:2], abs(rhythm.position_m[2]))
