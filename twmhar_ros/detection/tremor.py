"""Steady tones that are quicker than any breath. They give a machine away, however faint it is.

A fan that swivels, or whose blades the frame rate aliases, has slow lines just as a chest does.
Its quick ones may be below the noise of a frame, so they are sought over several seconds.
"""

import math
from collections import deque
from typing import NamedTuple

import numpy as np
import scipy.fft
from scipy.ndimage import median_filter

from twmhar_ros.detection.chest import is_short_arc
from twmhar_ros.detection.detections import BODY_M
from twmhar_ros.detection.history import EchoHistory, power_of
from twmhar_ros.imaging.backprojection import antenna_paths_m
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S

# Above the quickest breath, by more than a tone's own width.
SLOWEST_HZ = 1.4
# Up to this rate, a tone may also be a racing heart, or someone who pants.
QUICKEST_HEART_HZ = 3.0
# Noise has a tone this many times its mean in about one spectrum of 4,000.
TONE_OVER_NOISE = 13.0
# A body that stirs fills a band at least this wide.
STIR_HZ = 2.5
# A machine's slow change is up to this many times its tones. A breath's harmonics are weaker.
SLOW_OVER_TONES = 2.0
# A machine that is this many times the noise shows from one frame to the next, and needs no search.
PLAIN_OVER_NOISE = 100.0


class _Found(NamedTuple):
    sample: int  # the history's count at the time
    cell: tuple[int, int]
    power: float
    may_be_alive: bool


class Tremors:
    def __init__(self, history: EchoHistory) -> None:
        self._history = history
        rates_hz = scipy.fft.fftfreq(len(history.quick_ring), 1 / history.quick_rate_hz)
        # Where a breath turns the phase far, its own harmonics are such tones.
        self._is_quick = (np.abs(rates_hz) > SLOWEST_HZ) & is_short_arc(
            history.radar.sweep.wavelength_m
        )
        self._is_past_a_heart = np.abs(rates_hz) > QUICKEST_HEART_HZ
        self._stir_bins = 2 * round(STIR_HZ / rates_hz[1] / 2) + 1
        self._found: deque[_Found] = deque()

    def slow_power(self) -> np.ndarray:
        """`[x, y]`: what the machines found in this window may put in a slow sample."""
        history = self._history
        while self._found and self._found[0].sample < history.count - len(history.ring):
            self._found.popleft()
        powers = np.zeros(history.ranges_m.shape, np.float32)
        for _, cell, power, _ in self._found:
            near = powers[history.around(cell, BODY_M / 3)]
            np.maximum(near, SLOW_OVER_TONES * power, out=near)
        return powers

    def doubtful_places_m(self) -> list[np.ndarray]:
        """On the floor, where no tone has been too quick for a body."""
        places_m = self._history.places_m
        sure_m = [places_m[each.cell] for each in self._found if not each.may_be_alive]
        return [
            places_m[cell]
            for cell in dict.fromkeys(each.cell for each in self._found)
            if all(math.dist(places_m[cell], each_m) > 2 * BODY_M for each_m in sure_m)
        ]

    def seek(self, voxel: tuple[int, int, int], slow_power: float) -> bool:
        """Whether tones at a voxel account for this slow change there. Those are remembered."""
        history = self._history
        is_plain = slow_power > PLAIN_OVER_NOISE * history.noise_power
        if is_plain or history.quick_count < len(history.quick_ring) or not self._is_quick.any():
            return False
        tones = self._tones(voxel)
        power = float(tones.sum())
        if accounts := slow_power < SLOW_OVER_TONES * power:
            may_be_alive = tones[self._is_past_a_heart].sum() < power / 4
            self._found.append(_Found(history.count, voxel[1:], power, bool(may_be_alive)))
        return accounts

    def _tones(self, voxel: tuple[int, int, int]) -> np.ndarray:
        """The spectrum of power, with zeros where there is no quick tone."""
        history, sweeps = self._history, self._history.quick_ring
        series = sweeps.reshape(len(sweeps), -1) @ self._steering(voxel)
        series = np.roll(series - series.mean(), -history.quick_count)
        taper = np.hanning(len(series) + 2)[1:-1]
        spectrum = power_of(scipy.fft.fft(taper * series)) / (len(series) * (taper @ taper))
        floor = median_filter(spectrum, self._stir_bins, mode="wrap") / np.log(2)
        floor = np.maximum(floor, history.noise_power / len(series))
        return spectrum * (self._is_quick & (spectrum > TONE_OVER_NOISE * floor))

    def _steering(self, voxel: tuple[int, int, int]) -> np.ndarray:
        """For each channel and sample, what undoes the phase of an echo from there."""
        history, radar = self._history, self._history.radar
        place_m = np.append(history.places_m[voxel[1:]], history.grid.centres_m(2)[voxel[0]])
        cycles = antenna_paths_m(radar, place_m) * radar.sweep.frequencies_hz / SPEED_OF_LIGHT_M_S
        legs = np.exp(-2j * np.pi * cycles).astype(np.complex64)
        out, back = np.split(legs, [radar.frame_shape[0]])
        return (out[:, None] * back).ravel()
