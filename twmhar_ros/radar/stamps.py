"""What frames' own stamps say about the frame rate, and about frames that were lost."""

from pathlib import Path

import numpy as np

from twmhar_ros.errors import InputError


def checked_times(times_s: np.ndarray, count: int, origin: Path) -> np.ndarray:
    if times_s.shape != (count,) or times_s.dtype.kind not in "fiu":
        raise InputError(f"{origin}: expected a time in seconds for each of {count} frames")
    times_s = np.array(times_s, float)
    wrong = ~np.isfinite(times_s) | (np.diff(times_s, prepend=times_s[0]) < 0)
    if wrong.any():
        raise InputError(f"{origin}: the time goes back, or is missing, at frame {wrong.argmax()}")
    return times_s


def rate_of(times_s: np.ndarray) -> float:
    """Frames a second, whatever the stamps' rounding and however many frames were lost."""
    steps_s = np.diff(times_s)
    if not len(steps_s) or not np.median(steps_s) > 0:
        raise InputError("its stamps give no frame rate; state one with --frame-rate-hz")
    usual_s = steps_s[steps_s < 1.5 * np.median(steps_s)]
    return float(f"{1 / usual_s.mean():.4g}")


def sequence_of(times_s: np.ndarray, frame_rate_hz: float) -> np.ndarray:
    """Numbers the frames with a gap for each lost one. A late frame is made up; a loss never is."""
    index = np.arange(len(times_s))
    lateness = (times_s - times_s[0]) * frame_rate_hz - index
    lasting = np.minimum.accumulate(lateness[::-1])[::-1]
    return index + np.diff(lasting, prepend=lasting[0]).round().cumsum().astype(int)
