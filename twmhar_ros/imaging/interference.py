"""Mends the few samples of a sweep that another transmitter has struck."""

from collections.abc import Iterable

import numpy as np
from scipy.ndimage import median_filter

from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import as_complex

# An echo's change is spread over the whole sweep, so it varies little among this many samples.
NEIGHBOURS = 17
# Noise in one channel is this far above its median once in a million samples, and less in many.
STRUCK_RATIO = (4.0, 26.0)


class InterferenceFilter:
    """A struck sample differs from both earlier frames, and keeps its last good value."""

    def __init__(self, background: np.ndarray | None = None) -> None:
        self._earlier = [] if background is None else [background, background]
        self._clean, self._had_background = background, background is not None
        self.has_struck, self.count = False, 0

    def mend(self, frame: np.ndarray) -> np.ndarray:
        self.count += 1
        earlier, self._earlier = self._earlier, [frame, *self._earlier[:1]]
        if self._clean is not None and (struck := _stands_out(frame, earlier[0])).any():
            struck &= _stands_out(frame, earlier[-1]) & (len(earlier) > 1)
            self.has_struck = True
            # What was kept of the first two frames may itself have been struck.
            if self.count == 3 and not self._had_background:
                self._clean = _median([frame, *earlier])
            frame = np.where(struck, self._clean, frame)
        self._clean = frame
        return frame


def mended(frames: Iterable[np.ndarray], radar: Radar) -> Iterable[np.ndarray]:
    """The frames of a background. The first two cannot be mended, so are left out if struck."""
    interference, first = InterferenceFilter(), []
    for index, raw in enumerate(frames):
        frame = interference.mend(as_complex(raw, radar).copy())
        if index < 2:
            first.append(frame)
        else:
            first = [] if interference.has_struck else first
            yield frame
    yield from first


def _median(frames: list[np.ndarray]) -> np.ndarray:
    return np.median(np.array(frames).view(np.float32), axis=0).view(np.complex64)


def _stands_out(frame: np.ndarray, other: np.ndarray) -> np.ndarray:
    change = (frame - other).reshape(-1, frame.shape[-1]).view(np.float32)
    parts = np.einsum("cs,cs->s", change, change)
    power = parts[::2] + parts[1::2]
    ratio = STRUCK_RATIO[0] + STRUCK_RATIO[1] / np.sqrt(len(change))
    if power.max() <= ratio * power.min():
        return np.zeros(len(power), bool)
    usual = np.maximum(median_filter(power, NEIGHBOURS, mode="wrap"), np.median(power))
    return power > ratio * usual
