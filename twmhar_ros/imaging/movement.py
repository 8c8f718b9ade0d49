"""Detects movement of the sensor from the echoes: people move some of them, the sensor all."""

import cmath
import math

import numba
import numpy as np

from twmhar_ros.compiled import cached
from twmhar_ros.imaging.averaging import running_gain
from twmhar_ros.imaging.sight import room_start_m
from twmhar_ros.radar.description import Radar

MEMORY_S = 2.0
MIN_ECHO_SNR = 300.0
MIN_ECHOES = 12
# One person and their bounces cannot account for echoes spread this widely.
MIN_SPAN_M = 4.0
# About half a millimetre at 1.5 GHz.
CHANGE_RAD = 0.03
# A move turns each echo itself, where a passer-by adds an echo from another direction.
MIN_COHERENCE = 0.3
TURNED_SHARE = 0.82
# Fewer channels than this agree with any echo by chance. Then the echoes must either all turn
# alike, or all have changed by this much of themselves.
MIN_CHANNELS = 16
REPLACED_RAD = 0.5
# Fewer echoes will do if they change at once, and by far more than they usually do.
SUDDEN_RATIO = 2.5
SUDDEN_SHARE = 0.6
USUAL_KNOWN_S = 1.0
# Someone this far into the room, whose echo is this deep, can shade all of it. Shade falls on
# the antennas unevenly, so it is less coherent than this.
SHADING_M, TRUNK_M, SHADE_COHERENCE = 1.5, 0.6, 0.85
NEAREST_SHARE = 0.5
STABILISER_STEP_RAD = 0.1


class MovementDetector:
    def __init__(self, radar: Radar) -> None:
        self._step_s, bin_m = 1 / radar.frame_rate_hz, radar.sweep.range_resolution_m
        self._min_span_bins = MIN_SPAN_M / bin_m
        reach_m = min(1.25 * radar.area.x_m[1] + MIN_SPAN_M, 0.9 * radar.sweep.max_range_m)
        # The wall's own echoes are left out, since a move along it does not change them.
        self._first_bin = math.ceil(room_start_m(radar) / bin_m)
        self._shading_bins = (room_start_m(radar) + SHADING_M) / bin_m
        self._body_bins = TRUNK_M / bin_m
        self._bins = slice(0, round(reach_m / bin_m))
        self._has_few_channels = math.prod(radar.frame_shape[:2]) < MIN_CHANNELS
        self._count = 0

    def remember(self, profiles: np.ndarray, correction: complex = 1) -> None:
        """Takes these profiles as the scene at rest."""
        self._mean = profiles[..., self._bins].copy()
        self._usual_rad = np.zeros(self._mean.shape[-1], np.float32)
        self._mean_correction, self._count = correction, 1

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
        energy, change_energy, overlap = _follow(
            self._mean, profiles, corrections[..., 0], np.float32(gain)
        )
        change, coherence = overlap / energy, np.abs(overlap) / np.sqrt(energy * change_energy)
        echoes = np.flatnonzero(energy > MIN_ECHO_SNR * bin_noise_power)
        echoes = echoes[echoes >= self._first_bin]
        moved = False
        if len(echoes) >= MIN_ECHOES and echoes[-1] - echoes[0] >= self._min_span_bins:
            step = correction / self._mean_correction
            moved = self._count > 2 and abs(cmath.phase(step)) > STABILISER_STEP_RAD
            moved |= self._most_changed(echoes, change[echoes], coherence[echoes])
            # At the start, the shade of whoever is there already comes all at once.
            if moved and not self._knows_usual:
                moved = not self._may_be_shade(echoes, change_energy, coherence)
            # Someone close to the antennas misleads the stabiliser, which then turns every echo.
            raw_rad = np.abs((1 + change[echoes]) / step - 1)
            moved = moved and bool(np.mean(raw_rad > max(CHANGE_RAD, abs(step - 1) / 2)) > 0.5)
        self._mean_correction += gain * (correction - self._mean_correction)
        self._usual_rad += gain * (np.minimum(np.abs(change), 1) - self._usual_rad)
        if moved:
            self.remember(profiles)
        return moved

    @property
    def _knows_usual(self) -> bool:
        return self._count * self._step_s > USUAL_KNOWN_S

    def _may_be_shade(
        self, echoes: np.ndarray, change_energy: np.ndarray, coherence: np.ndarray
    ) -> bool:
        """Someone near the antennas dims the whole room, and their own echo outweighs that."""
        new_energy = change_energy * (1 - np.square(coherence))
        person = int(new_energy.argmax())
        behind = echoes[echoes > person + self._body_bins]
        return bool(
            person < self._shading_bins
            and new_energy[person] > change_energy[behind].max(initial=0)
            and np.median(coherence[echoes]) < SHADE_COHERENCE
        )

    def _most_changed(self, echoes: np.ndarray, change: np.ndarray, coherence: np.ndarray) -> bool:
        turn_rad = np.abs(change)
        turned = (turn_rad > CHANGE_RAD) & (coherence > MIN_COHERENCE)
        if self._has_few_channels:
            common = complex(np.median(change.real), np.median(change.imag))
            turned &= (np.abs(change - common) < abs(common) / 2) | (turn_rad > REPLACED_RAD)
        # Nobody changes an echo that is nearer than they are.
        if not (turn_rad[: len(echoes) // 4] > CHANGE_RAD).mean() > NEAREST_SHARE:
            return False
        sudden = turned & (turn_rad > SUDDEN_RATIO * self._usual_rad[echoes])
        return bool(
            turned.mean() >= TURNED_SHARE or (self._knows_usual and sudden.mean() >= SUDDEN_SHARE)
        )


@cached(numba.njit, fastmath=True, nogil=True, error_model="numpy")
def _follow(
    mean: np.ndarray, profiles: np.ndarray, corrections: np.ndarray, gain: np.float32
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Updates `mean`. Gives each bin's energy, that of its change, and the overlap of the two."""
    transmitters, receivers, bins = mean.shape
    energy, change_energy = np.full(bins, 1e-15, np.float32), np.full(bins, 1e-15, np.float32)
    overlap = np.zeros(bins, np.complex64)
    for tx in range(transmitters):
        for rx in range(receivers):
            usual, now, correction = mean[tx, rx], profiles[tx, rx], corrections[tx, rx]
            for i in range(bins):
                change = now[i] * correction - usual[i]
                energy[i] += usual[i].real ** 2 + usual[i].imag ** 2
                change_energy[i] += change.real**2 + change.imag**2
                overlap[i] += change * usual[i].conjugate()
                usual[i] += gain * change
    return energy, change_energy, overlap
