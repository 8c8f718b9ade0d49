"""Keeps all that the complex echoes show up to date, each part at its own pace."""

import itertools
from collections import deque

import numpy as np

from twmhar_ros.detection.changes import Changes, Followed, Peak
from twmhar_ros.detection.detections import BODY_M, MAX_SPEED_M_S
from twmhar_ros.detection.differences import Differences
from twmhar_ros.detection.faint import SAME_RATE_BPM, FaintRhythms
from twmhar_ros.detection.ghosts import Followers, first_arrivals
from twmhar_ros.detection.history import WINDOW_S, EchoHistory, power_of
from twmhar_ros.detection.rhythms import (
    CLEAR_ENERGY,
    MAX_IMPURITY,
    MIN_WATCHED_S,
    Cause,
    Rhythm,
    Window,
)
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.imaging.sight import Sight, sight_of
from twmhar_ros.radar.description import Radar

ANALYSIS_EVERY_S = 1.6
# Often enough to follow a walker. Beside the network, a look at each slow sample will do.
TRACKING_RATE_HZ = 10.0
# Nothing is known of the floor until a few looks have been taken, so these come sooner.
FIRST_LOOKS = 8
PARENT_MEMORY_S = 2.0
# An array this many wavelengths wide can tell two people at one range apart.
SHARP_WAVELENGTHS = 2.5


class Watch:
    def __init__(self, radar: Radar, tracks: bool) -> None:
        """With `tracks`, it looks for motion often enough to follow people with no network."""
        self.history = history = EchoHistory(radar)
        self.has_bearing = history.grid.cells[1] > 1
        self._is_sharp = radar.antennas.aperture_m[1] > SHARP_WAVELENGTHS * radar.sweep.wavelength_m
        self._tracking_quicks = max(1, round(history.quick_rate_hz / TRACKING_RATE_HZ))
        self._quicks_a_look = self._tracking_quicks if tracks else history.quicks_a_sample
        self._samples_an_analysis = max(1, round(ANALYSIS_EVERY_S / history.period_s))
        self.reset()

    def reset(self) -> None:
        self.history.reset()
        self.changes, self.faint = Changes(self.history), FaintRhythms(self.history)
        self.differences = Differences(self.history)
        self.window: Window | None = None
        self.followers: Followers | None = None
        self.sight: Sight | None = None
        self.arrivals: list[Peak] = []
        looks = WINDOW_S * self.history.quick_rate_hz / self._quicks_a_look
        self._past_arrivals: deque[tuple[float, list[Peak]]] = deque(maxlen=round(looks))
        self.breaths: list[Rhythm] = []
        self.looks = self.analyses = self._looked_quicks = self._analysed_samples = 0
        self._looked_s = 0.0

    @property
    def is_shaken(self) -> bool:
        rhythms = self.window.rhythms if self.window else ()
        return any(each.cause == Cause.SHAKING and each.energy > CLEAR_ENERGY for each in rhythms)

    @property
    def is_whole(self) -> bool:
        """Whether a window of the full length has been analysed."""
        return self._analysed_samples >= len(self.history.ring)

    def push(self, heatmaps: Heatmaps) -> None:
        self.catch_up()
        history = self.history
        if history.push(heatmaps):
            self.changes.update_slow()
        due = self._quicks_a_look if self.looks >= FIRST_LOOKS else self._tracking_quicks
        if history.quick_count - self._looked_quicks >= due:
            self.changes.update_jerk(heatmaps.age_s - self._looked_s, heatmaps.age_s)
            self._looked_quicks, self._looked_s = history.quick_count, heatmaps.age_s
            earlier = self.arrivals_within(PARENT_MEMORY_S)
            peaks = self.changes.peaks(self._followed())
            self.arrivals = first_arrivals(peaks, earlier, self._is_sharp)
            self.looks += 1
            self._past_arrivals.append((heatmaps.age_s, self.arrivals))

    def catch_up(self) -> None:
        """Runs an analysis that the last frame made due. That frame's result need not wait."""
        history = self.history
        fills = history.count >= len(history.ring) and not self.is_whole
        if fills or history.count - self._analysed_samples >= self._samples_an_analysis:
            self._analysed_samples = history.count
            self._analyse()

    def arrivals_within(self, span_s: float) -> list[Peak]:
        looks = itertools.takewhile(
            lambda look: look[0] >= self._looked_s - span_s, reversed(self._past_arrivals)
        )
        return [peak for _, peaks in looks for peak in peaks]

    def holds_a_ghost(self, place_m: np.ndarray) -> bool:
        return bool(self.followers and self.followers.holds_a_ghost(place_m))

    def disturbance(self) -> np.ndarray:
        """`[x, y]`: how many times stronger than in plain noise a breath must be, to be found."""
        history, window = self.history, self.window
        if not window:
            return np.ones(history.ranges_m.shape)
        faintest = CLEAR_ENERGY * history.sample_noise_power / len(window.series)
        restless = window.restless / MAX_IMPURITY / CLEAR_ENERGY
        return np.maximum(np.maximum(window.noise, restless), self.changes.machine_power / faintest)

    def _followed(self) -> list[Followed]:
        for time_s, peaks in reversed(self._past_arrivals):
            since_s = self._looked_s - time_s
            if since_s > PARENT_MEMORY_S:
                break
            if movers := [each for each in peaks if each.moves]:
                return [(each.cell, BODY_M / 2 + since_s * MAX_SPEED_M_S) for each in movers]
        return []

    def _analyse(self) -> None:
        history = self.history
        self.analyses += 1
        self.sight = sight_of(
            history.radar,
            power_of(history.sample()),
            history.ranges_m,
            history.mean_echoes,
            history.sample_noise_power,
        )
        if history.watched_s < MIN_WATCHED_S - 1e-6:
            return
        self.window = window = Window(history, self.changes)
        self.followers = Followers.of(window, history, self.changes)
        self.faint.update(window)
        self.breaths = [each for each in window.rhythms if each.cause == Cause.BREATH]
        for faint in self.faint.rhythms:
            self._add_faint(faint, window)
        self.breaths = [
            each
            for each in self.breaths
            if not any(o.energy > each.energy and o.shares_a_body_with(each) for o in self.breaths)
        ]

    def _add_faint(self, faint: Rhythm, window: Window) -> None:
        """A rate that this window shows clearly is known already, and the rest of it is ghosts."""
        same = [r for r in window.rhythms if abs(r.rate_bpm - faint.rate_bpm) < SAME_RATE_BPM]
        if any(each.energy > CLEAR_ENERGY for each in same):
            return
        if not self.changes.machine_power[faint.voxel[1:]]:
            self.breaths = [each for each in self.breaths if each not in same] + [faint]
