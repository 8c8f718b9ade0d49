"""Endless motion from a folder of labelled motion capture."""

import csv
import functools
import itertools
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d

from twmhar_ros import skeleton as sk
from twmhar_ros.errors import InputError
from twmhar_ros.simulation import body
from twmhar_ros.simulation.clips import MOTION_RATE_HZ, Clip
from twmhar_ros.simulation.scenario import Step

MIN_SEGMENT_S = 0.8
BLEND_SAMPLES = 16
MIN_PERFORMERS_TO_HOLD_OUT = 3


@dataclass(frozen=True, eq=False)
class Segment:
    performer: str
    split: str
    activity: str
    joints_m: np.ndarray
    rate_hz: float


@functools.cache
def load_segments(folder: Path) -> tuple[Segment, ...]:
    clips = {row["clip"]: row for row in _rows(folder / "clips.csv", "clip", "performer", "split")}
    segments = []
    for row in _rows(folder / "segments.csv", "clip", "start_s", "end_s", "activity"):
        path = folder / "clips" / f"{row['clip']}.npz"
        try:
            clip, start_s, end_s = clips[row["clip"]], float(row["start_s"]), float(row["end_s"])
            with np.load(path) as arrays:
                order = [list(arrays["joint_names"]).index(name) for name in sk.JOINTS]
                rate_hz = float(arrays["rate"])
                joints_m = arrays["joints"][round(start_s * rate_hz) : round(end_s * rate_hz) + 1]
            joints_m = np.asarray_chkfinite(joints_m[:, order], float)
        except (OSError, ValueError, KeyError, IndexError, zipfile.BadZipFile) as error:
            raise InputError(f"{folder / 'segments.csv'}: cannot use {row}: {error!r}") from error
        if row["activity"] in sk.ACTIVITIES and len(joints_m) >= MIN_SEGMENT_S * rate_hz:
            segments.append(
                Segment(clip["performer"], clip["split"], row["activity"], joints_m, rate_hz)
            )
    if any(segment.split == "validation" for segment in segments):
        return tuple(segments)
    held_out = _validation_performers([s for s in segments if s.split == "train"])
    return tuple(replace(s, split="validation") if s.performer in held_out else s for s in segments)


def _seconds_by_performer(segments: Iterable[Segment]) -> dict[str, float]:
    seconds: dict[str, float] = defaultdict(float)
    for segment in segments:
        seconds[segment.performer] += len(segment.joints_m) / segment.rate_hz
    return seconds


def _validation_performers(training: list[Segment]) -> set[str]:
    """For each activity that can spare one, the performer with the median amount of it."""
    held_out: set[str] = set()
    for activity in sk.ACTIVITIES:
        seconds = _seconds_by_performer(s for s in training if s.activity == activity)
        if len(seconds) >= MIN_PERFORMERS_TO_HOLD_OUT and not held_out & seconds.keys():
            held_out.add(sorted(seconds, key=seconds.__getitem__)[(len(seconds) - 1) // 2])
    return held_out


def _rows(path: Path, *columns: str) -> list[dict[str, str]]:
    try:
        reader = csv.DictReader(path.read_text("utf-8-sig").splitlines(), restval="")
        rows = [row for row in reader if any(row.values())]
    except (OSError, UnicodeError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from error
    if missing := set(columns) - set(reader.fieldnames or ()):
        raise InputError(f"{path}: the comma-separated header lacks {', '.join(sorted(missing))}")
    return rows


def captured_clips(
    rng: np.random.Generator, folder: Path, split: str, step: Step, lengths_m: np.ndarray
) -> Iterator[Clip]:
    """One performer at one activity, given another build, tempo and handedness."""
    segments = [s for s in load_segments(folder) if (s.split, s.activity) == (split, step.activity)]
    if not segments:
        raise InputError(f"{folder}: no {step.activity} among the {split} performers")
    # The square root keeps a performer with long takes from drowning out the rest.
    seconds = _seconds_by_performer(segments)
    chances = np.array(
        [len(s.joints_m) / s.rate_hz / seconds[s.performer] ** 0.5 for s in segments]
    )
    first = segments[rng.choice(len(segments), p=chances / chances.sum())]
    restyle = _Style(rng, lengths_m)
    activity = sk.ACTIVITIES.index(step.activity)
    if step.activity in ("walking", "crawling"):
        own = [segment for segment in segments if segment.performer == first.performer]
        return _travel(rng, first, own, restyle, activity)
    joints_m = restyle(first)
    start = int(rng.integers(len(joints_m)))
    if step.still:
        joints_m = joints_m[[start] * MOTION_RATE_HZ]
    # Playing back and forth leaves no seam.
    loop_m = np.roll(np.concatenate([joints_m, joints_m[-2:0:-1]]), -start, axis=0)
    return itertools.repeat(_as_clip(np.concatenate([loop_m[-1:], loop_m]), activity, False))


class _Style:
    def __init__(self, rng: np.random.Generator, lengths_m: np.ndarray) -> None:
        self._lengths_m = lengths_m
        self._own_proportions = rng.uniform(0, 1)
        self._tempo = np.exp(rng.uniform(-0.2, 0.2))
        self._mirrored = rng.random() < 0.5
        self._smoothing_s = rng.uniform(0.001, 0.04)
        self._posture_error = rng.normal(0, rng.uniform(0, 0.08), (len(sk.JOINTS), 3))

    def __call__(self, segment: Segment) -> np.ndarray:
        time_s = np.arange(len(segment.joints_m)) / segment.rate_hz
        smooth_m = gaussian_filter1d(
            segment.joints_m, self._smoothing_s * segment.rate_hz, axis=0, mode="nearest"
        )
        captured_m = CubicSpline(time_s, smooth_m)(
            np.arange(0, time_s[-1], self._tempo / MOTION_RATE_HZ)
        )
        if self._mirrored:
            captured_m = sk.mirrored(captured_m)
        bones_m = captured_m - captured_m[:, sk.PARENTS]
        own_m = np.linalg.norm(bones_m, axis=-1)
        scale = self._lengths_m.sum() / own_m.mean(axis=0).sum()
        directions = bones_m / (own_m[..., None] + 1e-9) + self._posture_error
        directions /= np.linalg.norm(directions, axis=-1, keepdims=True) + 1e-9
        change_m = self._own_proportions * (scale * own_m.mean(axis=0) - self._lengths_m)
        joints_m = body.joints_from_directions(directions, self._lengths_m + change_m)
        lowest_m = captured_m[..., 2].min(axis=1) - joints_m[..., 2].min(axis=1)
        return joints_m + np.column_stack([scale * captured_m[:, sk.PELVIS, :2], lowest_m])[:, None]


def _travel(
    rng: np.random.Generator, first: Segment, own: list[Segment], restyle: _Style, activity: int
) -> Iterator[Clip]:
    """Chains a performer's takes, each turned and blended to start where the last one ended."""
    joints_m = restyle(first)
    joints_m = joints_m[rng.integers(max(1, len(joints_m) - MOTION_RATE_HZ)) :]
    while True:
        clip = _as_clip(joints_m, activity, True)
        yield clip
        last_m, joints_m = clip.joints_m[-1], restyle(own[rng.integers(len(own))])
        joints_m[..., :2] -= joints_m[0, sk.PELVIS, :2].copy()
        turn = np.angle(body.leftward(last_m) / body.leftward(joints_m[0]))
        joints_m = joints_m @ body.rotation(2, np.array([turn]))[0].T
        fade = 0.5 + 0.5 * np.cos(np.linspace(0, np.pi, BLEND_SAMPLES))
        joints_m[:BLEND_SAMPLES] += fade[:, None, None] * (last_m - joints_m[0])


def _as_clip(joints_m: np.ndarray, activity: int, travels: bool) -> Clip:
    pelvis_m = joints_m[:, sk.PELVIS] * [1, 1, 0]
    steps_m = np.diff(pelvis_m[:, :2], axis=0)
    return Clip((joints_m - pelvis_m[:, None])[1:], steps_m, activity, travels)
