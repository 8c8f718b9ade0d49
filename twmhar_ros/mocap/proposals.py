"""Proposes activity intervals from poses, for a person to correct."""

import itertools

import numpy as np
from scipy.ndimage import uniform_filter1d

from twmhar_ros import skeleton as sk
from twmhar_ros.mocap import anatomy
from twmhar_ros.mocap.intervals import Interval
from twmhar_ros.mocap.take import Take

RATE_HZ = 10
VOTE_S = 1.1
MIN_INTERVAL_S = 0.8
WALKING_M_S = 0.3
CRAWLING_M_S = 0.08
WAVING_M_S = 0.45
WRISTS, HIPS = [sk.LEFT_WRIST, sk.RIGHT_WRIST], np.array([sk.RIGHT_HIP, sk.LEFT_HIP])


def propose_intervals(take: Take) -> list[Interval]:
    """Transitions, and times when a person is not tracked, are left out."""
    times_s = np.arange(take.times_s[0], take.times_s[-1], 1 / RATE_HZ)
    poses_m = np.full((len(times_s), *take.keypoints_m.shape[1:]), np.nan)
    for index, time_s in enumerate(times_s):
        for person, skeleton in (take.at(time_s) or {}).items():
            poses_m[index, person] = anatomy.transformed(take.levelling, skeleton.keypoints_m)
    intervals = []
    for person, name in enumerate(take.people if len(times_s) > 1 else ()):
        steps = zip(times_s.tolist(), _activities(poses_m[:, person]), strict=True)
        for activity, run in itertools.groupby(steps, key=lambda step: step[1]):
            span_s = [time_s for time_s, _ in run]
            if activity and len(span_s) >= MIN_INTERVAL_S * RATE_HZ:
                intervals.append(Interval(name, span_s[0], span_s[-1] + 1 / RATE_HZ, activity))
    return intervals


def _smoothed(values: np.ndarray) -> np.ndarray:
    return uniform_filter1d(np.nan_to_num(values), round(VOTE_S * RATE_HZ), axis=0, mode="nearest")


def _activities(poses_m: np.ndarray) -> list[str]:
    # Heights are shares of stature, so that the rules suit any build.
    heights = poses_m[..., 2] / anatomy.stature(poses_m)
    pelvis, thorax = heights[:, sk.PELVIS], heights[:, sk.THORAX]
    velocity_m_s = np.gradient(poses_m, 1 / RATE_HZ, axis=0)
    speed_m_s = np.linalg.norm(_smoothed(velocity_m_s[:, sk.PELVIS, :2]), axis=1)
    hands_m_s = np.linalg.norm(velocity_m_s[:, WRISTS] - velocity_m_s[:, [sk.THORAX]], axis=-1)
    raised = heights[:, WRISTS] > heights[:, [sk.SPINE]] + 0.03
    waves = _smoothed(hands_m_s * raised).max(axis=1) > WAVING_M_S
    thighs_m = poses_m[:, HIPS + 1] - poses_m[:, HIPS]
    # 1 for a thigh that hangs straight down, and 0 for a level one.
    hanging = np.max(-thighs_m[..., 2] / (np.linalg.norm(thighs_m, axis=-1) + 1e-9), axis=1)
    trunk_is_up = thorax - pelvis > 0.16
    on_feet = (pelvis > 0.4) & (hanging > 0.8)
    on_floor = ~trunk_is_up & (thorax < 0.45) & (pelvis < 0.4)
    rules = {
        "crawling": on_floor & (speed_m_s > CRAWLING_M_S),
        "lying": on_floor & (pelvis < 0.2),
        "walking": on_feet & (speed_m_s > WALKING_M_S),
        "waving": on_feet & waves,
        "standing": on_feet & trunk_is_up,
        "sitting": trunk_is_up & (hanging <= 0.8),
        "": np.ones(len(poses_m), bool),
    }
    first_true = np.argmax(list(rules.values()), axis=0)
    votes = _smoothed(np.eye(len(rules))[first_true])
    return [list(rules)[index] for index in votes.argmax(axis=1)]
