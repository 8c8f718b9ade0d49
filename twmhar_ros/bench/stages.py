"""Each stage on one core, beside its peer."""

import functools
import itertools

from twmhar_ros.bench import Rows
from twmhar_ros.bench.peers import scikit_radar_volume, xwr_spectrum
from twmhar_ros.bench.timing import mean_ms, side_by_side_ms, to_and_fro
from twmhar_ros.imaging.backprojection import BackProjection
from twmhar_ros.imaging.fourier import FourierImaging
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.stream import HeatmapStream
from twmhar_ros.pipeline import Pipeline
from twmhar_ros.simulation.scenario import DEMO_SCENARIO, Scenario
from twmhar_ros.simulation.simulator import Simulator

# A whole number of the slowest stage's periods, so that every round does the same work.
REPEATS = 96
# By then the search for breaths has its whole window, and costs the most.
SETTLING_FRAMES = 400


def rows() -> Rows:
    yield "Work", "Ours, ms", "Peer", "Peer, ms", "Ratio"
    scenario = Scenario.load(DEMO_SCENARIO)
    radar, frames = scenario.load_radar(), to_and_fro(scenario, 1200)
    frame, simulated = next(frames), Simulator(scenario).endless()
    grid, stream, pipeline = Grid.for_radar(radar), HeatmapStream(radar), Pipeline(radar)
    for_imaging, for_pipeline = itertools.tee(frames)
    for _ in range(SETTLING_FRAMES):
        stream.push(next(for_imaging))
        pipeline.push(next(for_pipeline))
    volume = "scikit-radar's volume", (lambda: scikit_radar_volume(radar, grid, frame), 1)
    spectrum = "xwr's spectrum", (functools.partial(xwr_spectrum(radar), frame), 20)
    for work, call, (peer, peers_job) in (
        ("Back-projection", functools.partial(BackProjection(radar, grid), frame), volume),
        ("The Fourier option", functools.partial(FourierImaging(radar, grid), frame), spectrum),
        ("All of imaging", lambda: stream.push(next(for_imaging)), volume),
        ("The whole pipeline, three people", lambda: pipeline.push(next(for_pipeline)), volume),
    ):
        ours_ms, peer_ms = side_by_side_ms((call, REPEATS), peers_job)
        yield _row(work, ours_ms, peer, peer_ms)
    ours_ms = mean_ms(lambda: next(simulated), REPEATS)
    yield _row("Simulating three people", ours_ms, "real time", 1e3 / radar.frame_rate_hz)


def _row(work: str, ours_ms: float, peer: str, peer_ms: float) -> tuple[str, ...]:
    return work, f"{ours_ms:.2f}", peer, f"{peer_ms:.1f}", f"{peer_ms / ours_ms:.1f}"
