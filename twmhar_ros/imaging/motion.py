"""The static and dynamic volumes: temporal filters that run on every frame."""

from typing import Any

import numba
import numpy as np

from twmhar_ros.compiled import cached
from twmhar_ros.imaging.averaging import running_gain

MEAN_S = 0.8
STATIC_S = 0.2
DYNAMIC_S = 0.25
MOTION_S = 0.2
SUSTAINED_S = 1.2
POWERS = ("static", "static_mean", "dynamic", "motion", "motion_sustained")


class MotionFilters:
    """Keeps `powers`, `[POWERS, voxels]`, and `doppler`, the signed part of the dynamic power."""

    def __init__(self, voxels: int, frame_period_s: float) -> None:
        self._period_s = frame_period_s
        self._count = 0
        self._memory = np.zeros((4, voxels), np.float32)
        self.powers = np.zeros((len(POWERS), voxels), np.float32)
        self.doppler = np.zeros(voxels, np.float32)
        self._arrays: list[Any] = [*self._memory, *self.powers, self.doppler]

    def mean_power(self, added: np.ndarray) -> np.ndarray:
        """The power of the volume's complex running mean plus another volume."""
        real, imag = self._memory[2:].reshape(2, *added.shape)
        return np.square(real + added.real) + np.square(imag + added.imag)

    def update(self, volume: np.ndarray) -> None:
        self._count += 1
        gains = [running_gain(self._count, self._period_s, tau) for tau in (MEAN_S, STATIC_S)]
        # A change takes two frames to see.
        gains += [
            running_gain(self._count - 1, self._period_s, tau) * (self._count > 1)
            for tau in (DYNAMIC_S, MOTION_S, SUSTAINED_S)
        ]
        pairs = volume.reshape(-1).view(np.float32)
        _update(pairs, np.array(gains, np.float32), *self._arrays)


@cached(numba.njit, fastmath=True, nogil=True)
def _update(
    pairs: np.ndarray,
    gains: np.ndarray,
    last_real: np.ndarray,
    last_imag: np.ndarray,
    mean_real: np.ndarray,
    mean_imag: np.ndarray,
    static: np.ndarray,
    static_mean: np.ndarray,
    dynamic: np.ndarray,
    motion: np.ndarray,
    sustained: np.ndarray,
    doppler: np.ndarray,
) -> None:
    """Several short loops, since the compiler will not vectorise one that writes ten arrays."""
    mean_gain, static_gain, dynamic_gain, motion_gain, sustained_gain = gains
    for i in range(len(static)):
        real, imag = pairs[2 * i] - mean_real[i], pairs[2 * i + 1] - mean_imag[i]
        turn = imag * (last_real[i] - mean_real[i]) - real * (last_imag[i] - mean_imag[i])
        dynamic[i] += dynamic_gain * (real * real + imag * imag - dynamic[i])
        doppler[i] += dynamic_gain * (turn - doppler[i])
    for i in range(len(static)):
        real, imag = pairs[2 * i] - last_real[i], pairs[2 * i + 1] - last_imag[i]
        change = np.float32(0.5) * (real * real + imag * imag)
        motion[i] += motion_gain * (change - motion[i])
        sustained[i] += sustained_gain * (change - sustained[i])
    for i in range(len(static)):
        real, imag = pairs[2 * i], pairs[2 * i + 1]
        static[i] += static_gain * (real * real + imag * imag - static[i])
        last_real[i], last_imag[i] = real, imag
    for i in range(len(static)):
        real = mean_real[i] + mean_gain * (pairs[2 * i] - mean_real[i])
        imag = mean_imag[i] + mean_gain * (pairs[2 * i + 1] - mean_imag[i])
        mean_real[i], mean_imag[i], static_mean[i] = real, imag, real * real + imag * imag
