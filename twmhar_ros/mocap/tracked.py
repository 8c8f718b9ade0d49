"""Labels with no motion capture: a table says who did what and when, and the tracker says where.

Nothing says which track is whose, but each person's sequence of activities is their signature.
"""

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from twmhar_ros.mocap.take import ABSENT, Take
from twmhar_ros.occupants.results import Occupant, Result
from twmhar_ros.skeleton import ACTIVITIES, JOINTS, PELVIS

STEP_S = 0.1
# Someone who is only kept on the list, at their last place, has no more confidence than this.
SEEN_ABOVE = 0.5
# The recognised activity lags the true one, errs for seconds together, and is never sure.
LAG_S, EVIDENCE_PER_S, DOUBT = 0.5, 1.5, 0.05
# Tracks can change hands only where people pass each other.
PASSING_M, SWAPS_PER_S_PASSING, SWAPS_PER_S_APART = 1.2, 0.1, 1e-20
MIN_CERTAINTY = 0.7
# A track that nobody has claimed is worth this much to a person, against having none.
MIN_CLAIM = 0.02
TRAVELLING = ("walking", "crawling")
TRAVELLING_M_S = 0.3
# A gap in a person's track is bridged if it is this short, or they come back to the same place.
BRIDGED_S, SAME_PLACE_M = 1.0, 0.5
ROUNDS = 3


class Track(NamedTuple):
    steps: np.ndarray
    occupants: list[Occupant]


def tracks_of(results: Iterable[tuple[float, Result]], steps: int) -> list[Track]:
    seen: dict[int, dict[int, Occupant]] = defaultdict(dict)
    for time_s, result in results:
        for occupant in result.occupants:
            if occupant.confidence > SEEN_ABOVE and (step := round(time_s / STEP_S)) < steps:
                seen[occupant.id][step] = occupant
    return [Track(np.array(list(each)), list(each.values())) for each in seen.values()]


def placed(table: Take, tracks: list[Track]) -> Take:
    """`table` has a row each STEP_S, and no joints. A person whom it lists is NaN if not found."""
    beliefs = _whose(table, tracks)
    keypoints_m, activities = table.keypoints_m.copy(), table.activities.copy()
    at_step: dict[int, list[tuple[Occupant, np.ndarray]]] = defaultdict(list)
    for track, belief in zip(tracks, beliefs, strict=True):
        for step, occupant, row in zip(track.steps, track.occupants, belief, strict=True):
            at_step[step].append((occupant, row))
    for step, pairs in at_step.items():
        chances = np.array([belief[:-1] for _, belief in pairs])
        for row, person in zip(*linear_sum_assignment(-chances), strict=True):
            if chances[row, person] < MIN_CLAIM:
                continue
            name, occupant = table.activities[step, person], pairs[row][0]
            # To take one sitter for another does no harm.
            if chances[row, table.activities[step] == name].sum() < MIN_CERTAINTY:
                activities[step, person] = ""
            keypoints_m[step, person] = _joints_m(occupant, name)
    for person in range(len(table.people)):
        _bridge(keypoints_m[:, person, PELVIS], table.activities[:, person])
    activities[(table.activities == "") & np.isnan(keypoints_m[..., PELVIS, 0])] = ABSENT
    return dataclasses.replace(table, keypoints_m=keypoints_m, activities=activities)


def _joints_m(occupant: Occupant, activity: str) -> np.ndarray:
    """The pose that simulation taught is kept where it is of the right activity."""
    if occupant.keypoints_m is not None and occupant.activity == activity:
        return occupant.keypoints_m
    joints_m = np.full((len(JOINTS), 3), np.nan)
    joints_m[PELVIS] = occupant.position_m
    return joints_m


def _whose(table: Take, tracks: list[Track]) -> list[np.ndarray]:
    """For each track, `[steps, people + 1]`: the chance that it is each person, or a ghost."""
    places_m = np.full((len(table.times_s), len(tracks), 2), np.inf)
    travels = np.zeros(places_m.shape[:2], bool)
    for index, track in enumerate(tracks):
        places_m[track.steps, index] = [each.position_m[:2] for each in track.occupants]
        travels[track.steps, index] = [_travels(each) for each in track.occupants]
    evidence, swaps = [], []
    for index, track in enumerate(tracks):
        evidence.append(_evidence(table, track))
        apart_m = np.linalg.norm(
            places_m[track.steps] - places_m[track.steps, index, None], axis=-1
        )
        near = apart_m < PASSING_M
        passing = (near.sum(axis=1) > 1) & (near & travels[track.steps]).any(axis=1)
        swaps.append(STEP_S * np.where(passing, SWAPS_PER_S_PASSING, SWAPS_PER_S_APART))
    beliefs = [np.zeros_like(each) for each in evidence]
    taken = np.zeros((len(table.times_s), len(table.people) + 1))
    for _ in range(ROUNDS):
        # A person has one track at a time, and the longest tracks are the surest.
        for index in sorted(range(len(tracks)), key=lambda index: -len(tracks[index].steps)):
            steps = tracks[index].steps
            taken[steps, :-1] -= beliefs[index][:, :-1]
            free = np.clip(1 - taken[steps], DOUBT, 1)
            likelihood = (evidence[index] * free) ** (EVIDENCE_PER_S * STEP_S)
            beliefs[index] = _smoothed(likelihood, swaps[index])
            taken[steps, :-1] += beliefs[index][:, :-1]
    return beliefs


def _evidence(table: Take, track: Track) -> np.ndarray:
    """A class that the recogniser does not know speaks neither for a person nor against them."""
    earlier = table.activities[np.maximum(track.steps - round(LAG_S / STEP_S), 0)]
    rows = []
    for occupant, names in zip(track.occupants, earlier, strict=True):
        chances = occupant.activity_probabilities or _by_speed(occupant)
        even = 1 / len(chances)
        rows.append([*(chances.get(name, even) + DOUBT for name in names), even / 2 + DOUBT])
    evidence = np.array(rows)
    evidence[:, :-1][table.activities[track.steps] == ABSENT] = 0
    return evidence


def _travels(occupant: Occupant) -> bool:
    return bool(np.linalg.norm(occupant.velocity_m_s[:2]) > TRAVELLING_M_S)


def _by_speed(occupant: Occupant) -> dict[str, float]:
    """For a radar that has no weights yet."""
    alike = [name for name in ACTIVITIES if (name in TRAVELLING) == _travels(occupant)]
    return {name: (name in alike) / len(alike) for name in ACTIVITIES}


def _smoothed(likelihood: np.ndarray, swaps: np.ndarray) -> np.ndarray:
    """The forward and backward passes of a hidden Markov model."""

    def carried(order: range) -> np.ndarray:
        before, state = np.zeros_like(likelihood), np.ones(likelihood.shape[1])
        for step in order:
            before[step] = state = (1 - swaps[step]) * state / state.sum() + swaps[step] / len(
                state
            )
            state = state * likelihood[step]
        return before

    steps = range(len(likelihood))
    belief = carried(steps) * likelihood * carried(steps[::-1])
    return belief / belief.sum(axis=1, keepdims=True)


def _bridge(places_m: np.ndarray, activities: np.ndarray) -> None:
    """Fills in gaps, since the frames in which the tracker lost someone have most to teach."""
    seen = np.flatnonzero(np.isfinite(places_m[:, 0]))
    for before, after in itertools.pairwise(seen):
        gap = slice(before + 1, after)
        stayed = np.linalg.norm(places_m[after, :2] - places_m[before, :2]) < SAME_PLACE_M
        stayed &= not np.isin(activities[gap], TRAVELLING).any()
        if ABSENT not in activities[gap] and (stayed or (after - before) * STEP_S <= BRIDGED_S):
            places_m[gap] = np.linspace(places_m[before], places_m[after], after - before + 1)[1:-1]
