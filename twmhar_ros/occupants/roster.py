"""Decides who stays listed when they are no longer detected, and reads their vital signs."""

import numpy as np

from twmhar_ros.detection import vitals
from twmhar_ros.detection.chest import Breath
from twmhar_ros.detection.watch import Watch
from twmhar_ros.occupants.candidate import Candidate

# Someone who fades this near to the edge of the area while moving has walked out.
EDGE_M = 0.6
# By then, the echo of someone who was on their way has either settled or gone.
SETTLING_S = 1.6
# A rate stands for this long while a twitch hides the breath.
BREATH_HOLD_S = 6.0
# A rate is given once two analyses in a row agree this well.
AGREEMENT_BPM = 1.5
RESTLESS = ("walking", "crawling", "waving")


class Roster:
    """An established person is struck off only if seen to leave, or explained as something else."""

    def __init__(self, watch: Watch) -> None:
        self._watch = watch

    def update(self, candidates: list[Candidate], has_faults: bool) -> None:
        """Faulty frames can neither show that someone has left nor explain them."""
        for person in candidates:
            if person.reported:
                self._read_vitals(person)
            elif person.certainty < 1 or not person.id:
                continue
            elif has_faults:
                person.keep()
            else:
                self._settle(person)

    def _settle(self, person: Candidate) -> None:
        watch, place_m = self._watch, person.place_m
        if not (person.has_breathed or person.has_moved) and self._is_explained(place_m):
            person.certainty, person.kept = 0.0, False
        elif person.kept:
            return
        elif (person.was_travelling or person.moving) and self._is_at_the_edge(place_m):
            person.certainty = 0.0
        elif not person.was_travelling:
            person.keep()
        elif person.hidden_s > SETTLING_S:
            if vitals.body_remains(watch, person.last_sure_place_m):
                person.keep()
            else:
                person.certainty = 0.0

    def _is_explained(self, place_m: np.ndarray) -> bool:
        return self._watch.holds_a_ghost(place_m) or vitals.is_machine(self._watch, place_m)

    def _is_at_the_edge(self, place_m: np.ndarray) -> bool:
        area = self._watch.history.radar.area
        limits_m = (area.x_m, area.y_m) if self._watch.has_bearing else (area.x_m,)
        return any(
            not low_m + EDGE_M < at_m < high_m - EDGE_M
            for at_m, (low_m, high_m) in zip(place_m, limits_m, strict=False)
        )

    def _read_vitals(self, person: Candidate) -> None:
        watch, place_m, detection = self._watch, person.place_m, person.detection
        if detection:
            own = None if detection.rhythm is None else watch.breaths[detection.rhythm]
            person.moving = vitals.moves_at(watch, place_m)
            if vitals.shows_life(watch, place_m, own):
                person.lifeless_s = 0.0
            # Someone first seen at rest may have been there, unreported, for the whole window.
            resting_s = person.resting_s if person.has_moved else watch.history.watched_s
            if person.read_analysis != watch.analyses:
                # Someone who is known by their rhythm alone has had a first reading in it.
                if own and detection.is_only_a_rhythm and not person.read_analysis:
                    person.last_rate_bpm = own.rate_bpm
                person.read_analysis = watch.analyses
                self._take_breath(person, vitals.breath_at(watch, place_m, own, resting_s))
        is_restless = person.was_travelling or person.activity.name in RESTLESS
        if person.breath_age_s > BREATH_HOLD_S or is_restless:
            person.breath = None

    def _take_breath(self, person: Candidate, breath: Breath | None) -> None:
        before_bpm, person.last_rate_bpm = person.last_rate_bpm, breath.rate_bpm if breath else 0
        if breath and not person.moving and abs(breath.rate_bpm - before_bpm) < AGREEMENT_BPM:
            person.breath, person.breath_age_s = breath, person.lifeless_s
            person.has_breathed = True
