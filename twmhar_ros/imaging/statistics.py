"""Sums over two frames' range profiles, for the noise estimate and the health checks."""

from typing import NamedTuple

import numba
import numpy as np

from twmhar_ros.compiled import cached


class EchoStatistics(NamedTuple):
    channel_power: np.ndarray  # [tx, rx]
    channel_change: np.ndarray  # half the power of the difference, so that noise gives its power
    bin_power: np.ndarray  # [bins], summed over the channels
    bin_change: np.ndarray


def compare(profiles: np.ndarray, before: np.ndarray) -> EchoStatistics:
    """Both are `[tx, rx, bins]`."""
    channels, bins = _sums(profiles.view(np.float32), before.view(np.float32))
    return EchoStatistics(*channels, *bins)


@cached(numba.njit, fastmath=True, nogil=True)
def _sums(now: np.ndarray, before: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    transmitters, receivers, values = now.shape
    channels = np.empty((2, transmitters, receivers), np.float32)
    parts = np.zeros((2, values), np.float32)
    powers, changes = parts[0], parts[1]
    for tx in range(transmitters):
        for rx in range(receivers):
            new, old = now[tx, rx], before[tx, rx]
            channel_power = channel_change = np.float32(0)
            for i in range(values):
                power, change = new[i] * new[i], np.float32(0.5) * (new[i] - old[i]) ** 2
                powers[i] += power
                changes[i] += change
                channel_power += power
                channel_change += change
            channels[0, tx, rx], channels[1, tx, rx] = channel_power, channel_change
    return channels, parts[:, ::2] + parts[:, 1::2]
