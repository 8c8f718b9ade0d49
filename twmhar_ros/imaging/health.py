"""Notices when the radar cannot see, so that blindness never looks like an empty room."""

import numpy as np

from twmhar_ros.imaging.statistics import EchoStatistics

MIN_CHANGES = 3
# Noise alone has a ratio of 1 between a frame's power and that of its change.
NOISE_ONLY_RATIO = 1.5
LIVELY_RATIO = 8.0

NO_ECHOES = "the frames hold only noise"


def _liveliness(power: np.ndarray, change_power: np.ndarray) -> tuple[np.ndarray, float]:
    """Each channel's power over that of its change, and the median of those."""
    ratio = power / np.maximum(change_power, 1e-30)
    return ratio, float(np.sort(ratio, axis=None)[ratio.size // 2])


def dead_channels(power: np.ndarray, change_power: np.ndarray) -> np.ndarray:
    """Those that are silent, stuck, or hold only noise while the rest hold echoes."""
    ratio, usual = _liveliness(power, change_power)
    only_noise = (ratio < NOISE_ONLY_RATIO) & (usual > LIVELY_RATIO)
    return (power == 0) | (change_power == 0) & change_power.any() | only_noise


class EchoHealth:
    """Judges frames as they come."""

    def __init__(self, channels: tuple[int, int]) -> None:
        self._count = 0
        self.suspects = np.zeros(channels, bool)

    def update(self, echoes: EchoStatistics | None, bin_noise_power: float) -> list[str]:
        if not echoes:
            return []
        self._count += 1
        if self._count < MIN_CHANGES:
            return []
        power, change_power = echoes.channel_power, echoes.channel_change
        strongest_bin = echoes.bin_power.max() / (power.size * bin_noise_power)
        if (
            strongest_bin < 1 + 12 / power.size**0.5
            and _liveliness(power, change_power)[1] < NOISE_ONLY_RATIO
        ):
            return [NO_ECHOES]
        # Someone moving right at the wall can make a channel look like noise for one frame.
        suspects, self.suspects = self.suspects, dead_channels(power, change_power)
        return dead_channel_faults(suspects & self.suspects)


def dead_channel_faults(dead: np.ndarray) -> list[str]:
    if not dead.any():
        return []
    tx, rx = np.argwhere(dead)[0]
    return [f"{dead.sum()} of {dead.size} channels are dead, the first at tx {tx}, rx {rx}"]
