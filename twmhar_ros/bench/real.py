"""Scores the whole pipeline, under its defaults, on real recordings whose truth is known."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.occupants.results import Result, Status
from twmhar_ros.pipeline import Pipeline
from twmhar_ros.radar.recording import open_recording, timed
from twmhar_ros.rhacnet.weights import Weights
from twmhar_ros.settings import Settings

TRUTH_FILE = Path(__file__).parents[1] / "data" / "real_truth.yaml"
# These radars give little or no bearing, so people are matched by range alone.
MATCH_M = 0.6


class Truth(Settings):
    name: str
    people: int = 1
    radar_m: tuple[float, float] = (0, 0)
    path: tuple[tuple[float, float, float], ...] = ()  # of one person; empty if it is not known
    rates_bpm: tuple[tuple[float, float], ...] = ()  # each with its time
    from_s: float = 20
    until_s: float = 86_400

    def range_m(self, time_s: float) -> float:
        times_s, *axes_m = np.transpose(self.path)
        return math.dist([np.interp(time_s, times_s, each) for each in axes_m], self.radar_m)


class Truths(Settings):
    recordings: tuple[Truth, ...]


@dataclass
class Score:
    """Each list has a value for each scored frame."""

    found: list[bool] = field(default_factory=list)
    false: list[int] = field(default_factory=list)
    rate_errors_bpm: list[float] = field(default_factory=list)  # infinite where none was given
    moving_frames: int = 0
    wrongly_clear_frames: int = 0

    def add(self, truth: Truth, time_s: float, result: Result) -> None:
        self.moving_frames += result.status == Status.SENSOR_MOVING
        if not truth.from_s <= time_s <= truth.until_s:
            return
        listed = result.occupants
        self.wrongly_clear_frames += truth.people > 0 and result.status == Status.OK and not listed
        near = [
            each
            for each in listed
            if not truth.path or abs(each.range_m - truth.range_m(time_s)) <= MATCH_M
        ]
        if truth.people:
            self.found.append(bool(near))
        # Anyone whose place is not known may be anywhere.
        self.false.append(max(0, len(listed) - truth.people + bool(truth.people and not near)))
        if truth.rates_bpm and near:
            true_bpm = float(np.interp(time_s, *np.transpose(truth.rates_bpm)))
            self.rate_errors_bpm.append(abs((near[0].breathing_rate_bpm or math.inf) - true_bpm))


def results_of(path: Path, weights: Weights) -> Iterator[tuple[float, Result]]:
    recording = open_recording(path)
    pipeline = Pipeline(recording.radar, recording.background, weights=weights)
    return ((time_s, pipeline.process(frame)) for time_s, frame in timed(recording))


def scored(truth: Truth, results: Iterable[tuple[float, Result]]) -> Score:
    score = Score()
    for time_s, result in results:
        score.add(truth, time_s, result)
    return score


def rows(folder: Path) -> Iterator[Sequence[str]]:
    """A row of several recordings pools their frames."""
    truths = Truths.load(TRUTH_FILE).recordings
    present = [(each, paths) for each in truths if (paths := sorted(folder.glob(each.name)))]
    if not present:
        raise InputError(f"{folder}: holds none of the real recordings, such as {truths[0].name}")
    # None of these radars has weights, which would be said once for each recording.
    logging.getLogger(Pipeline.__module__).setLevel(logging.ERROR)
    weights = Weights.load()
    yield (
        "Recording", "Takes", "Found", "False per frame", "Rate error, breaths/min",
        "Frames `sensor_moving`", "Frames wrongly clear",
    )  # fmt: skip
    for truth, paths in present:
        score = scored(truth, (each for path in paths for each in results_of(path, weights)))
        yield (
            f"`{truth.name}`",
            str(len(paths)),
            f"{np.mean(score.found):.1%}" if score.found else "",
            f"{np.mean(score.false):.3f}" if score.false else "",
            f"{np.median(score.rate_errors_bpm):.1f}" if score.rate_errors_bpm else "",
            str(score.moving_frames),
            str(score.wrongly_clear_frames),
        )
