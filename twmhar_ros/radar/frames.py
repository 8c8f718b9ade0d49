"""The forms in which raw samples are stored, and the one form in which they are processed."""

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.description import Radar


def check_frame_form(shape: tuple[int, ...], dtype: np.dtype, radar: Radar) -> None:
    """Refuses one frame's shape and type unless they are a form that `radar` produces."""
    expected = radar.frame_shape
    real = radar.sweep.sample_type == "real"
    if dtype.kind not in "cfiu":
        raise InputError(f"samples must be numbers, not {dtype}")
    if real and dtype.kind == "c":
        raise InputError("the samples are complex, but sweep.sample_type is real")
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
