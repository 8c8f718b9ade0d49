"""Relates a motion-capture clock to the radar's, from when their messages arrive."""

from collections import deque
from typing import Literal

import numpy as np

ClockMode = Literal["auto", "shared", "own"]
# In `auto`, an apparent offset in this range is delivery time on a shared clock.
SHARED_CLOCK_S = (-0.03, 0.1)
BIN_S = 1.0
MAX_BINS = 600
MIN_DRIFT_BINS = 20
MIN_PAIRS = 5
JUMP_S = 0.25
JUMP_PAIRS = 20


class ClockEstimate:
    """A line through the medians of each second, so that late messages do not move it."""

    def __init__(self, mode: ClockMode = "auto") -> None:
        self._mode = mode
        self._start_afresh()

    def _start_afresh(self) -> None:
        self._bins: deque[np.ndarray] = deque(maxlen=MAX_BINS)
        self._recent: list[tuple[float, float]] = []
        self._strays = 0
        self._centre_s = self._offset_s = self.drift = self.residual_s = 0.0
        self.known = self._mode == "shared"

    def add(self, radar_s: float, mocap_s: float) -> bool:
        """Takes two readings of one instant. Returns whether a clock has jumped."""
        if self._mode == "shared":
            return False
        stray = self.known and abs(radar_s - mocap_s - self._apparent_s(radar_s)) > JUMP_S
        self._strays = (self._strays + 1) * stray
        if self._strays >= JUMP_PAIRS:
            self._start_afresh()
            return True
        if stray:
            return False
        self._recent.append((radar_s, radar_s - mocap_s))
        full = abs(radar_s - self._recent[0][0]) >= BIN_S
        if len(self._recent) >= MIN_PAIRS and (full or not self._bins):
            self._fit(np.array(self._recent), full)
        return False

    def offset_s(self, radar_s: float) -> float:
        """Radar time minus mocap time."""
        apparent_s = self._apparent_s(radar_s)
        is_shared = self._mode == "auto" and SHARED_CLOCK_S[0] < apparent_s < SHARED_CLOCK_S[1]
        return 0.0 if is_shared else apparent_s

    def _apparent_s(self, radar_s: float) -> float:
        return self._offset_s + self.drift * (radar_s - self._centre_s)

    def _fit(self, recent: np.ndarray, full: bool) -> None:
        newest = np.median(recent, axis=0)
        times_s, offsets_s = np.array([*self._bins, newest]).T
        if full:
            self._bins.append(newest)
            self._recent = []
        self._centre_s, half = float(times_s.mean()), len(times_s) // 2
        if len(times_s) >= MIN_DRIFT_BINS:
            spans_s = np.maximum(times_s[-half:] - times_s[:half], BIN_S)
            self.drift = float(np.median((offsets_s[-half:] - offsets_s[:half]) / spans_s))
        self._offset_s = float(np.median(offsets_s - self.drift * (times_s - self._centre_s)))
        line_s = self._offset_s + self.drift * (recent[:, 0] - self._centre_s)
        self.residual_s, self.known = float(np.median(np.abs(recent[:, 1] - line_s))), True
