"""Keeps results fresh when inference is slower than the radar."""

import math
import statistics
from collections import deque

from twmhar_ros.imaging.heatmaps import Heatmaps

# The rest of the time is for the other nodes, and for catching up.
BUSY_SHARE = 0.75
# These hold two of the network's turns.
TIMED_FRAMES = 8
MAX_PERIOD_S = 0.45


class Pacer:
    """Takes every second, fourth or eighth frame. Those divide TAN's stride, so no tap is lost."""

    def __init__(self) -> None:
        self.every = 1
        self.too_slow = False
        self._costs_s = deque([0.0] * TIMED_FRAMES, maxlen=TIMED_FRAMES)
        self._frame_count = 0

    def skips(self, heatmaps: Heatmaps) -> bool:
        # Heatmaps that bring no new frame cost nothing, and say why the radar is blind.
        is_new = heatmaps.frame_count > self._frame_count and not heatmaps.sensor_moving
        self._frame_count = heatmaps.frame_count
        return is_new and heatmaps.frame_count % self.every > 0

    def record(self, cost_s: float, frame_rate_hz: float) -> None:
        self._costs_s.append(cost_s)
        # The dearest frame may be a hiccup, which the queue rides out.
        *usual_s, _ = sorted(self._costs_s)
        frames = statistics.fmean([*usual_s, usual_s[-1]]) * frame_rate_hz / BUSY_SHARE
        self.every = 2 ** math.ceil(math.log2(max(1, frames)))
        self.too_slow = self.every > max(1, MAX_PERIOD_S * frame_rate_hz)
