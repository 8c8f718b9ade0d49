"""One person followed through time."""

import math

import numpy as np

from twmhar_ros.detection.detections import Detection
from twmhar_ros.skeleton import PELVIS

# Spectral density of acceleration, in m^2/s^3, for people who travel and for those who rest.
TRAVEL_AGILITY = 1.0
REST_AGILITY = 0.01
START_SPEED_M_S = 0.6
POSE_S = 0.1
# One frame's errors are mostly the last frame's too, so they average out only over this time.
ERROR_MEMORY_S = 0.15


class Axis:
    """A Kalman filter of constant velocity, in plain floats: NumPy is slower at this size."""

    def __init__(self, place_m: float, sigma_m: float) -> None:
        self.place_m, self.velocity_m_s = place_m, 0.0
        # The variances of place and velocity, and their covariance.
        self.place_m2, self._velocity, self._cross = sigma_m**2, START_SPEED_M_S**2, 0.0

    def predict(self, step_s: float, agility: float) -> None:
        self.place_m += step_s * self.velocity_m_s
        self.place_m2 += (
            step_s * (2 * self._cross + step_s * self._velocity) + agility * step_s**3 / 3
        )
        self._cross += step_s * self._velocity + agility * step_s**2 / 2
        self._velocity += agility * step_s

    def slow_down(self, kept: float) -> None:
        self.velocity_m_s *= kept
        self._cross *= kept
        self._velocity *= kept**2

    def correct(self, seen_m: float, noise_m2: float) -> None:
        total_m2, surprise_m = self.place_m2 + noise_m2, seen_m - self.place_m
        place_gain, velocity_gain = self.place_m2 / total_m2, self._cross / total_m2
        self.place_m += place_gain * surprise_m
        self.velocity_m_s += velocity_gain * surprise_m
        self._velocity -= velocity_gain * self._cross
        self._cross *= 1 - place_gain
        self.place_m2 *= 1 - place_gain


class Track:
    """A filter on each floor axis, and a smoothed pose."""

    def __init__(self, detection: Detection) -> None:
        x_m, y_m, self.height_m = detection.position_m.tolist()
        self.sigma_m = detection.sigma_m.copy()
        self.axes = Axis(x_m, float(self.sigma_m[0])), Axis(y_m, float(self.sigma_m[1]))
        self.pose_m = _about_pelvis(detection)

    @property
    def place_m(self) -> tuple[float, float]:
        return self.axes[0].place_m, self.axes[1].place_m

    @property
    def velocity_m_s(self) -> tuple[float, float]:
        return self.axes[0].velocity_m_s, self.axes[1].velocity_m_s

    def predict(self, step_s: float, travelling: float) -> None:
        """`travelling` is the probability that the person walks or crawls."""
        for axis in self.axes:
            axis.predict(step_s, REST_AGILITY + travelling * TRAVEL_AGILITY)
        self.slow_down(step_s * (1 - travelling) * 4)

    def slow_down(self, time_constants: float) -> None:
        for axis in self.axes:
            axis.slow_down(math.exp(-time_constants))

    def correct(self, detection: Detection, step_s: float) -> None:
        *place_m, height_m = detection.position_m.tolist()
        doubt = max(1, ERROR_MEMORY_S / step_s) / detection.probability
        for axis, seen_m, sigma_m in zip(
            self.axes, place_m, detection.sigma_m.tolist(), strict=False
        ):
            axis.correct(seen_m, doubt * sigma_m**2)
        gain = -math.expm1(-step_s / POSE_S) * detection.probability
        # A breath alone gives the chest's height, and a pose is about the pelvis.
        if self.pose_m is None or detection.keypoints_m is not None:
            self.height_m += gain * (height_m - self.height_m)
        self.sigma_m += gain * (detection.sigma_m - self.sigma_m)
        if (seen_m := _about_pelvis(detection)) is not None:
            before_m = seen_m if self.pose_m is None else self.pose_m
            self.pose_m = before_m + gain * (seen_m - before_m)

    def stop(self) -> None:
        for axis in self.axes:
            axis.velocity_m_s = 0.0


def _about_pelvis(detection: Detection) -> np.ndarray | None:
    keypoints_m = detection.keypoints_m
    return None if keypoints_m is None else keypoints_m - keypoints_m[PELVIS]
