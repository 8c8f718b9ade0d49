"""Times each stage on one core, beside its peer in the same run.

./run python benchmarks/speed.py
"""

from twmhar_ros.process import use_one_thread

use_one_thread()

# ruff: noqa: E402
import itertools
import subprocess
import tempfile
import time
from collections.abc import Callable

import torch
from peers import scikit_radar_volume

from twmhar_ros.imaging.backprojection import BackProjection
from twmhar_ros.imaging.fourier import FourierImaging
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.stream import HeatmapStream
from twmhar_ros.pipeline import Pipeline
from twmhar_ros.rhacnet.architecture import SIZES
from twmhar_ros.rhacnet.network import RHACNet, sliding_windows
from twmhar_ros.simulation.scenario import DEMO_SCENARIO, Scenario
from twmhar_ros.simulation.simulator import Simulator

FRAMES = 400


def mean_ms(work: Callable[[], object], repeats: int) -> float:
    work()
    start_s = time.perf_counter()
    for _ in range(repeats):
        work()
    return 1e3 * (time.perf_counter() - start_s) / repeats


def command_ms(*arguments: str) -> float:
    def run() -> None:
        subprocess.run(["twmhar", *arguments], check=True, capture_output=True)

    return mean_ms(run, 1)


def report(work: str, ours_ms: float, peer: str, peer_ms: float) -> None:
    print(f"| {work} | {ours_ms:.2f} ms | {peer}, {peer_ms:.0f} ms | {peer_ms / ours_ms:.0f} x |")


@torch.inference_mode()
def paper_window_ms(pipeline: Pipeline, grid: Grid) -> float:
    network, heatmaps = RHACNet(SIZES["paper"], grid, 6).eval(), pipeline.heatmaps
    views = [
        torch.from_numpy(v).repeat(32, 1, 1, 1) for v in (heatmaps.horizontal, heatmaps.vertical)
    ]
    window = sliding_windows(torch.zeros(32), 32)[-1:]
    return mean_ms(lambda: network(*views, torch.ones(32, 2), window), 1)


def main() -> None:
    simulator = Simulator(Scenario.load(DEMO_SCENARIO))
    radar, simulated, frames = simulator.radar, simulator.endless(), []
    grid = Grid.for_radar(radar)
    print("| Work | Ours | Peer | Ratio |\n|---|---|---|---|")
    simulation_ms = mean_ms(lambda: frames.append(next(simulated).samples), FRAMES)
    report("Simulating a frame of three people", simulation_ms, "real time", 50)
    peer = "scikit-radar's volume", mean_ms(lambda: scikit_radar_volume(radar, grid, frames[0]), 5)
    for name, method in (
        ("Back-projection", BackProjection),
        ("The Fourier option", FourierImaging),
    ):
        form = method(radar, grid)
        report(f"{name}, one volume", mean_ms(lambda form=form: form(frames[0]), FRAMES), *peer)
    stream, pipeline, endless = HeatmapStream(radar), Pipeline(radar), itertools.cycle(frames)
    report("All of imaging", mean_ms(lambda: stream.push(next(endless)), FRAMES), *peer)
    pipeline_ms = mean_ms(lambda: pipeline.push(next(endless)), FRAMES)
    network_ms = mean_ms(lambda: pipeline.perception.detector(pipeline.heatmaps), FRAMES)
    report("Streaming `edge`", network_ms, "`paper` on a window", paper_window_ms(pipeline, grid))
    report("`Pipeline.push`", pipeline_ms, *peer)
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            ["twmhar", "simulate", "--output", f"{folder}/demo"], check=True, capture_output=True
        )
        whole_ms = command_ms("analyze", f"{folder}/demo", "--output", folder)
    report("`twmhar analyze`, 1,200 frames with start-up", whole_ms / 1200, *peer)


if __name__ == "__main__":
    main()
