"""Detects movement of the sensor from the echoes: people move some of them, the sensor all."""

import cmath
import math

import numba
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
        correction = complex(corrections.sum()) / corrections.size
        if not self._count:
            self.remember(profiles * corrections, correction)
            return False
        if not math.isfinite(bin_noise_power):
            return False
        self._count += 1
        gain = running_gain(self._count, self._step_s, MEMORY_S)
        energy, overlap = _follow(self._mean, profiles, corrections[..., 0], np.float32(gain))
        # In these bins, noise alone stays well below the threshold.
        strong = np.flatnonzero(energy > bin_noise_power * (3 / CHANGE_RAD) ** 2)
        moved = False
        if len(strong) >= MIN_STRONG_BINS and strong[-1] - strong[0] >= self._min_span_bins:
            changed = np.count_nonzero(np.abs(overlap[strong]) > CHANGE_RAD * energy[strong])
            step_rad = abs(cmath.phase(correction / self._mean_correction))
            moved = bool(changed >= CHANGED_SHARE * len(strong))
            moved |= self._count > 2 and step_rad > STABILISER_STEP_RAD
        self._mean_correction += gain * (correction - self._mean_correction)
        if moved:
            self.remember(profiles)
        return moved


@numba.njit(cache=True, fastmath=True, nogil=True)
def _follow(
    mean: np.ndarray, profiles: np.ndarray, corrections: np.ndarray, gain: np.float32
) -> tuple[np.ndarray, np.ndarray]:
    """Updates `mean`. Gives each bin's energy in it, and how much of the change is along it."""
    transmitters, receivers, bins = mean.shape
    energy, overlap = np.zeros(bins, np.float32), np.zeros(bins, np.complex64)
    for tx in range(transmitters):
        for rx in range(receivers):
            usual, now, correction = mean[tx, rx], profiles[tx, rx], corrections[tx, rx]
            for i in range(bins):
                change = now[i] * correction - usual[i]
                energy[i] += usual[i].real ** 2 + usual[i].imag ** 2
                overlap[i] += change * usual[i].conjugate()
                usual[i] += gain * change
    return energy, overlap
