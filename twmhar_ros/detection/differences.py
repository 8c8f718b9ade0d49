"""What a still difference from the empty room is: a body, the lack of one, or a shadow."""

from enum import Enum, auto

import numpy as np

from twmhar_ros.detection.detections import BODY_M
from twmhar_ros.detection.history import EchoHistory, power_of

# Against all that stands at its place, a body is no weaker than this.
BODY_SHARE = 10 ** (-15 / 10)
# Voxels with this share of the greatest difference there are part of it.
CORE_SHARE = 1 / 8
# A shadow is a dimming of an echo that was there already, so it is this coherent with that echo.
SHADE_COHERENCE = 0.9


class Difference(Enum):
    ADDED = auto()
    SLIGHT = auto()
    DIMMED = auto()
    PERHAPS_REMOVED = auto()  # a body beside furniture can cancel some of that echo too
    REMOVED = auto()


class Differences:
    def __init__(self, history: EchoHistory) -> None:
        self._history = history
        self._background: np.ndarray | None = None

    def at(self, place_m: np.ndarray, background_echoes: np.ndarray) -> Difference:
        history = self._history
        if not history.count:
            return Difference.ADDED
        if self._background is None:
            self._background = history.focus(background_echoes)
        about = history.around(history.cell_at(place_m), BODY_M / 2)
        now, before = history.sample()[:, *about], self._background[:, *about]
        power = power_of(now - before)
        core = power >= CORE_SHARE * power.max()
        now, before = now[core], before[core]
        changed, stands, stood = (float(power_of(e).sum()) for e in (now - before, now, before))
        overlap = complex(np.vdot(now - before, before))
        if stands < changed / 3:
            return Difference.REMOVED
        if (
            -overlap.real > 1.5 * changed
            and abs(overlap) ** 2 > SHADE_COHERENCE**2 * changed * stood
        ):
            return Difference.DIMMED
        if changed < BODY_SHARE * stands:
            return Difference.SLIGHT
        return Difference.PERHAPS_REMOVED if stands < stood else Difference.ADDED
