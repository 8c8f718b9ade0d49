"""Decides the status. "Clear" is earned by evidence, and is never what is left over."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from twmhar_ros.detection.faint import MAX_WINDOWS
from twmhar_ros.detection.history import WINDOW_S
from twmhar_ros.detection.watch import Watch
from twmhar_ros.imaging.coverage import COVERED_CHANCE, Coverage, CoverageModel
from twmhar_ros.imaging.sight import MIRRORED
from twmhar_ros.imaging.zones import Zone
from twmhar_ros.occupants.results import PossiblePerson, Status, Whereabouts

# The area is covered once a shallow breath anywhere in it would have been found with this chance.
# With less, over 0.5% of the simulated validation rooms behind up to 40 dB are wrongly clear.
NEEDED_CHANCE = 0.84
# Windows are added up without their phase, which is worth this power of their number.
ADDING_EXPONENT = 0.7
# Sound antennas bring over 0.4 of an echo to one point, and scrambled ones under 0.15.
MIN_FOCUS = 0.25
# Tracking needs this long to find people afresh, after heatmaps have failed to get through.
TRACKING_S = 2.0

OPAQUE_WALL = "too little comes back through the wall"
FAINT_ROOM = "too little comes back from the room"
UNFOCUSED = (
    "the antennas do not focus; check their order, look for a transmitter in the band, "
    "or run `twmhar calibrate`"
)
_POSSIBLY = {
    Whereabouts.IN_AREA: "something that may be a person is at {x:.1f}, {y:.1f} m",
    Whereabouts.MASKED_ZONE: "something moves in a masked zone, at {x:.1f}, {y:.1f} m",
    Whereabouts.OUTSIDE_AREA: "something moves outside the area, at {x:.1f}, {y:.1f} m",
    Whereabouts.UNFOCUSED: "something moves about {range:.1f} m away",
}


class Verdict(NamedTuple):
    status: Status
    reasons: tuple[str, ...]
    waiting_helps: bool


class Judge:
    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._model = CoverageModel(watch.history.radar, watch.history.grid)
        self.reset()

    def reset(self) -> None:
        self.coverage: Coverage | None = None
        self._known: tuple[int, Sequence[Zone], bool] | None = None
        self._chance = self._best_chance = 0.0
        self._best_whole_db = -math.inf
        self._gaps: tuple[str, ...] = ()

    @property
    def is_unfocused(self) -> bool:
        return bool(self._watch.sight and self._watch.sight.focus < MIN_FOCUS)

    def verdict(
        self,
        faults: Sequence[str],
        zones: Sequence[Zone],
        possible: Sequence[PossiblePerson],
        occupied: bool,
        tracked_s: float,
    ) -> Verdict:
        watch = self._watch
        if watch.sight and self._known != (watch.analyses, zones, occupied):
            self._known = watch.analyses, zones, occupied
            self._update_coverage(zones, occupied)
        faults = [*faults]
        if watch.sight and watch.sight.is_mirrored:
            faults.append(MIRRORED)
        elif self.is_unfocused:
            faults.append(UNFOCUSED)
        if watch.is_shaken and not occupied:
            faults.append("every echo pulses, as when the radar vibrates, which can hide a breath")
        is_hopeless = bool(watch.sight) and self._best_chance < NEEDED_CHANCE
        suspects = () if occupied else tuple(map(_describe, possible))
        if faults or is_hopeless:
            gaps = self._gaps if is_hopeless and not faults else ()
            return Verdict(Status.DEGRADED, (*faults, *gaps, *suspects), False)
        is_whole = watch.is_whole
        waiting_helps = not is_whole or self._best_chance - self._chance > 0.02
        if not is_whole or tracked_s < TRACKING_S - 1e-6:
            gaps = ("a person who keeps still may not have been found yet; waiting will help",)
        else:
            gaps = self._gaps if self._chance < NEEDED_CHANCE else ()
        # Time may settle what is in the area. What is beside it will not be listed however long.
        is_lasting = is_whole and not gaps
        is_beside = any(each.whereabouts != Whereabouts.IN_AREA for each in possible)
        if suspects and (is_lasting or is_beside):
            return Verdict(Status.DEGRADED, (*suspects, *gaps), waiting_helps)
        if gaps:
            return Verdict(Status.WARMING_UP, (*gaps, *suspects), True)
        return Verdict(Status.OK, (), waiting_helps)

    def _update_coverage(self, zones: Sequence[Zone], occupied: bool) -> None:
        watch, history = self._watch, self._watch.history
        assert watch.sight
        samples, disturbance = len(history.order), watch.disturbance()
        calm = np.ones_like(disturbance)
        whole_db = watch.sight.strength_db + 10 * math.log10(len(history.ring))
        waited = max(1, watch.faint.windows) ** ADDING_EXPONENT * samples / len(history.ring)
        rates_share = min(1, history.watched_s / WINDOW_S) if watch.window else 0.0
        now_db = whole_db + 10 * math.log10(waited)
        self.coverage = self._model.coverage(now_db, disturbance, rates_share, zones)
        # People always hide one another a little. That withholds "clear", and they do so anyway.
        judged = (
            self._model.coverage(now_db, calm, rates_share, zones) if occupied else self.coverage
        )
        # People who disturb a place now may rest or leave, so the best case does not count them.
        # Their echoes can even pass for the receiver's noise.
        self._best_whole_db = max(whole_db, self._best_whole_db) if occupied else whole_db
        best_db = self._best_whole_db + 10 * ADDING_EXPONENT * math.log10(MAX_WINDOWS)
        best = self._model.coverage(best_db, calm, 1, zones)
        self._chance, self._best_chance = judged.chance_of_finding, best.chance_of_finding
        self._gaps = (self._describe_gap(self.coverage),)

    def _describe_gap(self, coverage: Coverage) -> str:
        if self._best_chance < NEEDED_CHANCE:
            cause = OPAQUE_WALL if self._watch.history.radar.wall else FAINT_ROOM
            cause, advice = f"{cause}: ", "waiting will not be enough"
        else:
            cause, advice = "", "waiting will help"
        unseen = (coverage.chance < COVERED_CHANCE) & ~coverage.masked
        rows = np.flatnonzero(unseen.mean(axis=1) > 0.5)
        where = ""
        if len(rows) and rows[0]:
            where = f", and least beyond {coverage.centres_m(0)[rows[0]]:.1f} m"
        return f"{cause}{coverage.share:.0%} of the area is covered{where}; {advice}"


def _describe(possible: PossiblePerson) -> str:
    x_m, y_m, _ = possible.position_m
    return _POSSIBLY[possible.whereabouts].format(x=x_m, y=y_m, range=math.hypot(x_m, y_m))
