"""Notices when the radar cannot see, so that blindness never looks like an empty room."""

import numpy as np

from twmhar_ros.imaging.averaging import running_gain
from twmhar_ros.imaging.statistics import EchoStatistics
from twmhar_ros.radar.description import Radar

ECHO_AVERAGE_S = 1.0
MIN_CHANGES = 3
CLIPPED_SHARE = 0.002
MIN_CLIPPED = 4
# Noise alone has a ratio of 1 between a frame's power and that of its change.
NOISE_ONLY_RATIO = 1.5
LIVELY_RATIO = 8.0
# The strongest thing in a room is some 13 dB above a person, who needs about 12 dB to be found.
MIN_ROOM_ECHO_DB = 25.0
WALL_CLEARANCE_M = 1.0

SATURATED = "the receiver is saturated"
NO_ECHOES = "the frames hold only noise"
OPAQUE_WALL = "too little comes back through the wall"


def room_start_m(radar: Radar) -> float:
    """The range beyond which the antennas' coupling and the wall's ringing have died away."""
    wall = radar.wall
    far_face_m = wall.distance_m + wall.thickness_m * wall.permittivity**0.5 if wall else 0
    return far_face_m + WALL_CLEARANCE_M


def is_saturated(frame: np.ndarray) -> bool:
    """Clipping leaves many samples at exactly the extreme, whatever the converter's width."""
    values = frame.view(np.float32)
    extremes = [value for value in (values.max(), values.min()) if value]
    clipped = sum(np.count_nonzero(values == value) - 1 for value in extremes)
    return bool(clipped >= max(MIN_CLIPPED, CLIPPED_SHARE * values.size))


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

    def __init__(self, radar: Radar) -> None:
        self._radar = radar
        sweep = radar.sweep
        range_m = np.arange(sweep.samples) * sweep.range_resolution_m
        self._room = (range_m > room_start_m(radar)) & (
            range_m < min(1.25 * radar.area.x_m[1], 0.9 * sweep.max_range_m)
        )
        # What an echo would be worth two thirds of the way into the area.
        self._spreading = (range_m[self._room] / (radar.area.x_m[1] * 2 / 3)) ** 4
        self._count = 0
        self.suspects = np.zeros(radar.frame_shape[:2], bool)
        self._lasting = np.zeros(sweep.samples)

    def update(self, echoes: EchoStatistics | None, bin_noise_power: float) -> list[str]:
        if not echoes:
            return []
        self._count += 1
        gain = running_gain(self._count, 1 / self._radar.frame_rate_hz, ECHO_AVERAGE_S)
        self._lasting += gain * (echoes.bin_lasting - self._lasting)
        if self._count < MIN_CHANGES:
            return []
        power, change_power = echoes.channel_power, echoes.channel_change
        strongest_bin = echoes.bin_power.max() / (power.size * bin_noise_power)
        if (
            strongest_bin < 1 + 12 / power.size**0.5
            and _liveliness(power, change_power)[1] < NOISE_ONLY_RATIO
        ):
            return [NO_ECHOES]
        faults = []
        # Someone moving right at the wall can make a channel look like noise for one frame.
        suspects, self.suspects = self.suspects, dead_channels(power, change_power)
        dead = suspects & self.suspects
        if dead.any():
            tx, rx = np.argwhere(dead)[0]
            faults.append(
                f"{dead.sum()} of {dead.size} channels are dead, the first at tx {tx}, rx {rx}"
            )
        if self._radar.wall and len(self._spreading):
            strongest = (self._lasting[self._room] * self._spreading).max() / bin_noise_power
            if strongest < 10 ** (MIN_ROOM_ECHO_DB / 10):
                faults.append(OPAQUE_WALL)
        return faults
