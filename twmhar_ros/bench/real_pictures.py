"""Draws the docs' pictures of a real walker: the product's track, and the tail beside ours.

./run python -m twmhar_ros.bench.real_pictures RECORDINGS OUTPUT_FOLDER
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.ndimage import uniform_filter1d

from twmhar_ros.bench.real import MATCH_M, TRUTH_FILE, Truth, Truths, results_of
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.recording import open_recording
from twmhar_ros.rhacnet.weights import Weights
from twmhar_ros.simulation.scenario import Scenario
from twmhar_ros.simulation.simulator import Simulator

OVERSAMPLING = 4
BEHIND_M = np.arange(-0.6, 2.5, 0.05)
# The tail is compared while the walker is at these ranges, and from this far behind them.
# The real scans end at 5.5 m.
WALKER_M, TAIL_M = (2.0, 3.0), 1.0
ROOMS = 16


def change_of(frames: np.ndarray, radar: Radar) -> tuple[np.ndarray, np.ndarray]:
    """The power `[frames - 1, ranges]` that changes from frame to frame, and those ranges."""
    steps = np.diff(frames[:, 0, 0], axis=0) * np.hanning(radar.sweep.samples)
    power = np.abs(np.fft.fft(steps, OVERSAMPLING * radar.sweep.samples)) ** 2
    ranges_m = np.arange(power.shape[1]) * radar.sweep.range_resolution_m / OVERSAMPLING
    return uniform_filter1d(power, round(radar.frame_rate_hz / 4), axis=0), ranges_m


def tail_of(frames: np.ndarray, radar: Radar, walker_m: np.ndarray) -> np.ndarray:
    """The mean change at `BEHIND_M` from the walker's peak, as a share of that peak."""
    power, ranges_m = change_of(frames, radar)
    tails = []
    for row, range_m in zip(power, walker_m[1:], strict=True):
        if WALKER_M[0] < range_m < WALKER_M[1]:
            peak = np.argmax(row * (abs(ranges_m - range_m) < MATCH_M))
            tails.append(np.interp(ranges_m[peak] + BEHIND_M, ranges_m, row))
    mean = np.mean(tails, axis=0)
    return mean / mean.max()


def simulated_tail(radar: Radar, seed: int, furnished: bool) -> np.ndarray:
    walker = {"script": [{"activity": "walking"}], "position_m": (2.5, 0)}
    area = radar.area.model_dump() | {"x_m": (1.2, 8), "y_m": (-2, 2)}
    values = {"seed": seed, "duration_s": 3, "people": [walker], "room": {"furnished": furnished}}
    values |= {"radar": radar.model_dump() | {"area": area}}
    values |= {"hardware": {"snr_db": 90, "jitter_rad": 0}}
    frames = list(Simulator(Scenario.model_validate(values)))
    walker_m = np.array([np.hypot(*frame.keypoints_m[0, 0, :2]) for frame in frames])
    return tail_of(np.array([frame.samples for frame in frames]), radar, walker_m)


def tail_figure(folder: Path, truths: list[Truth]) -> Figure:
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    real, *simulated = figure.subplots(1, 3, sharex=True, sharey=True)
    for truth in truths:
        frames, radar = _frames(folder / truth.name)
        walker_m = np.array([truth.range_m(n / radar.frame_rate_hz) for n in range(len(frames))])
        tail = tail_of(frames, radar, walker_m)
        real.plot(BEHIND_M, _db(tail), label=truth.name)
        print(f"{truth.name}: {_level_db(tail):.0f} dB")
    real.set(title="Real room", ylabel="change over the walker's peak (dB)", ylim=(-40, 2))
    for axes, kind in zip(simulated, ("furnished", "bare"), strict=True):
        tails = np.array([simulated_tail(radar, n, kind == "furnished") for n in range(ROOMS)])
        low, middle, high = np.percentile(_db(tails), [10, 50, 90], axis=0)
        axes.plot(BEHIND_M, middle, label=f"median of {ROOMS} rooms")
        axes.fill_between(BEHIND_M, low, high, alpha=0.25, label="10th to 90th percentile")
        axes.set(title=f"Simulated, {kind}")
        levels_db = np.percentile([_level_db(each) for each in tails], [50, 0, 100])
        print("{}: {:.0f} dB, from {:.0f} to {:.0f}".format(kind, *levels_db))
    for axes in figure.axes:
        axes.set(xlabel="range behind the walker (m)")
        axes.grid(alpha=0.3)
        axes.legend(loc="lower center")
    return figure


def walk_figure(folder: Path, truths: list[Truth]) -> Figure:
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    for axes, truth in zip(figure.subplots(1, len(truths), sharey=True), truths, strict=True):
        _draw_walk(axes, folder / truth.name, truth)
    figure.axes[0].set(ylabel="range (m)")
    figure.axes[0].legend(loc="lower right", markerscale=4)
    figure.suptitle("One real walker, seen by two UWB radars. Grey is the change in the echoes")
    return figure


def _draw_walk(axes: Axes, path: Path, truth: Truth) -> None:
    frames, radar = _frames(path)
    power, ranges_m = change_of(frames, radar)
    results = list(results_of(path, Weights.load()))
    times_s = [time_s for time_s, _ in results]
    extent = (0, times_s[-1], 0, ranges_m[-1])
    low_db, high_db = np.percentile(_db(power), [40, 99.9])
    axes.imshow(
        _db(power).T, "Greys", aspect="auto", origin="lower", extent=extent, vmin=low_db,
        vmax=high_db,
    )  # fmt: skip
    surveyed_m = [truth.range_m(time_s) for time_s in times_s]
    axes.plot(times_s, surveyed_m, "--", color="#0072b2", label="surveyed path")
    listed = [(time_s, each.range_m) for time_s, result in results for each in result.occupants]
    axes.plot(*np.transpose(listed), ".", color="#d55e00", markersize=2, label="everyone reported")
    x_m, y_m = truth.radar_m
    axes.set(xlabel="time (s)", ylim=(1, 5.5), title=f"Radar at ({x_m:g}, {y_m:g}) m")


def _frames(path: Path) -> tuple[np.ndarray, Radar]:
    recording = open_recording(path)
    return np.array([frame.samples for frame in recording]), recording.radar


def _db(power: np.ndarray) -> np.ndarray:
    return 10 * np.log10(np.maximum(power, 1e-30))


def _level_db(tail: np.ndarray) -> float:
    return float(_db(tail[BEHIND_M >= TAIL_M].mean()))


def main(folder: Path, output: Path) -> None:
    truths = [each for each in Truths.load(TRUTH_FILE).recordings if "real-walk/" in each.name]
    walk_figure(folder, truths).savefig(output / "real-walk.png", dpi=100)
    tail_figure(folder, truths).savefig(output / "tail.png", dpi=100)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
