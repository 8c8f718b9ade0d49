"""Detects movement of the sensor from the echoes: people move some of them, the sensor all."""

import numpy as np

from twmhar_ros.imaging.averaging import running_gain
from twmhar_ros.radar.description import Radar

MEMORY_S = 2.0
# About half a millimetre at 1.5 GHz.
CHANGE_RAD = 0.03
STABILISER_STEP_RAD = 0.1
CHANGED_SHARE = 0.75
MIN_STRONG_BINS = 12
# One person and their bounces cannot account for echoes spread this widely.
MIN_SPAN_M = 4.0


class MovementDetector:
    def __init__(self, radar: Radar) -> None:
        self._step_s = 1 / radar.frame_rate_hz
        self._min_span_bins = MIN_SPAN_M / radar.sweep.range_resolution_m
        reach_m = min(1.25 * radar.area.x_m[1] + MIN_SPAN_M, 0.9 * radar.sweep.max_range_m)
        self._bins = round(reach_m / radar.sweep.range_resolution_m)
        self._count = 0

    def remember(self, profiles: np.ndarray, correction: complex = 1) -> None:
        """Takes these profiles as the scene at rest."""
        self._mean, self._mean_correction, self._count = (
            profiles[..., : self._bins].copy(),
            correction,
            1,
        )

    def update(self, profiles: np.ndarray, corrections: np.ndarray, bin_noise_power: float) -> bool:
        """`corrections` are the stabiliser's, which can hide a move straight towards the wall.

        After a move, it must take these profiles as its reference too.
        """
        steadied, correction = (
            profiles[..., : self._bins] * corrections,
            complex(corrections.mean()),
        )
        if not self._count:
            self.remember(steadied, correction)
            return False
        if not np.isfinite(bin_noise_power):
            return False
        change, mean = steadied - self._mean, self._mean.conj()
        energy = np.einsum("trb,trb->b", self._mean, mean).real
        # In these bins, noise alone stays well below the threshold.
        strong = np.flatnonzero(energy > bin_noise_power * (3 / CHANGE_RAD) ** 2)
        moved = False
        if len(strong) >= MIN_STRONG_BINS and np.ptp(strong) >= self._min_span_bins:
            turn = np.abs(np.einsum("trb,trb->b", change, mean)[strong] / energy[strong])
            moved = np.mean(turn > CHANGE_RAD) >= CHANGED_SHARE
            moved |= (
                self._count > 1
                and abs(np.angle(correction / self._mean_correction)) > STABILISER_STEP_RAD
            )
        if moved:
            self.remember(profiles)
        else:
            self._count += 1
            gain = running_gain(self._count, self._step_s, MEMORY_S)
            self._mean += np.float32(gain) * change
            self._mean_correction += gain * (correction - self._mean_correction)
        return bool(moved)
