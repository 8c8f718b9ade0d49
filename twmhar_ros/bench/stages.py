"""Each stage on one core, beside its peer."""

import functools

import torch

from twmhar_ros.bench import Rows
from twmhar_ros.bench.peers import scikit_radar_volume, xwr_spectrum
from twmhar_ros.bench.timing import mean_ms, to_and_fro
from twmhar_ros.imaging.backprojection import BackProjection
from twmhar_ros.imaging.fourier import FourierImaging
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.imaging.stream import HeatmapStream
from twmhar_ros.pipeline import Pipeline
from twmhar_ros.rhacnet.architecture import SIZES
from twmhar_ros.rhacnet.model.network import RHACNet, sliding_windows
from twmhar_ros.rhacnet.model.step import TorchEngine
from twmhar_ros.rhacnet.streaming import StreamingDetector
from twmhar_ros.rhacnet.weights import Weights
from twmhar_ros.simulation.scenario import DEMO_SCENARIO, Scenario
from twmhar_ros.simulation.simulator import Simulator
from twmhar_ros.skeleton import ACTIVITIES

REPEATS = 80


def rows() -> Rows:
    yield "Work", "Ours, ms", "Peer", "Peer, ms", "Ratio"
    scenario, weights = Scenario.load(DEMO_SCENARIO), Weights.load()
    radar, grid, frames = scenario.load_radar(), weights.card.grid, to_and_fro(scenario, 400)
    frame, simulated = next(frames), Simulator(scenario).endless()
    stream, pipeline = HeatmapStream(radar), Pipeline(radar, weights=weights)
    volume = "scikit-radar's volume", mean_ms(lambda: scikit_radar_volume(radar, grid, frame), 1)
    spectrum = "xwr's spectrum", mean_ms(functools.partial(xwr_spectrum(radar), frame), 20)
    for work, call, peer in (
        ("Simulating three people", lambda: next(simulated), ("real time", 50.0)),
        ("Back-projection", functools.partial(BackProjection(radar, grid), frame), volume),
        ("The Fourier option", functools.partial(FourierImaging(radar, grid), frame), spectrum),
        ("All of imaging", lambda: stream.push(next(frames)), volume),
        ("`Pipeline.push`, three people", lambda: pipeline.push(next(frames)), volume),
    ):
        yield _row(work, mean_ms(call, REPEATS), *peer)
    heatmaps = pipeline.heatmaps
    window = "`paper` on a window", _paper_window_ms(heatmaps)
    for engine, detector in (
        ("ONNX Runtime", pipeline.perception.detector),
        ("torch", StreamingDetector(weights, TorchEngine(weights, "cpu"))),
    ):
        ours_ms = mean_ms(functools.partial(detector, heatmaps), REPEATS)
        yield _row(f"Streaming `edge`, {engine}", ours_ms, *window)


def _row(work: str, ours_ms: float, peer: str, peer_ms: float) -> tuple[str, ...]:
    return work, f"{ours_ms:.2f}", peer, f"{peer_ms:.1f}", f"{peer_ms / ours_ms:.1f}"


@torch.inference_mode()
def _paper_window_ms(heatmaps: Heatmaps) -> float:
    paper = SIZES["paper"]
    network = RHACNet(paper, heatmaps.grid, len(ACTIVITIES)).eval()
    views = [
        torch.from_numpy(view).repeat(paper.taps, 1, 1, 1)
        for view in (heatmaps.horizontal, heatmaps.vertical)
    ]
    window = sliding_windows(torch.zeros(paper.taps), paper.taps)[-1:]
    return mean_ms(lambda: network(*views, torch.ones(paper.taps, 2), window), 1)
