"""Removes each antenna's jitter and drift, using the echoes from in front of the area."""

import math

import numba
import numpy as np

from twmhar_ros.compiled import cached

# A reference this far above the noise is trusted half way.
HALF_TRUST_SNR = 1000.0
# Each of its values must be this far above too. Its own noise would read as a loss of gain.
HALF_TRUST_SNR_EACH = 50.0
# The range window spreads an echo over this many bins to either side.
WINDOW_SPREAD_BINS = 1.5


class Stabiliser:
    """Antenna coupling and the wall never move, so any change in them is the hardware's.

    Echoes from inside the area are left out: where a person is the strongest thing there, they
    would be held still and their breathing erased.
    """

    def __init__(self, nearest_bin: float) -> None:
        """`nearest_bin` is where the area starts in a range profile."""
        self._bins = max(0, int(nearest_bin - WINDOW_SPREAD_BINS) + 1)

    def set_reference(self, profiles: np.ndarray) -> None:
        self._reference = profiles[..., : self._bins].copy()
        self._energy = np.square(np.abs(self._reference)).sum(axis=-1)
        # Whatever disturbs a reference weaker than the room would be put on the room, magnified.
        self._room_energy = 2 * float(
            np.square(np.abs(profiles[..., self._bins :])).mean(axis=(0, 1)).max()
        )

    def corrections(self, profiles: np.ndarray, bin_noise_power: float) -> np.ndarray:
        """Factors `[tx, rx, 1]` that bring each channel back to the reference."""
        # Before the noise is known, a thousandth of the reference's mean energy stands in.
        known = math.isfinite(bin_noise_power)
        snr = max(HALF_TRUST_SNR, HALF_TRUST_SNR_EACH * self._reference.size)
        doubt = snr * bin_noise_power if known else float(self._energy.mean()) / 1000
        return _corrections(profiles, self._reference, self._energy, doubt + self._room_energy)


@cached(numba.njit, nogil=True, error_model="numpy")
def _corrections(
    profiles: np.ndarray, reference: np.ndarray, energy: np.ndarray, doubt: float
) -> np.ndarray:
    transmitters, receivers, bins = reference.shape
    overlap = np.zeros((transmitters, receivers), np.complex128)
    for tx, rx, i in np.ndindex(transmitters, receivers, bins):
        overlap[tx, rx] += (profiles[tx, rx, i] - reference[tx, rx, i]) * np.conj(
            reference[tx, rx, i]
        )
    # One drift for each antenna, not each channel, lets less noise into the estimate.
    drift = np.zeros_like(overlap)
    for by_tx, by_rx in ((0, 0), (0, 1), (1, 0), (0, 1)):
        unexplained, weight = np.zeros_like(overlap), np.zeros(overlap.shape)
        for tx, rx in np.ndindex(overlap.shape):
            unexplained[tx * by_tx, rx * by_rx] += overlap[tx, rx] - drift[tx, rx] * energy[tx, rx]
            weight[tx * by_tx, rx * by_rx] += energy[tx, rx]
        for tx, rx in np.ndindex(overlap.shape):
            group = tx * by_tx, rx * by_rx
            drift[tx, rx] += unexplained[group] / (weight[group] + doubt + 1e-20)
    factors = np.ones((transmitters, receivers, 1), np.complex64)
    for tx, rx in np.ndindex(overlap.shape):
        # An antenna that has died is not amplified back to life.
        if abs(1 + drift[tx, rx]) > 0.5:
            factors[tx, rx, 0] = 1 / (1 + drift[tx, rx])
    return factors
