"""Checks that frames come at the stated rate, on which every breathing rate depends."""

import statistics
from collections import deque

SPAN_S = 5.0
MAX_FRAMES = 200
# A rate that is off by this share reads 20 breaths a minute as 22.
TOLERANCE = 0.1


class PaceCheck:
    def __init__(self, frame_rate_hz: float) -> None:
        self._stated_hz = frame_rate_hz
        self._steps_s: deque[float] = deque(maxlen=min(MAX_FRAMES, round(SPAN_S * frame_rate_hz)))
        self._until_check = self._steps_s.maxlen or 0
        self.faults: list[str] = []

    def add(self, step_s: float) -> None:
        """`step_s` is the time between the stamps of two frames in a row."""
        self._steps_s.append(step_s)
        self._until_check -= 1
        if self._until_check > 0:
            return
        self._until_check = len(self._steps_s) // 5
        # A stall changes only the mean, and frames that come in bursts only the median.
        mean_s, median_s = statistics.fmean(self._steps_s), statistics.median(self._steps_s)
        errors = [each_s * self._stated_hz - 1 for each_s in (mean_s, median_s)]
        self.faults = []
        if mean_s > 0 and (min(errors) > TOLERANCE or max(errors) < -TOLERANCE):
            self.faults = [
                f"frames are stamped at {1 / mean_s:.3g} Hz, and frame_rate_hz is "
                f"{self._stated_hz:g}"
            ]
