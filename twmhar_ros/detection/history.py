"""The last 19 seconds of complex echoes, over the area and a little around it."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.ndimage import maximum_filter1d

from twmhar_ros.detection.detections import BODY_M
from twmhar_ros.imaging.backprojection import BackProjection
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.radar.description import Area, Radar

# One whole window has been analysed by 20 s.
WINDOW_S = 19.2
# Someone this far outside the area still forbids "clear".
MARGIN_M = 1.0
# Nearer than this, the antennas' own coupling drowns everything.
NEAREST_M = 0.5
# From a chest's image in the floor to a standing person's chest, above the area's floor.
CHEST_HEIGHTS_M = (-0.45, 1.8)
HEIGHTS = 4
# Frames that come faster are averaged.
MAX_FRAME_RATE_HZ = 40.0
# Slow samples must follow 60 breaths a minute, and also a phase that turns at 2 / wavelength
# times the speed of a swaying chest.
MIN_SLOW_RATE_HZ = 2.5
CHEST_SPEED_M_S = 0.06
MAX_STORED_VALUES = 1 << 23
# Whole frames are kept for this long, which lifts a faint machine's tones above the noise.
QUICK_S = 6.4
# Keeps ratios finite whatever a message claims.
LEAST_NOISE = 1e-12


def watched_grid(radar: Radar) -> Grid:
    area, sweep = radar.area, radar.sweep
    depths, widths, heights = Grid.for_radar(radar).cells
    near_m = min(area.x_m[0], max(area.x_m[0] - MARGIN_M, NEAREST_M))
    far_m = max(area.x_m[1], min(area.x_m[1] + MARGIN_M, 0.9 * sweep.max_range_m))
    sides_m = np.add(area.y_m, np.array([-MARGIN_M, MARGIN_M]) * (widths > 1))
    z_m = np.add(area.z_m[0], CHEST_HEIGHTS_M) if heights > 1 else area.z_m
    depths = round(depths * (far_m - near_m) / (area.x_m[1] - area.x_m[0]))
    return Grid.from_values(
        {
            "area": Area(x_m=(near_m, far_m), y_m=tuple(sides_m), z_m=tuple(z_m)),
            "cells": (depths, widths, min(heights, HEIGHTS)),
        },
        "the grid for area.x_m",
    )


class _Blocks:
    """Means over blocks of frames. A frame that never came leaves its block a little noisier."""

    def __init__(self, frames: int) -> None:
        self._frames, self._turn, self._count = frames, -1, 0

    def add(self, echoes: np.ndarray, frame_count: int) -> int:
        """Returns how many blocks have ended. Then `mean` is of `averaged` frames."""
        self._sum: np.ndarray = self._sum + echoes if self._count else echoes
        self._count += 1
        if self._turn < 0:
            self._turn = (frame_count - 1) // self._frames
        ended, self._turn = frame_count // self._frames - self._turn, frame_count // self._frames
        if ended:
            self.mean = self._sum * np.float32(1 / self._count) if self._count > 1 else self._sum
            self.averaged, self._count = self._count, 0
        return ended


class EchoHistory:
    """Volumes are `[z, x, y]`, and their powers are in the units of `noise_power`."""

    def __init__(self, radar: Radar) -> None:
        self.radar, self.grid = radar, watched_grid(radar)
        self.focus = BackProjection(radar, self.grid)
        self.centre_m = radar.antennas.positions_m.mean(axis=0)
        self.places_m = self.grid.voxels_m()[0, ..., :2]
        self.ranges_m = np.linalg.norm(self.places_m - self.centre_m[:2], axis=-1)
        grid = self.grid
        self._axes = [
            (float(grid.origin_m[i]), float(grid.cell_m[i]), grid.cells[i]) for i in (0, 1)
        ]
        self.slants_m = np.linalg.norm(grid.voxels_m() - self.centre_m, axis=-1).ravel()
        self.channels = math.prod(radar.frame_shape[:2])
        self.frames_a_quick = math.ceil(radar.frame_rate_hz / MAX_FRAME_RATE_HZ)
        self.quick_rate_hz = radar.frame_rate_hz / self.frames_a_quick
        wanted_hz = min(
            max(MIN_SLOW_RATE_HZ, 4 * CHEST_SPEED_M_S / radar.sweep.wavelength_m),
            max(MIN_SLOW_RATE_HZ, MAX_STORED_VALUES / math.prod(self.grid.cells) / WINDOW_S),
        )
        self.quicks_a_sample = max(1, round(self.quick_rate_hz / wanted_hz))
        self.period_s = self.quicks_a_sample / self.quick_rate_hz
        length = round(WINDOW_S / self.period_s)
        self.ring = np.zeros((length, *self.grid.volume_shape), np.complex64)
        most = MAX_STORED_VALUES // math.prod(radar.frame_shape)
        quicks = max(3, min(round(QUICK_S * self.quick_rate_hz), most))
        self.quick_ring = np.zeros((quicks, *radar.frame_shape), np.complex64)
        self.reset()

    def reset(self) -> None:
        self._quick = _Blocks(self.frames_a_quick)
        self._slow = _Blocks(self.frames_a_quick * self.quicks_a_sample)
        self.count = self.quick_count = 0
        self.noise_power = self.sample_noise_power = math.inf
        self.mean_echoes = np.zeros(self.radar.frame_shape, np.complex64)

    @property
    def watched_s(self) -> float:
        return self.count * self.period_s

    @property
    def order(self) -> np.ndarray:
        """The slots of `ring` that are in use, oldest first."""
        return np.arange(max(0, self.count - len(self.ring)), self.count) % len(self.ring)

    def sample(self, age: int = 0) -> np.ndarray:
        """The slow sample from `age` samples ago, or the oldest."""
        age = min(age, self.count - 1, len(self.ring) - 1)
        return self.ring[(self.count - 1 - age) % len(self.ring)]

    def cell_at(self, place_m: Sequence[float] | np.ndarray) -> tuple[int, int]:
        """The cell that holds a place, or the nearest."""
        x, y = (
            min(max(int((place_m[axis] - low_m) / cell_m), 0), cells - 1)
            for axis, (low_m, cell_m, cells) in enumerate(self._axes)
        )
        return x, y

    def around(self, cell: tuple[int, int], reach_m: float) -> tuple[slice, slice]:
        """The block of cells within reach of one."""
        x, y = (round(reach_m / cell_m) for _, cell_m, _ in self._axes)
        return slice(max(0, cell[0] - x), cell[0] + x + 1), slice(
            max(0, cell[1] - y), cell[1] + y + 1
        )

    def cells_across(self, size_m: float) -> list[int]:
        """An odd count along each floor axis."""
        return [2 * round(size_m / 2 / cell_m) + 1 for _, cell_m, _ in self._axes]

    def strongest_rows(self, power: np.ndarray) -> np.ndarray:
        """The peaks of a power along x that are a body's depth apart, strongest first."""
        rows = np.flatnonzero(power == maximum_filter1d(power, self.cells_across(BODY_M)[0]))
        return rows[np.argsort(-power[rows])]

    def push(self, heatmaps: Heatmaps) -> bool:
        """Returns whether there is a new slow sample."""
        frame_noise = self.channels * heatmaps.echo_noise_power + LEAST_NOISE
        if self._quick.add(heatmaps.echoes, heatmaps.frame_count):
            self.quick_ring[self.quick_count % len(self.quick_ring)] = self._quick.mean
            self.quick_count += 1
            self.noise_power = frame_noise / self._quick.averaged
        ended = min(self._slow.add(heatmaps.echoes, heatmaps.frame_count), len(self.ring))
        if not ended:
            return False
        self.mean_echoes = self._slow.mean
        volume = self.focus(self.mean_echoes)
        # Breathing rates need an unbroken time base, so this sample stands in for lost ones.
        for _ in range(ended):
            self.ring[self.count % len(self.ring)] = volume
            self.count += 1
        noise = frame_noise / self._slow.averaged
        # The first estimates of the noise are rough, and are soon forgotten.
        gain = max(min(1, 3 / self.count), 1 / len(self.ring))
        before = noise if gain == 1 or self.count == ended else self.sample_noise_power
        self.sample_noise_power = before + gain * (noise - before)
        return True

    def jerk_power(self) -> np.ndarray | None:
        """The power of the second difference, which holds noise and motion but hardly a breath."""
        if self.quick_count < 3:
            return None
        first, middle, last = (
            self.quick_ring[(self.quick_count - age) % len(self.quick_ring)] for age in (3, 2, 1)
        )
        return power_of(self.focus(first + last - 2 * middle)) / np.float32(6)


def power_of(values: np.ndarray) -> np.ndarray:
    return np.square(values.real) + np.square(values.imag)
