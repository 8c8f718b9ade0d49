"""Streams raw frames into heatmaps."""

import math
from collections.abc import Iterable

import numpy as np
import scipy.fft

from twmhar_ros.errors import InputError
from twmhar_ros.imaging import heatmaps as maps
from twmhar_ros.imaging.averaging import running_gain
from twmhar_ros.imaging.backprojection import BackProjection, antenna_paths_m
from twmhar_ros.imaging.breathing import BreathingFilters
from twmhar_ros.imaging.fourier import FourierImaging
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.motion import POWERS, MotionFilters
from twmhar_ros.imaging.projection import decibels, project, rows_of
from twmhar_ros.imaging.stabiliser import Stabiliser
from twmhar_ros.imaging.statistics import EchoStatistics, compare
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import as_complex, mean_frame

METHODS: dict[str, type[BackProjection | FourierImaging]] = {
    "backprojection": BackProjection,
    "fourier": FourierImaging,
}
NOISE_S = 2.0
QUIET_SHARE = 0.15
# Rounding in float32 is noise too, relative to samples scaled to an RMS of 1.
MIN_SAMPLE_NOISE_POWER = 1e-12
_ROW = {name: row for row, name in enumerate(maps.HORIZONTAL_MAPS)}
_MOTION_ROWS, _BREATHING_ROWS = rows_of(POWERS), rows_of(maps.POWER_MAPS[len(POWERS) :])


class Imager:
    """The signal path alone: it takes every frame to be whole and the radar to be still."""

    def __init__(
        self, radar: Radar, method: str = "backprojection", grid: Grid | None = None
    ) -> None:
        if method not in METHODS:
            raise InputError(f"unknown imaging method {method!r}; use {' or '.join(METHODS)}")
        self.radar = radar
        self.grid = grid or Grid.for_radar(radar)
        self._form_volume = METHODS[method](radar, self.grid)
        window = np.hanning(radar.sweep.samples + 2)[1:-1]
        self._window_gain = float(np.square(window).sum())
        self._weights = (window / radar.hardware_response()).astype(np.complex64)
        self._heights_m = self.grid.centres_m(2).astype(np.float32)
        path_bins = antenna_paths_m(radar, self.grid.voxels_m()) / radar.sweep.range_resolution_m
        self._area_bins = slice(int(path_bins.min()), int(path_bins.max()) + 1)
        self.stabiliser = Stabiliser(path_bins.min())
        self.profiles = np.zeros(radar.frame_shape, np.complex64)
        self.set_background(None)

    def set_background(self, frames: Iterable[np.ndarray] | None) -> None:
        """Takes frames of the empty room, or None to do without, and starts afresh."""
        self.background = None if frames is None else mean_frame(frames, self.radar)
        self.restart()

    def restart(self) -> None:
        """Forgets every frame so far, but not the background."""
        heights, depths, widths = self.grid.volume_shape
        self.frame_count = 0
        self._motion = MotionFilters(heights * depths * widths, 1 / self.radar.frame_rate_hz)
        self._breathing = BreathingFilters(heights, depths * widths, self.radar.frame_rate_hz)
        self._slow_views: tuple[np.ndarray, np.ndarray] | None = None
        self._change_power = np.zeros(self.radar.sweep.samples, np.float32)
        self.bin_noise_power = math.inf
        self._scale = 1.0
        self.echoes = np.zeros(self.radar.frame_shape, np.complex64)
        self.background_echoes: np.ndarray | None = None
        self._reference_volume = np.zeros(self.grid.volume_shape, np.complex64)

    def push(self, frame: np.ndarray) -> maps.Heatmaps:
        self.update(frame)
        return self.heatmaps()

    def update(self, frame: np.ndarray, skipped: int = 0) -> None:
        """`skipped` frames were lost just before this one."""
        frame = as_complex(frame, self.radar)
        if not self.frame_count:
            self._take_reference(frame if self.background is None else self.background)
        sweeps = self._condition(frame)
        profiles = scipy.fft.fft(sweeps)
        self.frame_count += 1 + skipped
        self.statistics = compare(profiles, self.profiles) if self.frame_count > 1 else None
        if self.statistics:
            self._update_noise(self.statistics)
        self.profiles = profiles
        self.corrections = self.stabiliser.corrections(profiles, self.bin_noise_power)
        sweeps *= self.corrections
        self.echoes = sweeps
        volume = self.volume = self._form_volume(sweeps - self._reference)
        self._motion.update(volume)
        # Breathing rates need an unbroken time base, so this frame stands in for the lost ones.
        for _ in range(1 + skipped):
            if self._breathing.update(volume):
                self._slow_views = None

    def heatmaps(self) -> maps.Heatmaps:
        tx, rx, _ = self.radar.frame_shape
        scale = 1 / (tx * rx * self.bin_noise_power)
        shape = self.grid.volume_shape
        self._slow_views = self._slow_views or self._project_slow(scale)
        horizontal, vertical = (view.copy() for view in self._slow_views)
        # With no background, nothing is known about what stands still.
        first = _ROW["dynamic"] if self.background is None else 0
        powers = self._motion.powers[first:].reshape(-1, *shape)
        project(powers, scale, self._heights_m, _MOTION_ROWS[first:], horizontal, vertical)
        doppler = self._motion.doppler.reshape(shape).sum(axis=0, out=horizontal[_ROW["doppler"]])
        doppler *= (scale / shape[0]) / (horizontal[_ROW["dynamic"]] + 1)
        doppler.clip(-1, 1, out=doppler)
        for view in (horizontal[: len(POWERS)], vertical[: len(POWERS)]):
            decibels(view, out=view)
        noise_power = self.bin_noise_power / self._window_gain if self.frame_count > 1 else 0
        return maps.Heatmaps(
            grid=self.grid,
            horizontal=horizontal,
            vertical=vertical,
            frame_count=self.frame_count,
            age_s=self.frame_count / self.radar.frame_rate_hz,
            noise_floor=math.sqrt(noise_power) / self._scale,
            has_background=self.background is not None,
            echoes=self.echoes,
            background_echoes=self.background_echoes,
            echo_noise_power=self.bin_noise_power if self.frame_count > 1 else 0.0,
        )

    def _project_slow(self, scale: float) -> tuple[np.ndarray, np.ndarray]:
        """Both views, with only the maps that change at the breathing filters' rate."""
        heights, depths, widths = shape = self.grid.volume_shape
        horizontal = np.zeros((len(maps.HORIZONTAL_MAPS), depths, widths), np.float32)
        vertical = np.zeros((len(maps.VERTICAL_MAPS), depths, heights), np.float32)
        breathing = self._breathing
        powers = breathing.powers.reshape(-1, *shape)
        project(powers, scale, self._heights_m, _BREATHING_ROWS, horizontal, vertical)
        for view in (horizontal, vertical):
            view[_BREATHING_ROWS[:, 0]] = decibels(view[_BREATHING_ROWS[:, 0]])
        still = self._motion.mean_power(self._reference_volume).mean(axis=0)
        for name, values in (
            ("breathing", decibels(breathing.line_power * scale)),
            ("breathing_quality", breathing.quality),
            ("breathing_rate_bpm", breathing.rate_bpm),
            ("clutter", decibels(still * np.float32(scale))),
        ):
            horizontal[_ROW[name]] = values.reshape(depths, widths)
        return horizontal, vertical

    def _take_reference(self, frame: np.ndarray) -> None:
        self._scale = 1 / (float(np.linalg.norm(frame.astype(np.complex128))) or 1.0)
        self._scale *= math.sqrt(frame.size)
        self._scaled_weights = self._weights * np.float32(self._scale)
        self._reference = self._condition(frame)
        self.background_echoes = None if self.background is None else self._reference
        self._reference_volume = self._form_volume(self._reference)
        self.reference_profiles = scipy.fft.fft(self._reference)
        self.stabiliser.set_reference(self.reference_profiles)

    def _condition(self, frame: np.ndarray) -> np.ndarray:
        return (frame if self.radar.sweep.phase_sign > 0 else frame.conj()) * self._scaled_weights

    def _update_noise(self, statistics: EchoStatistics) -> None:
        """Many range bins hold nothing that moves, so the change in the quieter ones is noise."""
        power = statistics.bin_change / statistics.channel_change.size
        gain = running_gain(self.frame_count - 1, 1 / self.radar.frame_rate_hz, NOISE_S)
        self._change_power += gain * (power - self._change_power)
        # Outside the area, a receiver's filters may have removed the noise along with all else.
        in_area = self._change_power[self._area_bins]
        rank = int(QUIET_SHARE * len(in_area))
        quiet = float(np.partition(in_area, rank)[rank])
        self.bin_noise_power = max(quiet, MIN_SAMPLE_NOISE_POWER * self._window_gain)
