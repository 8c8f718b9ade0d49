"""Removes each antenna's jitter and drift, using the echoes from in front of the area."""

import math

import numpy as np

# A reference this far above the noise is trusted half way.
HALF_TRUST_SNR = 1000.0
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
        change = profiles[..., : self._bins] - self._reference
        overlap = (change * self._reference.conj()).sum(axis=-1)
        # Before the noise is known, a thousandth of the reference's mean energy stands in.
        known = math.isfinite(bin_noise_power)
        doubt = HALF_TRUST_SNR * bin_noise_power if known else float(self._energy.mean()) / 1000
        doubt += self._room_energy
        # One drift for each antenna, not each channel, lets less noise into the estimate.
        drift = np.zeros_like(overlap)
        for axis in (None, 0, 1, 0):
            unexplained = (overlap - drift * self._energy).sum(axis=axis, keepdims=True)
            drift += unexplained / (self._energy.sum(axis=axis, keepdims=True) + doubt + 1e-20)
        # An antenna that has died is not amplified back to life.
        return 1 / np.where(np.abs(1 + drift) > 0.5, 1 + drift, 1)[..., None]
