"""Calibrates a radar from labelled walkers, who serve as reflectors at known places.

Minutes of recording are too few for the network to unlearn a blurred image, and ample to focus it.
"""

import itertools
import math
from collections.abc import Iterable, Iterator

import numpy as np
import scipy.fft
from scipy.ndimage import gaussian_filter1d

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.backprojection import antenna_paths_m
from twmhar_ros.imaging.calibration import channel_corrections
from twmhar_ros.learning.sessions import LabelledRecording
from twmhar_ros.mocap.walk_model import NEARER_THAN_JOINTS_M
from twmhar_ros.radar.description import MAX_PERMITTIVITY, SPEED_OF_LIGHT_M_S, Radar
from twmhar_ros.radar.frames import as_complex
from twmhar_ros.skeleton import SPINE

MIN_SPEED_M_S = 0.3
# Nearer than this, a body is too wide to pass for one reflector.
MIN_RANGE_M = 2.5
MIN_HEIGHT_M = 0.9
SEARCHED_M = 2.0
BODY_DEPTH_M = 0.15
OVERSAMPLING = 2
MIN_LOOKS = 100
MAX_VALUES = 1 << 23
MIN_COHERENCE = 0.2


def focused(recordings: Iterable[LabelledRecording], radar: Radar) -> tuple[Radar, float]:
    """The corrected radar, and how much farther people seemed than they were, in metres."""
    step_m = radar.sweep.range_resolution_m / OVERSAMPLING
    reach = min(round(SEARCHED_M / step_m), radar.sweep.samples // 2)
    bins = np.arange(-reach, reach + 1)
    channels = math.prod(radar.frame_shape[:2])
    every_look = (look for each in recordings for look in _looks(each, radar, bins))
    most = max(MIN_LOOKS, MAX_VALUES // (channels * len(bins)))
    looks = np.array(list(itertools.islice(every_look, most)))
    if len(looks) < MIN_LOOKS:
        raise InputError(
            f"people walk beyond {MIN_RANGE_M} m in {len(looks)} frames, and {MIN_LOOKS} are needed"
        )
    power = gaussian_filter1d(np.square(np.abs(looks)).sum(axis=(0, 1)), BODY_DEPTH_M / step_m)
    peak_m = step_m * bins[power.argmax()]
    echoes = looks[..., abs(step_m * bins - peak_m) <= BODY_DEPTH_M].swapaxes(0, 1)
    echoes = echoes.reshape(channels, -1)
    # Speckle and bounces differ from look to look. What all looks share is the hardware's.
    covariance = echoes @ echoes.conj().T
    gains = np.sqrt(covariance.diagonal().real) + 1e-30
    shares, patterns = np.linalg.eigh(covariance / np.outer(gains, gains))
    if shares[-1] / channels < MIN_COHERENCE or power.argmax() in (0, 2 * reach):
        raise InputError("the echoes do not follow the labels; check the alignment and antennas")
    gains = (gains * np.exp(1j * np.angle(patterns[:, -1]))).reshape(radar.frame_shape[:2])
    gains *= radar.hardware_response()[..., 0]
    excess_m = float(peak_m) + NEARER_THAN_JOINTS_M
    return _with_excess(radar, gains, excess_m), excess_m


def _looks(labelled: LabelledRecording, radar: Radar, bins: np.ndarray) -> Iterator[np.ndarray]:
    """`[channels, bins]`: what changed since the last frame, about a walker's true range."""
    sweep, tx = radar.sweep, len(radar.antennas.tx)
    weights = np.hanning(sweep.samples + 2)[1:-1] / radar.hardware_response()
    radians_per_m = (2 * np.pi * sweep.frequencies_hz / SPEED_OF_LIGHT_M_S).astype(np.float32)
    frames = ((t, as_complex(f.samples, radar).copy(), labelled.label(t)) for t, f in labelled)
    for (before_s, before, earlier), (now_s, now, people) in itertools.pairwise(frames):
        if isinstance(earlier, str) or isinstance(people, str):
            continue
        for person in people.keys() & earlier.keys():
            was_m, is_m = (each[person].keypoints_m[SPINE] for each in (earlier, people))
            walks = math.dist(was_m[:2], is_m[:2]) > MIN_SPEED_M_S * (now_s - before_s)
            if not (walks and is_m[0] > MIN_RANGE_M and is_m[2] > MIN_HEIGHT_M):
                continue
            change = (now - before if sweep.phase_sign > 0 else (now - before).conj()) * weights
            undo = np.exp(-1j * antenna_paths_m(radar, (was_m + is_m) / 2) * radians_per_m)
            profiles = scipy.fft.fft(
                change * undo[:tx, None] * undo[tx:], OVERSAMPLING * sweep.samples
            )
            look = profiles[..., bins].reshape(-1, len(bins))
            if 0 < (size := np.linalg.norm(look)) < np.inf:
                yield (look / size).astype(np.complex64)


def _with_excess(radar: Radar, gains: np.ndarray, excess_m: float) -> Radar:
    """The wall takes it where it can, which leaves the near echoes that steady each frame."""
    wall, delay_s = radar.wall, radar.corrections.cable_delay_s
    index = math.sqrt(wall.permittivity) + excess_m / wall.thickness_m if wall else 0
    if wall and index >= 1 and index**2 <= MAX_PERMITTIVITY:
        wall = wall.model_copy(update={"permittivity": round(index**2, 2)})
    else:
        delay_s += 2 * excess_m / SPEED_OF_LIGHT_M_S
    changes = {"wall": wall, "corrections": channel_corrections(gains, delay_s)}
    return Radar.from_values(dict(radar) | changes, "the calibrated radar")
