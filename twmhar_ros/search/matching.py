"""Whether a sighting is of someone who is on the list already."""

import math

import numpy as np

from twmhar_ros.search.fusion import Estimate, Fusion, inverse, is_arc, present
from twmhar_ros.search.records import SETTLING_S, Sighting
from twmhar_ros.search.scanner import SAMPLE_EVERY_S

# How thickly people who are not yet listed lie about: the rival of every match.
NEWCOMERS_PER_M2 = 0.003
# Two scans read one person's breathing alike, unless one has misread it or it has changed.
SAME_RATE_BPM = 1.5
ANY_RATE_BPM = 8.0
RATE_CHANGED_SHARE = 0.25
# Sightings that are this close in time are of one moment.
TOGETHER_S = 2 * SAMPLE_EVERY_S
WALKING_M_S = 1.5
# Between two looks at one moment, or as a track is lost, a walker gets about this far.
STRIDE_M = 0.6
# A walker who turns up further away than this is taken for someone else.
MAX_ROAM_M = 20.0
# Someone who has rested this long was there, and was not just passing.
RESTED_S = 3.0
# A lasting track is rather a known walker, and a glimpse is rather an earlier glimpse.
ALIKE_ODDS = 3.0
# Those odds double for a walker who has been seen for this long.
WELL_KNOWN_S = 20.0
NO_MATCH = -math.inf


def match(fusion: Fusion, sighting: Sighting, others: list[Sighting], linked: bool) -> float:
    """The log of the odds that `sighting` and `others` are one person.

    `linked` says that they have been taken for one so far.
    """
    if sighting.travelling and not sighting.is_brief:
        # A glimpse may have been of a ghost, and must not keep a walker from their own entry.
        others = [each for each in others if not each.is_brief] or others
    for other in others:
        if other.scan_id == sighting.scan_id and other.last_s > sighting.first_s + TOGETHER_S:
            return NO_MATCH
    known = present(others, fusion.scans)
    newest, estimate = known[0], fusion.join(known)
    glimpsed = all(each.is_brief for each in others)
    together = abs(sighting.last_s - newest.last_s) <= TOGETHER_S
    if is_arc(sighting) or is_arc(newest):
        # Arcs are compared where they cross.
        crossing_m = fusion.join([*known, sighting]).place_m
        seen = fusion.on_map(sighting, crossing_m)
        estimate = fusion.on_map(newest, crossing_m) if len(known) == 1 else estimate
    else:
        seen = fusion.on_map(sighting)
    if not (sighting.travelling or newest.travelling):
        here = _place_odds(seen, estimate) + _rate_odds(sighting, newest)
    elif together and (linked or (sighting.travelling and newest.travelling)):
        here = _place_odds(seen, estimate, STRIDE_M)
    elif not sighting.travelling and abs(sighting.first_s - newest.last_s) <= SETTLING_S:
        # The walker's track was lost as they stopped.
        here = NO_MATCH if together or glimpsed else _place_odds(seen, estimate, STRIDE_M)
    else:
        # A walker who passes a casualty is not that casualty.
        here = NO_MATCH
    if together or sighting.first_travel_s is None:
        return here
    travel = _travel_odds(fusion, sighting, newest, estimate, linked)
    if newest.roaming and sighting.is_brief == glimpsed:
        known_share = min(1, sum(each.proven_s for each in others) / WELL_KNOWN_S)
        travel += ALIKE_ODDS * (1 if glimpsed else 1 + known_share)
    return max(here, travel)


def _travel_odds(
    fusion: Fusion, sighting: Sighting, newest: Sighting, estimate: Estimate, linked: bool
) -> float:
    """That a traveller set out from where the others were last seen."""
    start = fusion.on_map(sighting, estimate.place_m, sighting.first_place_m)
    gap_s = sighting.first_s - newest.last_s
    if gap_s < -TOGETHER_S:
        # Another radar has lost sight of them since, so nothing new can be learnt.
        return 1.0 if linked else NO_MATCH
    if not newest.roaming:
        rested = (sighting.first_travel_s or 0) - sighting.first_s >= RESTED_S
        return _place_odds(start, estimate) if rested else NO_MATCH
    distance_m = math.dist(start.place_m, estimate.place_m)
    # A track's first place is from the next sample after it was first seen.
    reach_m = min(3 * STRIDE_M + WALKING_M_S * (max(0, gap_s) + SAMPLE_EVERY_S), MAX_ROAM_M)
    # Any reachable walker beats a new entry, and the nearest beats the others.
    return 1 / (1 + distance_m) + linked if distance_m <= reach_m else NO_MATCH


def _place_odds(one: Estimate, other: Estimate, slack_m: float = 0.0) -> float:
    spread_m2 = one.covariance_m2 + other.covariance_m2 + slack_m**2 * np.eye(2)
    apart_m = one.place_m - other.place_m
    area_m2 = math.tau * math.sqrt(spread_m2[0, 0] * spread_m2[1, 1] - spread_m2[0, 1] ** 2)
    return -0.5 * apart_m @ inverse(spread_m2) @ apart_m - math.log(area_m2 * NEWCOMERS_PER_M2)


def _rate_odds(one: Sighting, other: Sighting) -> float:
    if not (one.rates_bpm and other.rates_bpm):
        return 0.0
    apart_bpm = one.rates_bpm[-1][1] - other.rates_bpm[-1][1]
    alike = ANY_RATE_BPM / SAME_RATE_BPM * math.exp(-0.5 * (apart_bpm / SAME_RATE_BPM) ** 2)
    return math.log(RATE_CHANGED_SHARE + (1 - RATE_CHANGED_SHARE) * alike)
