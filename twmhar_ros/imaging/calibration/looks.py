"""Finds a walker's echo in recordings by range alone, which needs no focus."""

import contextlib
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.calibration.gates import Gate, Profiles
from twmhar_ros.imaging.integrity import FrameIntegrity
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import Frame

LOOK_PERIOD_S = 0.05
MAX_LOOKS = 1200
MAX_VALUES = 1 << 22
# Room for a body, for the array's width, and for delays of a few bins either way.
GATE_BINS = 16
# A range's usual change is that of the quieter frames, so a fan sets its own range's threshold.
QUIET_PERCENTILE = 20
MIN_CONTRAST = 8.0
# Nearer than this many apertures, a body is too wide to pass for one reflector.
MIN_RANGE_APERTURES = 1.3


@dataclass(frozen=True)
class Looks:
    gate: Gate
    echoes: np.ndarray  # [looks, tx, rx, bins], each of norm 1
    ranges_m: np.ndarray  # as they seem, with the wall's and the cables' delay
    times_s: np.ndarray  # from the start of the first recording
    still: np.ndarray  # the mean range profiles, [tx, rx, samples]


def most_looks(radar: Radar) -> int:
    tx, rx, _ = radar.frame_shape
    return min(MAX_LOOKS, MAX_VALUES // (tx * rx * GATE_BINS))


def nearest_range_m(radar: Radar) -> float:
    return MIN_RANGE_APERTURES * radar.antennas.aperture_m.max()


def find_looks(recordings: Sequence[Iterable[Frame]], radar: Radar) -> Looks:
    gate, still, start = Gate(radar.sweep, min(GATE_BINS, radar.sweep.samples)), [], 0
    found: list[tuple[np.ndarray, int, int]] = []
    for recording in recordings:
        powers = [
            np.square(np.abs(change)).sum(axis=(0, 1)) for change, _ in _changes(recording, radar)
        ]
        if not powers:
            raise InputError("fewer than two frames are usable; `twmhar inspect` says why")
        peaks, total = _walkers_bins(np.array(powers), radar), np.zeros(radar.frame_shape, complex)
        for index, (change, profiles) in enumerate(_changes(recording, radar)):
            total += profiles
            if peaks[index] and len(found) < most_looks(radar):
                echo = gate.cut(change, peaks[index] - gate.bins // 2)
                found.append((echo / np.linalg.norm(echo), peaks[index], start + index))
        still.append(total / len(powers))
        start += len(powers)
        if len(found) == most_looks(radar):
            break
    if not found:
        raise InputError(f"nobody moves beyond {nearest_range_m(radar):.1f} m, inside the area")
    echoes, bins, numbers = map(np.array, zip(*found, strict=True))
    ranges_m = bins * radar.sweep.range_resolution_m
    return Looks(gate, echoes, ranges_m, numbers * look_period_s(radar), still[0])


def look_period_s(radar: Radar) -> float:
    return max(1, round(LOOK_PERIOD_S * radar.frame_rate_hz)) / radar.frame_rate_hz


def _changes(recording: Iterable[Frame], radar: Radar) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """The profiles' change over each period, and the profiles."""

    def usable() -> Iterator[np.ndarray]:
        integrity, profiles = FrameIntegrity(radar), Profiles(radar)
        step = round(look_period_s(radar) * radar.frame_rate_hz)
        for frame in itertools.islice(recording, 0, 4 * MAX_LOOKS * step, step):
            with contextlib.suppress(InputError):
                yield profiles(integrity.usable(frame.samples))

    return ((now - before, now) for before, now in itertools.pairwise(usable()))


def _walkers_bins(powers: np.ndarray, radar: Radar) -> np.ndarray:
    """For each row, or 0 where nobody moves, or the strongest mover is too near."""
    ranges_m = np.arange(powers.shape[1]) * radar.sweep.range_resolution_m
    usual = np.percentile(powers, QUIET_PERCENTILE, axis=0)
    lively = powers * (powers > MIN_CONTRAST * usual) * (ranges_m < radar.sweep.max_range_m)
    peaks = lively.argmax(axis=1)
    return peaks * (ranges_m[peaks] > max(nearest_range_m(radar), radar.area.x_m[0]))
