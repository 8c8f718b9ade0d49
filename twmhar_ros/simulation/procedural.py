"""Endless motion from a script of activities, with the transitions between them."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.interpolate import PchipInterpolator

from twmhar_ros import skeleton as sk
from twmhar_ros.simulation import body
from twmhar_ros.simulation.activities import Behaviour, draw_behaviour
from twmhar_ros.simulation.clips import FALLING, IN_TRANSITION, MOTION_RATE_HZ, Clip
from twmhar_ros.simulation.postures import draw_posture
from twmhar_ros.simulation.scenario import Step

CLIP_SAMPLES = 4 * MOTION_RATE_HZ
ANKLES = [sk.RIGHT_ANKLE, sk.LEFT_ANKLE]


def procedural_clips(
    rng: np.random.Generator, script: Sequence[Step], lengths_m: np.ndarray
) -> Iterator[Clip]:
    leg_m = lengths_m[sk.RIGHT_KNEE] + lengths_m[sk.RIGHT_ANKLE]
    previous: tuple[Behaviour, np.ndarray] | None = None
    for index, step in enumerate(script or _roam(rng)):
        behaviour = draw_behaviour(rng, step, leg_m)
        falls = step.activity == "falling"
        if falls and previous is None:
            upright = draw_behaviour(rng, Step(activity="standing"), leg_m)
            previous = upright, upright.angles(np.zeros(1))[0]
        if previous:
            yield _transition(rng, *previous, behaviour, falls, lengths_m)
        activity = sk.ACTIVITIES.index("lying" if falls else step.activity)
        samples = np.inf if index == len(script) - 1 else round(step.duration_s * MOTION_RATE_HZ)
        for first in itertools.count(0, CLIP_SAMPLES):
            if first >= samples:
                break
            time_s = np.arange(first, min(first + CLIP_SAMPLES, samples) + 1) / MOTION_RATE_HZ
            angles = behaviour.angles(time_s)
            planted = behaviour.on_feet and not behaviour.speed_m_s
            yield _clip(angles, behaviour.speed_m_s, planted, activity, lengths_m)
            previous = behaviour, angles[-1]


def _roam(rng: np.random.Generator) -> Iterator[Step]:
    """Goes through every activity in a random order, with a walk before each."""
    while True:
        for activity in rng.permutation([name for name in sk.ACTIVITIES if name != "walking"]):
            yield Step(activity="walking", duration_s=rng.uniform(2, 8))
            yield Step(activity=activity, duration_s=rng.uniform(5, 14))


def _transition(
    rng: np.random.Generator,
    before: Behaviour,
    start: np.ndarray,
    after: Behaviour,
    falls: bool,
    lengths_m: np.ndarray,
) -> Clip:
    keys = [start, after.angles(np.zeros(1))[0]]
    duration_s = (
        rng.uniform(0.5, 0.9) if before.on_feet and after.on_feet else rng.uniform(1.2, 2.2)
    )
    if falls:
        duration_s = rng.uniform(0.6, 1.1)
    elif before.on_floor != after.on_floor:
        keys.insert(1, draw_posture(rng, "crouch"))
        duration_s = rng.uniform(2.5, 4.5)
    progress = np.linspace(0, 1, round(duration_s * MOTION_RATE_HZ) + 1)
    # A fall gathers speed until the floor stops it; anything else starts and ends gently.
    eased = progress**2 if falls else 0.5 - 0.5 * np.cos(np.pi * progress)
    angles = PchipInterpolator(np.linspace(0, 1, len(keys)), keys)(eased)
    speed_m_s = before.speed_m_s * (1 - progress[1:]) ** 3 + after.speed_m_s * progress[1:] ** 3
    activity = FALLING if falls and not before.on_floor else IN_TRANSITION
    return _clip(angles, speed_m_s, before.on_feet != after.on_feet, activity, lengths_m)


def _clip(
    angles: np.ndarray,
    speed_m_s: float | np.ndarray,
    feet_planted: bool,
    activity: int,
    lengths_m: np.ndarray,
) -> Clip:
    """The first row of `angles` is where the previous clip ended."""
    joints_m = body.joints_from_angles(angles, lengths_m)
    steps_m = -np.diff(joints_m[:, ANKLES, :2].mean(axis=1), axis=0) * feet_planted
    steps_m[:, 0] += speed_m_s / MOTION_RATE_HZ
    return Clip(joints_m[1:], steps_m, activity, travels=bool(np.any(speed_m_s)))
