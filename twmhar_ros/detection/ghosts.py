"""Tells people from their ghosts, for both detectors.

A ghost is on a longer path than its parent, and moves and breathes when its parent does.
"""

import dataclasses
import math
from collections.abc import Sequence

import numpy as np
from scipy.ndimage import maximum_filter

from twmhar_ros.detection.changes import Changes, Peak
from twmhar_ros.detection.detections import BODY_M
from twmhar_ros.detection.history import EchoHistory
from twmhar_ros.detection.rhythms import CLEAR_ENERGY, Cause, Window
from twmhar_ros.imaging.sight import NEAR_FIELD_M

# A receiver smears an echo over all ranges at up to this share of it.
SMEAR_SHARE = 10 ** (-24 / 10)
# An array's sidelobes lie at the echo's own range. A limb in front of a trunk is as weak.
SIDELOBE_SHARE = 10 ** (-7 / 10)
# On real recordings from one channel, the tail has peaks a little stronger than the walker.
TAIL_SHARE = 10 ** (6 / 10)
# A relay passes on less than the person sends back, once the two ranges are allowed for.
RELAYED_SHARE = 10 ** (-4 / 10)
# A person's echo starts abruptly, and a tail's peaks stand little above the tail before them.
ONSET = 10 ** (12 / 10)
# A place follows rhythms from elsewhere when they leave less than this share of it.
UNFOLLOWED_SHARE = 0.4


def first_arrivals(peaks: Sequence[Peak], earlier: Sequence[Peak], is_sharp: bool) -> list[Peak]:
    """The peaks, nearest first, less those that are the doing of another.

    `earlier` are the last moments' arrivals, newest first, since a parent's echo fades in and out.
    `is_sharp` says that the array can tell two people at one range apart.
    """
    bodies = [p for p in peaks if not any(_is_part_of(other, p, is_sharp) for other in peaks)]
    bodies = [peak for peak in bodies if not _is_a_trail(peak, bodies, earlier)]
    arrivals = []
    for index, peak in enumerate(bodies):
        nearer = bodies[:index]
        # An earlier arrival just in front of a peak may be that same person, on their way.
        parents = nearer + [
            each
            for each in earlier
            if each.range_m < peak.range_m - 1.5 * BODY_M
            or any(math.dist(each.place_m, body.place_m) < BODY_M / 3 for body in nearer)
        ]
        if not any(_trails(parent, peak, is_sharp) for parent in parents):
            arrivals.append(peak)
    return arrivals


def _is_part_of(other: Peak, peak: Peak, is_sharp: bool) -> bool:
    theirs, own = max(other.powers.tolist()[: peak.speed + 1]), peak.powers.item(peak.speed)
    behind_m, apart_m = other.range_m - peak.range_m, math.dist(other.place_m, peak.place_m)
    if other is peak or own < SMEAR_SHARE * theirs:
        return other is not peak
    # A small array's sidelobes are as strong as its beam.
    share = SIDELOBE_SHARE if is_sharp or apart_m < abs(behind_m) + 0.1 else 1
    return abs(behind_m) < BODY_M * 2 / 3 and other.power * share > peak.power


def _is_a_trail(peak: Peak, bodies: Sequence[Peak], earlier: Sequence[Peak]) -> bool:
    """Slow change beside someone who moves, or where they have just been, is their own."""

    def moves_within(peaks: Sequence[Peak], reach_m: float) -> bool:
        return any(each.moves and math.dist(each.place_m, peak.place_m) < reach_m for each in peaks)

    if peak.moves:
        return False
    was_passed = moves_within(earlier, BODY_M) and moves_within(bodies, 4 * BODY_M)
    # A mover's echo fades in and out. Someone who has stopped is where they last moved.
    last = [each for each in earlier if each.moves][:1]
    is_beside = moves_within(last, 2 * BODY_M) and not moves_within(last, BODY_M * 2 / 3)
    return was_passed or is_beside or moves_within(bodies, 2 * BODY_M)


def _trails(parent: Peak, peak: Peak, is_sharp: bool) -> bool:
    """Only a parent that changes as quickly as the peak does can have cast it."""
    theirs, own = parent.powers[: peak.speed + 1].max(), peak.powers[peak.speed]
    if math.dist(parent.place_m, peak.place_m) < BODY_M:
        return True
    spreading = (max(peak.range_m, NEAR_FIELD_M) / max(parent.range_m, NEAR_FIELD_M)) ** 4
    # A shadow is a change in an echo that was there already.
    may_be_shade = peak.clutter > own / 2 and not peak.moves
    stands_apart = own > ONSET * peak.lead_in and not may_be_shade
    if is_sharp and stands_apart:
        return bool(own * spreading < RELAYED_SHARE * theirs)
    return bool(own < TAIL_SHARE * theirs)


@dataclasses.dataclass(frozen=True)
class Followers:
    """Where the window's change is all rhythms that come from somewhere known."""

    history: EchoHistory
    changes: Changes
    follows: np.ndarray  # [x, y]
    usual_power: np.ndarray  # of the change about each place

    @classmethod
    def of(cls, window: Window, history: EchoHistory, changes: Changes) -> "Followers":
        sourced = (Cause.BREATH, Cause.MACHINE, Cause.SHAKING)
        explained = np.zeros(history.ranges_m.shape, np.float32)
        for rhythm in window.rhythms:
            if rhythm.cause in sourced and not rhythm.outshone and rhythm.energy > CLEAR_ENERGY:
                explained += rhythm.footprint
        body = history.cells_across(BODY_M)
        explained, total = (
            maximum_filter(each, body) for each in (explained, window.top_view(window.energies))
        )
        left = window.above_noise(total - explained)
        follows = (explained > CLEAR_ENERGY / 2) & (left < UNFOLLOWED_SHARE * explained)
        return cls(history, changes, follows, total * history.sample_noise_power / window.dof)

    def holds_a_ghost(self, place_m: np.ndarray) -> bool:
        """Unless more is changing there now than the window knows of, as when someone comes."""
        cell = self.history.cell_at(place_m)
        if not self.follows[cell]:
            return False
        about = self.history.around(cell, BODY_M)
        jerk, step = (float(each[about].max()) for each in self.changes.powers[:2])
        usual = float(self.usual_power[about].max())
        return step < 4 * usual and jerk < max(usual, 8 * self.changes.floor[about].max())
