"""One person followed through time."""

import math

import numpy as np

from twmhar_ros.occupants.detections import Detection
from twmhar_ros.skeleton import PELVIS

# Spectral density of acceleration, in m^2/s^3, for people who travel and for those who rest.
TRAVEL_AGILITY = 1.0
REST_AGILITY = 0.01
START_SPEED_M_S = 0.6
POSE_S = 0.1
# One frame's errors are mostly the last frame's too, so they average out only over this time.
ERROR_MEMORY_S = 0.15


class Track:
    """A Kalman filter of constant velocity on each floor axis, and a smoothed pose."""

    def __init__(self, detection: Detection) -> None:
        self.place_m, self.velocity_m_s = detection.position_m[:2].copy(), np.zeros(2)
        self.height_m = float(detection.position_m[2])
        self.sigma_m = detection.sigma_m.copy()
        self.pose_m = _about_pelvis(detection)
        # The variances of place and velocity, and their covariance, for each axis.
        self.place_m2 = detection.sigma_m[:2] ** 2
        self._cross, self._velocity = np.zeros(2), np.full(2, START_SPEED_M_S**2)

    @property
    def position_m(self) -> np.ndarray:
        return np.append(self.place_m, self.height_m)

    def predict(self, step_s: float, travelling: float) -> None:
        """`travelling` is the probability that the person walks or crawls."""
        agility = REST_AGILITY + travelling * TRAVEL_AGILITY
        self.place_m = self.place_m + step_s * self.velocity_m_s
        self.place_m2 = (
            self.place_m2
            + step_s * (2 * self._cross + step_s * self._velocity)
            + agility * step_s**3 / 3
        )
        self._cross = self._cross + step_s * self._velocity + agility * step_s**2 / 2
        self._velocity = self._velocity + agility * step_s
        self.slow_down(step_s * (1 - travelling) * 4)

    def slow_down(self, time_constants: float) -> None:
        kept = math.exp(-time_constants)
        self.velocity_m_s = self.velocity_m_s * kept
        self._cross, self._velocity = self._cross * kept, self._velocity * kept**2

    def correct(self, detection: Detection, step_s: float) -> None:
        noise_m2 = (
            detection.sigma_m[:2] ** 2 * max(1, ERROR_MEMORY_S / step_s) / detection.probability
        )
        total_m2, surprise_m = self.place_m2 + noise_m2, detection.position_m[:2] - self.place_m
        place_gain, velocity_gain = self.place_m2 / total_m2, self._cross / total_m2
        self.place_m = self.place_m + place_gain * surprise_m
        self.velocity_m_s = self.velocity_m_s + velocity_gain * surprise_m
        self._velocity = self._velocity - velocity_gain * self._cross
        self._cross, self.place_m2 = (
            (1 - place_gain) * self._cross,
            (1 - place_gain) * self.place_m2,
        )
        gain = -math.expm1(-step_s / POSE_S) * detection.probability
        self.height_m += gain * (detection.position_m[2] - self.height_m)
        self.sigma_m += gain * (detection.sigma_m - self.sigma_m)
        if self.pose_m is not None:
            self.pose_m = self.pose_m + gain * (_about_pelvis(detection) - self.pose_m)


def _about_pelvis(detection: Detection) -> np.ndarray | None:
    keypoints_m = detection.keypoints_m
    return None if keypoints_m is None else keypoints_m - keypoints_m[PELVIS]
