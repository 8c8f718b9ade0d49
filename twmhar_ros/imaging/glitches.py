"""Picks out the odd corrupt frame, which would otherwise ring in the filters like a person."""

import numpy as np

GLITCH_RATIO = 100.0
MEMORY_FRAMES = 20
MIN_FRAMES = 5
# A change that outlasts this many frames is real.
MAX_IN_A_ROW = 2


class GlitchFilter:
    def __init__(self) -> None:
        self._last: np.ndarray | None = None
        self._count = self._in_a_row = 0
        self._usual = 0.0

    def is_glitch(self, frame: np.ndarray) -> bool:
        if self._last is not None:
            difference = frame - self._last
            change = float(np.vdot(difference, difference).real)
            sudden = self._count >= MIN_FRAMES and change > GLITCH_RATIO * self._usual
            if sudden and self._in_a_row < MAX_IN_A_ROW:
                self._in_a_row += 1
                return True
            self._count, self._in_a_row = self._count + 1, 0
            self._usual += (change - self._usual) / min(self._count, MEMORY_FRAMES)
        self._last = frame
        return False
