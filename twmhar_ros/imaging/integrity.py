"""Whether a frame came whole and fresh from the radar. `inspect` and the live system share it."""

from collections import deque

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import HOLE_SAMPLES, as_complex, zero_runs

# Far past any converter's range, and the squares of larger values overflow.
MAX_ENERGY = 1e34
# Noise makes every real frame new, so one that comes again within this many was replayed.
REMEMBERED_FRAMES = 64
FINGERPRINT_SAMPLES = 64

ABSURD = "the frame holds NaN, infinity or absurd values"
ALL_ZEROS = "the frame is all zeros"
HOLED = "the frame has a hole filled with zeros, as a lost packet leaves"
STUCK = "the frame repeats an earlier one exactly, so the source is stuck"
SATURATED = "the receiver is saturated"


class FrameIntegrity:
    def __init__(self, radar: Radar) -> None:
        self._radar = radar
        self._seen: deque[int] = deque(maxlen=REMEMBERED_FRAMES)
        self._last_gaps: np.ndarray | None = None

    def forget(self) -> None:
        """For a recording that starts again, whose frames rightly come a second time."""
        self._seen.clear()

    def usable(self, raw: np.ndarray) -> np.ndarray:
        """The frame as complex64, which may share memory with `raw`, or InputError with why not."""
        with np.errstate(over="ignore"):
            frame = as_complex(raw, self._radar)
        samples = frame.reshape(-1)
        energy = float(np.vdot(samples, samples).real)
        if not energy < MAX_ENERGY:
            raise InputError(ABSURD)
        if not energy and not samples.any():
            raise InputError(ALL_ZEROS)
        if self._has_hole(frame):
            raise InputError(HOLED)
        # An odd stride visits every part of a sweep.
        fingerprint = hash((energy, samples[:: samples.size // FINGERPRINT_SAMPLES | 1].tobytes()))
        repeats = fingerprint in self._seen
        self._seen.append(fingerprint)
        if repeats:
            raise InputError(STUCK)
        return frame

    def _has_hole(self, frame: np.ndarray) -> bool:
        """Zeros that stay put are no hole if they are a dead channel, or blanked in every one."""
        last, self._last_gaps = self._last_gaps, None
        if frame.reshape(-1)[::HOLE_SAMPLES].all():
            return False
        gaps = self._last_gaps = zero_runs(frame)
        if not gaps.any():
            return False
        if last is None:
            return True
        lasting = gaps & last
        dead = lasting.all(axis=-1, keepdims=True)
        blanked = lasting.all(axis=(0, 1))
        # A sample beside a blanked stretch may be zero by chance.
        return bool(np.count_nonzero(gaps & ~dead & ~blanked) >= HOLE_SAMPLES)
