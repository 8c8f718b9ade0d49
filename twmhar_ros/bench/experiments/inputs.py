"""Simulates each scene once, and stores what every compared network is given of it."""

import dataclasses
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from twmhar_ros.files import atomically
from twmhar_ros.imaging.backprojection import antenna_paths_m
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.imager import Imager
from twmhar_ros.imaging.projection import decibels
from twmhar_ros.learning.shards import DataSetInfo, Example, Shard, write_shard
from twmhar_ros.learning.synthesis import quick_imager
from twmhar_ros.radar.description import Radar
from twmhar_ros.simulation.scenario import Scenario
from twmhar_ros.simulation.simulator import Simulator
from twmhar_ros.skeleton import ACTIVITIES

STRIDE_FRAMES = 4
HISTORY_FRAMES = 32
RADAR = Radar.default()
HEATMAPS = DataSetInfo(
    format_version=1,
    radar=RADAR,
    grid=Grid.for_radar(RADAR),
    activities=ACTIVITIES,
    stride_frames=STRIDE_FRAMES,
    origin="simulated",
    mirrors=True,
)
_IQ_MAPS = tuple(f"tx{tx}_{unit}" for unit in ("db", "turns") for tx in range(RADAR.frame_shape[0]))
_HISTORY_MAPS = tuple(f"frame{index}_db" for index in range(HISTORY_FRAMES))
INPUTS = {
    "backprojection": HEATMAPS,
    "fourier": HEATMAPS,
    "iq": HEATMAPS.model_copy(update={"maps": (_IQ_MAPS, ())}),
    "range_angle": HEATMAPS.model_copy(update={"maps": (_HISTORY_MAPS, ())}),
}


def write_inputs(
    folder: Path, scenarios: Iterable[Scenario], from_s: float = 0, stride: int = STRIDE_FRAMES
) -> None:
    scenes = [list(_examples(scenario, from_s, stride)) for scenario in scenarios]
    with atomically(folder) as partial:
        for name, info in INPUTS.items():
            write_shard(partial / name, info, ([each[name] for each in scene] for scene in scenes))


def open_inputs(folder: Path, name: str, stride: int = STRIDE_FRAMES) -> list[Shard]:
    info = INPUTS[name].model_copy(update={"stride_frames": stride})
    return [Shard(path / name, info) for path in sorted(folder.glob("[!.]*"))]


def _examples(scenario: Scenario, from_s: float, stride: int) -> Iterator[dict[str, Example]]:
    imager, fourier = (quick_imager(RADAR, HEATMAPS.grid, m) for m in ("backprojection", "fourier"))
    simulator = Simulator(scenario.model_copy(update={"radar": imager.radar}))
    imager.set_background(
        simulator.background(averaged=True) if scenario.background_frames else None
    )
    fourier.set_background(None if imager.background is None else [imager.background])
    history = deque([np.zeros(imager.grid.cells[:2], np.float32)] * HISTORY_FRAMES, HISTORY_FRAMES)
    for frame in simulator:
        imager.update(frame.samples)
        fourier.update(frame.samples)
        history.append(np.square(np.abs(imager.volume)).mean(axis=0))
        if imager.frame_count % stride or frame.time_s < from_s:
            continue
        heatmaps = imager.heatmaps()
        noise_power = imager.corrections.size * imager.bin_noise_power
        given = {"backprojection": heatmaps, "fourier": fourier.heatmaps()} | {
            name: dataclasses.replace(heatmaps, horizontal=maps, vertical=heatmaps.vertical[:0])
            for name, maps in (
                ("iq", _iq(imager)),
                ("range_angle", decibels(np.array(history) / noise_power)),
            )
        }
        yield {
            name: Example(each, frame.keypoints_m, frame.activities) for name, each in given.items()
        }


def _iq(imager: Imager) -> np.ndarray:
    """Each channel's range profile less the background, `[level then phase of each tx, x, rx]`."""
    radar, x_m = imager.radar, imager.grid.centres_m(0)
    ahead_m = radar.antennas.positions_m.mean(axis=0) + np.outer(x_m, [1, 0, 0])
    bins = antenna_paths_m(radar, ahead_m).mean(axis=0) / radar.sweep.range_resolution_m
    profiles = imager.profiles * imager.corrections - imager.reference_profiles
    iq = profiles[..., np.rint(bins).astype(int)].swapaxes(1, 2)
    level_db = decibels(np.square(np.abs(iq)) / imager.bin_noise_power)
    return np.concatenate([level_db, np.angle(iq) / (2 * np.pi) % 1])
