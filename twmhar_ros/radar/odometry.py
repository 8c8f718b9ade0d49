"""Tells from odometry when the sensor has moved, by how far it has gone and not how fast."""

from collections import deque

import numpy as np

HISTORY_S = 60.0
# A gyro's bias turns a parked robot without end, so older turning does not count.
TURN_HISTORY_S = 4.0
MAX_STEP_S = 0.5
JITTER_STEPS = 64
JITTER_SIGMAS = 6.0
# From the median difference between successive steps to one step's standard deviation.
MEDIAN_TO_SIGMA = 1.05
MAX_MESSAGES = 1 << 14


class Odometer:
    """Goes by the pose. For a robot whose pose never changes, it adds up the twist."""

    def __init__(self, distance_m: float, turn_rad: float) -> None:
        self._limits = distance_m, turn_rad
        self._last: tuple[float, np.ndarray] | None = None
        self._has_pose = self._has_news = False
        self._steps: deque[np.ndarray] = deque(maxlen=JITTER_STEPS)
        # Each time with the sum of the steps until then: three of travel and three of turning.
        self._path: deque[tuple[float, np.ndarray]] = deque(maxlen=MAX_MESSAGES)

    def add(self, time_s: float, pose: np.ndarray, twist: np.ndarray) -> None:
        """`pose` is x, y, z and a quaternion's x, y, z, w. `twist` is linear, then angular."""
        if not np.isfinite(pose.sum() + twist.sum()):
            return
        last_s, last_pose = self._last or (time_s, pose)
        self._last = time_s, pose
        self._has_pose = self._has_pose or not np.array_equal(pose, last_pose)
        if self._has_pose:
            step = np.concatenate([pose[:3] - last_pose[:3], _turn_rad(last_pose[3:], pose[3:])])
        else:
            step = twist * min(max(time_s - last_s, 0), MAX_STEP_S)
        self._steps.append(step)
        self._path.append((time_s, step + (self._path[-1][1] if self._path else 0)))
        self._has_news = True

    def has_moved(self) -> bool:
        """Since it last said so. Travel counts once it is more than jitter would add up to."""
        if not self._has_news or len(self._steps) < 3:
            return False
        self._has_news = False
        changes = np.abs(np.diff(self._steps, axis=0))
        jitter = MEDIAN_TO_SIGMA * np.median(changes, axis=0)
        newest = len(self._path) - 1
        lags = np.minimum(2 ** np.arange(newest.bit_length() + 1), newest)
        now_s, here = self._path[-1]
        times_s, places = zip(*(self._path[newest - lag] for lag in lags), strict=True)
        travel = np.abs(here - np.array(places))
        travel *= travel > JITTER_SIGMAS * np.sqrt(lags)[:, None] * jitter
        amounts = np.linalg.norm(travel.reshape(-1, 2, 3), axis=2)
        recent = now_s - np.array(times_s)[:, None] <= (HISTORY_S, TURN_HISTORY_S)
        # The newest step counts however long it took.
        recent[0] = True
        if not (recent & (amounts > self._limits)).any():
            return False
        self._path = deque([self._path[-1]], maxlen=MAX_MESSAGES)
        return True


def _turn_rad(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The rotation vector between two quaternions, exact for small turns."""
    vector = before[3] * after[:3] - after[3] * before[:3] - np.cross(before[:3], after[:3])
    return 2 * vector * (1 if before @ after >= 0 else -1)
