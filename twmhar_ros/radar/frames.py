"""The forms in which raw samples are stored, and the one form in which they are processed."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.description import Radar

# Noise never leaves this many samples in a row at exactly zero.
HOLE_SAMPLES = 8
CLIPPED_SHARE = 0.002
MIN_CLIPPED = 4


@dataclass(frozen=True)
class BackgroundChange:
    frames: list[np.ndarray] | None  # None drops the background


@dataclass(frozen=True)
class Frame:
    sequence: int  # counts the radar's frames, so a gap means that frames were lost
    samples: np.ndarray
    _: KW_ONLY
    time_s: float | None = None  # a stored frame's own stamp
    # These take effect before this frame.
    background: BackgroundChange | None = None
    moved: bool = False  # odometry says that the sensor has moved
    radar: Radar | None = None  # the description from here on, when the wall or the area changes
    masked_zones_m: tuple[float, ...] | None = None  # the zones from here on


def seconds(stamp: Any) -> float:
    """A message's stamp, whether it came from ROS or from a bag."""
    return stamp.sec + stamp.nanosec * 1e-9


def check_frame_form(shape: tuple[int, ...], dtype: np.dtype, radar: Radar) -> None:
    """Refuses one frame's shape and type unless they are a form that `radar` produces."""
    expected = radar.frame_shape
    real = radar.sweep.sample_type == "real"
    if dtype.kind not in "cfiu":
        raise InputError(f"samples must be numbers, not {dtype}")
    needs_pairs = not real and dtype.kind != "c"
    if shape == ((*expected, 2) if needs_pairs else expected):
        return
    if needs_pairs and shape == expected:
        raise InputError(
            "the samples are real: set sweep.sample_type to real, or add a last axis of I and Q"
        )
    raise InputError(
        f"a frame has shape {list(shape)}, but the radar has {expected[0]} antennas.tx x "
        f"{expected[1]} antennas.rx x {expected[2]} sweep.samples"
        + (" x 2 for I and Q" if needs_pairs else "")
    )


def as_complex(frame: np.ndarray, radar: Radar) -> np.ndarray:
    """One frame in any stored form as complex64 `[tx, rx, samples]`."""
    check_frame_form(frame.shape, frame.dtype, radar)
    if frame.ndim == 4:
        return np.ascontiguousarray(frame, np.float32).view(np.complex64)[..., 0]
    return np.ascontiguousarray(frame, np.complex64)


def zero_runs(samples: np.ndarray) -> np.ndarray:
    """Marks the samples that lie in a run of `HOLE_SAMPLES` zeros or more, in storage order."""
    zeros = np.flatnonzero(samples.reshape(-1) == 0)
    span = HOLE_SAMPLES - 1
    starts = zeros[:-span][zeros[span:] - zeros[:-span] == span]
    marks = np.zeros(samples.size, bool)
    marks[starts[:, None] + np.arange(HOLE_SAMPLES)] = True
    return marks.reshape(samples.shape)


def is_saturated(frame: np.ndarray) -> bool:
    """Clipping leaves many samples at exactly the extreme, whatever the converter's width."""
    values = frame.view(np.float32)
    extremes = [value for value in (values.max(), values.min()) if value]
    clipped = sum(np.count_nonzero(values == value) - 1 for value in extremes)
    return bool(clipped >= max(MIN_CLIPPED, CLIPPED_SHARE * values.size))


def mean_frame(frames: Iterable[np.ndarray], radar: Radar) -> np.ndarray:
    """Frames of the empty room, averaged into a background."""
    total, count = np.zeros(radar.frame_shape, np.complex128), 0
    for frame in frames:
        total += as_complex(frame, radar)
        count += 1
    if not np.isfinite(total).all() or not total.any():
        raise InputError("the background is empty, all zeros, or holds NaN or infinity")
    return (total / count).astype(np.complex64)
