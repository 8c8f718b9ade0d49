"""Where the radar sees movement in each frame, and its Doppler. It needs no weights."""

import itertools
import math
from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.stream import HeatmapStream
from twmhar_ros.radar.recording import Recording, timed

if TYPE_CHECKING:
    from twmhar_ros.radar.bags.reader import BagRecording

CHANGE_OVER_S = 0.05
USUAL_FROM_S = 20.0
USUAL_SAMPLES = 60
MIN_CONTRAST = 20.0
BODY_REACH_M = (0.55, 0.9)
BODY_POWER_SHARE = 0.1


class Change(NamedTuple):
    """Top views of the change since a moment before. Unlike the heatmaps, they do not lag."""

    time_s: float
    power: np.ndarray
    turn: np.ndarray  # this change times the conjugate of the last, so its angle is the Doppler


class Sightings(NamedTuple):
    times_s: np.ndarray
    places_m: np.ndarray  # the centre of the strongest movement, as x + iy
    turns: np.ndarray  # its Doppler, as a phasor that is shorter where limbs disagree


def change_lag_s(frame_rate_hz: float) -> float:
    return max(1, round(CHANGE_OVER_S * frame_rate_hz)) / frame_rate_hz


def changes(recording: "Recording | BagRecording") -> Iterator[Change]:
    stream, rate_hz = HeatmapStream(recording.radar), recording.radar.frame_rate_hz
    step = round(change_lag_s(rate_hz) * rate_hz)
    recent: deque[tuple[int, np.ndarray]] = deque(maxlen=3)
    for time_s, frame in timed(recording):
        heatmaps = stream.push(frame.samples, frame.sequence, frame.time_s)
        count = heatmaps.frame_count
        if count and not count % step and not heatmaps.sensor_moving:
            recent.append((count, stream.imager.volume))
            counts, volumes = zip(*recent, strict=True)
            if counts == (count - 2 * step, count - step, count):
                last, this = np.diff(volumes, axis=0)
                power, turn = np.square(np.abs(this)), this * last.conj()
                yield Change(time_s, power.sum(axis=0), turn.sum(axis=0))


def sightings(maps: Iterator[Change], grid: Grid) -> Sightings:
    places_m = grid.centres_m(0)[:, None] + 1j * grid.centres_m(1)
    reach = np.maximum(1, np.rint(BODY_REACH_M / grid.cell_m[:2])).astype(int)
    rows = []
    while stretch := list(itertools.islice(maps, round(USUAL_FROM_S / CHANGE_OVER_S))):
        # What always moves in one place, such as a fan, sets that place's own threshold.
        thinned = stretch[:: math.ceil(len(stretch) / USUAL_SAMPLES)]
        usual = np.percentile([each.power for each in thinned], 30, axis=0)
        for time_s, power, turn in stretch:
            lively = np.where(power > MIN_CONTRAST * usual, power, 0)
            peak = np.unravel_index(lively.argmax(), power.shape)
            if lively[peak]:
                body = tuple(
                    slice(max(0, i - n), i + n + 1) for i, n in zip(peak, reach, strict=True)
                )
                weights = np.maximum(power[body] - BODY_POWER_SHARE * power[peak], 0)
                place_m = np.average(places_m[body], weights=weights)
                rows.append((time_s, place_m, turn[body].sum() / np.abs(turn[body]).sum()))
    times_s, found_m, turns = np.reshape(rows, (-1, 3)).T
    return Sightings(times_s.real, found_m, turns)
