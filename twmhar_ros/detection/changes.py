"""Where the echoes change by more than noise, flicker or a machine would make them."""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter

from twmhar_ros.detection.detections import BODY_M
from twmhar_ros.detection.history import WINDOW_S, EchoHistory, power_of
from twmhar_ros.detection.tremor import Tremors
from twmhar_ros.imaging.averaging import running_gain

# Noise, a fan and a flickering obstacle change as much between frames as over seconds, within
# 11 dB on real recordings. So a place's own steady jerk is the floor that a person must clear.
OVER_FLOOR = 10 ** (14 / 10)
# Real receivers' gain and timing wander, which changes every echo by up to this share of it.
CLUTTER_WANDER = 10 ** (-35 / 10)
# They also flicker quickly, by up to this share, which must be assumed where it cannot be measured.
CLUTTER_FLICKER = 10 ** (-27 / 10)
# The lower quartile of noise's power is this share of its mean, at one height and over several.
QUARTILE_SHARES = (0.29, 0.5)
# An estimate of the floor from noise alone can be this much too high.
FLOOR_DOUBT = 2.5
JERK_S = 0.2
# A step is between two means over this time, which drops what is quicker than a breath. At short
# wavelengths a breath itself turns the phase that quickly, so the means are shorter.
STEP_S = 0.6
FULL_STEP_WAVELENGTH_M = 0.03
SWAY_STEPS = 3
SWAY_S = 2.0
# The floor may rise only while the nearest motion has stayed this close to one range, and only
# where the jerk's quartiles are no farther apart than noise's, with some room for chance.
IN_PLACE_M, STEADY_SPREAD = 0.6, 8.0
MAX_PEAKS = 32

# A cell where someone has just moved, and how far from it they may be now.
Followed = tuple[tuple[int, int], float]


@dataclass(frozen=True)
class Peak:
    cell: tuple[int, int]
    place_m: np.ndarray  # [2]
    range_m: float
    powers: np.ndarray  # of jerk, step and sway, at their strongest about this place
    margins: np.ndarray  # each at the peak itself, over what is not a person's
    clutter: float
    lead_in: float  # the strongest change a body's depth nearer
    speed: int  # the quickest of the three that counts here
    power: float  # at the peak itself

    @property
    def moves(self) -> bool:
        return self.speed == 0


class Changes:
    """Top views of change at three speeds: from frame to frame, in a step, and in a slow sway."""

    def __init__(self, history: EchoHistory) -> None:
        self._history = history
        shape = history.ranges_m.shape
        share = min(1, history.radar.sweep.wavelength_m / FULL_STEP_WAVELENGTH_M)
        self._mean_samples = max(1, int(share * STEP_S / history.period_s + 0.4))
        self._lag = max(1, int(STEP_S / history.period_s + 0.4))
        # At a few frames a second the jerk holds the breath itself, so it says nothing of flicker.
        self.flicker_trust = min(1, (history.quick_rate_hz / 8) ** 4)
        self.wander_share = CLUTTER_WANDER + (1 - self.flicker_trust) * CLUTTER_FLICKER
        self._quartile_share = QUARTILE_SHARES[history.grid.cells[2] > 1]
        self.powers = np.zeros((3, *shape), np.float32)
        # The floor that is not noise, and the slow power that machines may have where they stand.
        self.steady_excess, self.machine_power = np.zeros((2, *shape), np.float32)
        self.clutter, self._sway, self._last_jerk = np.zeros((3, *shape), np.float32)
        self.floor = np.zeros(shape, np.float32)
        self.tremors = Tremors(history)
        self._jerks: deque[np.ndarray] = deque(maxlen=40)
        self._nearest_m: deque[float] = deque(maxlen=round(WINDOW_S / history.period_s))
        self._steps: deque[np.ndarray] = deque(maxlen=self._lag + 1)
        self._volume = np.zeros(history.grid.volume_shape, np.float32)
        self._jerk_volume = self._volume
        self._jerk_count, self._kept_s, self._floor_s = 0, -math.inf, -math.inf

    def update_jerk(self, step_s: float, age_s: float) -> None:
        volume = self._history.jerk_power()
        if volume is None:
            return
        jerk, self._jerk_volume = volume.mean(axis=0), volume
        # The lesser of two looks ignores a single struck frame. For noise, it halves the mean.
        lasting, self._last_jerk = 2 * np.minimum(jerk, self._last_jerk), jerk
        self._jerk_count += 1
        self.powers[0] += running_gain(self._jerk_count, step_s, JERK_S) * (
            lasting - self.powers[0]
        )
        # Early on, every look counts. Later, the kept looks span the window.
        if age_s - self._kept_s >= min(age_s, WINDOW_S) / 40:
            self._jerks.append(jerk)
            self._kept_s = age_s
        if age_s - self._floor_s >= min(age_s / 4, 2):
            self._update_floor()
            self._floor_s = age_s

    def update_slow(self) -> None:
        history = self._history
        now = self._mean(0)
        self.clutter = power_of(now).mean(axis=0)
        self._volume = power_of(now - self._mean(self._lag)) / 2
        self._steps.append(self._volume.mean(axis=0))
        self.powers[1] = step = sum(self._steps) / len(self._steps)
        sway = power_of(now - self._mean(SWAY_STEPS * self._lag)).mean(axis=0) / 2
        self._sway += running_gain(history.count, history.period_s, SWAY_S) * (sway - self._sway)
        # A sway is a sum of steps, so what is left of one that has stopped is a passer-by's trail.
        self.powers[2] = np.minimum(self._sway, SWAY_STEPS**2 * step)
        moving = self.powers[0] > OVER_FLOOR * self._floor()
        self._nearest_m.append(float(history.ranges_m.min(where=moving, initial=1e3)))

    def machine_power_of(self, rate_bpm: float) -> float:
        """The most that a breath of unit power adds to `machine_power` by its own jerk."""
        history, rate_hz = self._history, rate_bpm / 60
        jerk = (2 * math.sin(math.pi * rate_hz / history.quick_rate_hz)) ** 4 / 6
        averaged = float(np.sinc(rate_hz * history.period_s)) ** 2
        return OVER_FLOOR * self.flicker_trust * FLOOR_DOUBT * jerk / averaged

    def finds_a_machine(self, voxel: tuple[int, int, int], slow_power: float) -> bool:
        """Looks closely for one that is too faint to raise the floor, and has that slow change."""
        if is_found := self.tremors.seek(voxel, slow_power):
            self.machine_power = np.maximum(self.machine_power, self.tremors.slow_power())
        return is_found

    def shift_m(self, about: tuple[slice, slice]) -> float:
        """How far the centre of the quick change there has gone since the oldest kept look."""
        third = len(self._jerks) // 3
        if third < 3:
            return 0.0
        weights = np.square([jerk[about] for jerk in self._jerks], dtype=float) + 1e-60
        then_m, now_m = (
            np.tensordot(each.sum(axis=0) / each.sum(), self._history.places_m[about], 2)
            for each in (weights[:third], weights[-third:])
        )
        return math.dist(then_m, now_m)

    def height_m(self, peak: Peak) -> float:
        volume = self._jerk_volume if peak.moves else self._volume
        weights = np.square(volume[:, *peak.cell].astype(float)) + 1e-30
        return float(weights @ self._history.grid.centres_m(2) / weights.sum())

    def margins(self, followed: Sequence[Followed] = ()) -> np.ndarray:
        """Each power over the most that something other than a person would give."""
        floor = OVER_FLOOR * self._floor()
        quiet = OVER_FLOOR * self._history.noise_power
        slow = quiet + self.flicker_trust * (floor - quiet)
        # A walker's own tail may have become the floor ahead of them.
        for cell, reach_m in followed:
            about = self._history.around(cell, reach_m)
            floor[about] = np.maximum(FLOOR_DOUBT * self.floor[about], quiet)
        return self.powers / (np.stack([floor, slow, slow]) + self.wander_share * self.clutter)

    def peaks(self, followed: Sequence[Followed] = ()) -> list[Peak]:
        """Those that are or nearly are a person's doing, nearest first."""
        if len(self._jerks) < 3:
            return []
        history, margins = self._history, self.margins(followed)
        counts = margins > 0.7
        # Motion marks where someone is now, and slower change also where they have just been.
        power = np.where(counts[0], self.powers[0], (self.powers[1:] * counts[1:]).max(axis=0))
        if not power.any():
            return []
        cells = np.argwhere((power > 0) & (power == maximum_filter(power, 3)))
        cells = cells[np.argsort(-power[*cells.T])[:MAX_PEAKS]]
        depth = max(1, round(0.3 / history.grid.cell_m[0]))
        peaks = []
        for x, y in cells.tolist():
            columns = slice(max(0, y - 1), y + 2)
            about = self.powers[:, max(0, x - depth) : x + depth + 1, columns].max(axis=(1, 2))
            speed = int(counts[:, x, y].argmax())
            nearer = self.powers[speed, max(0, x - 4 * depth) : max(0, x - 2 * depth), columns]
            peaks.append(
                Peak(
                    (x, y), history.places_m[x, y], float(history.ranges_m[x, y]), about,
                    margins[:, x, y], float(self.clutter[x, y]), float(nearer.max(initial=0)),
                    speed, float(power[x, y]),
                )
            )  # fmt: skip
        return sorted(peaks, key=lambda peak: peak.range_m)

    def _floor(self) -> np.ndarray:
        return np.maximum(self.floor, self._history.noise_power)

    def _mean(self, age: int) -> np.ndarray:
        samples = [self._history.sample(age + each) for each in range(self._mean_samples)]
        return samples[0] if len(samples) == 1 else np.mean(samples, axis=0)

    def _update_floor(self) -> None:
        rank = len(self._jerks) // 4
        ordered = np.sort(np.stack(self._jerks, axis=-1))
        low, high = ordered[..., rank], ordered[..., -1 - rank]
        level = maximum_filter(low / np.float32(self._quartile_share), (3, 1))
        # A slow walker's tail is steady too, and must not become the floor that they walk into.
        in_place = not self._nearest_m or np.ptp(self._nearest_m) < IN_PLACE_M
        is_young = self._history.watched_s < WINDOW_S / 2
        may_rise = ((high < STEADY_SPREAD * low) | is_young) & in_place | (len(self._jerks) < 8)
        self.floor = np.where(may_rise, level, np.minimum(self.floor, level))
        self.steady_excess = np.maximum(self.floor - FLOOR_DOUBT * self._history.noise_power, 0)
        about = self._history.cells_across(2 * BODY_M)
        is_source = self.floor > maximum_filter(self.floor, about) / 2
        sources = maximum_filter(self.steady_excess * is_source, (3, 3))
        plain = np.float32(OVER_FLOOR * self.flicker_trust) * sources
        self.machine_power = np.maximum(plain, self.tremors.slow_power())
