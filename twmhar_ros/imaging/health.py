"""Notices when the radar cannot see, so that blindness never looks like an empty room."""

import numpy as np

from twmhar_ros.imaging.averaging import running_gain
from twmhar_ros.radar.description import Radar

ECHO_AVERAGE_S = 1.0
MIN_FRAMES = 4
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


def is_saturated(frame: np.ndarray) -> bool:
    """Clipping leaves many samples at exactly the extreme, whatever the converter's width."""
    values = frame.view(np.float32)
    extremes = [value for value in (values.max(), values.min()) if value]
    clipped = sum(np.count_nonzero(values == value) - 1 for value in extremes)
    return bool(clipped >= max(MIN_CLIPPED, CLIPPED_SHARE * values.size))


def dead_channels(power: np.ndarray, change_power: np.ndarray) -> np.ndarray:
    """Those that are silent, stuck, or hold only noise while the rest hold echoes."""
    ratio = power / np.maximum(change_power, 1e-30)
    only_noise = (ratio < NOISE_ONLY_RATIO) & (np.median(ratio) > LIVELY_RATIO)
    return (power == 0) | (change_power == 0) & change_power.any() | only_noise


class EchoHealth:
    """Judges range profiles `[tx, rx, bins]` as they come."""

    def __init__(self, radar: Radar) -> None:
        self._radar = radar
        sweep, wall = radar.sweep, radar.wall
        range_m = np.arange(sweep.samples) * sweep.range_resolution_m
        start_m = (
            wall.distance_m + wall.thickness_m * wall.permittivity**0.5 if wall else 0
        ) + WALL_CLEARANCE_M
        self._room = (range_m > start_m) & (
            range_m < min(1.25 * radar.area.x_m[1], 0.9 * sweep.max_range_m)
        )
        # What an echo would be worth two thirds of the way into the area.
        self._spreading = (range_m[self._room] / (radar.area.x_m[1] * 2 / 3)) ** 4
        self._count = 0
        self._last = np.zeros(radar.frame_shape, np.complex64)
        self._lasting = np.zeros(sweep.samples)

    def update(self, profiles: np.ndarray, bin_noise_power: float) -> list[str]:
        last, self._last = self._last, profiles
        self._count += 1
        if self._count == 1:
            return []
        step_s = 1 / self._radar.frame_rate_hz
        now, before = profiles.view(np.float32), last.view(np.float32)
        change = now - before
        power = np.einsum("trb,trb->tr", now, now)
        change_power = np.einsum("trb,trb->tr", change, change) / 2
        # Noise does not correlate from frame to frame, so this is the echoes' power alone.
        lasting = np.einsum("trb,trb->b", now, before).reshape(-1, 2).sum(axis=1)
        self._lasting += running_gain(self._count - 1, step_s, ECHO_AVERAGE_S) * (
            lasting - self._lasting
        )
        if self._count < MIN_FRAMES:
            return []
        ratio = power / np.maximum(change_power, 1e-30)
        bin_power = np.einsum("trb,trb->b", now, now).reshape(-1, 2).sum(axis=1)
        strongest_bin = bin_power.max() / (power.size * bin_noise_power)
        if np.median(ratio) < NOISE_ONLY_RATIO and strongest_bin < 1 + 12 / np.sqrt(power.size):
            return [NO_ECHOES]
        faults = []
        dead = dead_channels(power, change_power)
        if dead.any():
            tx, rx = np.argwhere(dead)[0]
            faults.append(
                f"{dead.sum()} of {dead.size} channels are dead, the first at tx {tx}, rx {rx}"
            )
        if self._radar.wall and self._room.any():
            strongest = (self._lasting[self._room] * self._spreading).max() / bin_noise_power
            if strongest < 10 ** (MIN_ROOM_ECHO_DB / 10):
                faults.append(OPAQUE_WALL)
        return faults
