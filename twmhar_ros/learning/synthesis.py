"""Fills a data set with simulated scenes."""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from twmhar_ros.evaluation.scenes import training_scenario
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.imager import Imager
from twmhar_ros.learning.look_runs import LABEL_FRAMES, LookCollector
from twmhar_ros.learning.shards import DataSetInfo, Example, Shard, write_shard
from twmhar_ros.radar.description import Radar
from twmhar_ros.rhacnet.fit import mount_m
from twmhar_ros.rhacnet.looks import LOOK_FRAMES
from twmhar_ros.simulation.scenario import Scenario
from twmhar_ros.simulation.simulator import Simulator

SCENES_PER_SHARD = 24
# Beside each go this many close scenes, which are not imaged and teach the close-up alone.
CLOSE_SCENES = 4
# Ghosts from the walls arrive from a little beyond the area.
REACH_MARGIN = 1.22


def shard_path(folder: Path, shard: int) -> Path:
    return folder / f"shard-{shard:05d}"


@dataclass(frozen=True)
class Scenes:
    """The simulated scenes of one training run."""

    folder: Path
    info: DataSetInfo
    motion_folder: Path | None
    count: int
    seed: int

    @property
    def shards(self) -> int:
        return math.ceil(self.count / SCENES_PER_SHARD)

    def open(self, shard: int) -> Shard:
        return Shard(shard_path(self.folder, shard), self.info)

    def simulate(self, shard: int) -> None:
        indices = range(self.count)[shard * SCENES_PER_SHARD :][:SCENES_PER_SHARD]
        radar = quick_imager(self.info.radar, self.info.grid).radar
        runs: list[np.ndarray] = []

        def examples(close: bool) -> Iterator[Iterator[Example]]:
            each = CLOSE_SCENES if close else 1
            for index in range(each * indices.start, each * indices.stop):
                scenario = training_scenario(radar, self.motion_folder, self.seed, index, close)
                yield _examples(self.info, scenario, runs, close)

        both = itertools.chain(examples(close=False), examples(close=True))
        write_shard(shard_path(self.folder, shard), self.info, both, lambda: runs)


@functools.lru_cache(maxsize=16)
def quick_imager(radar: Radar, grid: Grid, method: str = "backprojection") -> Imager:
    """Drops the samples that only reach far past the room, since they change no heatmap."""
    sweep = radar.sweep
    share = REACH_MARGIN * radar.area.x_m[1] / sweep.max_range_m
    samples = min(sweep.samples, 16 * math.ceil(share * sweep.samples / 16))
    shorter = radar.model_copy(update={"sweep": sweep.model_copy(update={"samples": samples})})
    return Imager(shorter, method, grid)


def _examples(
    info: DataSetInfo, scenario: Scenario, runs: list[np.ndarray], close: bool
) -> Iterator[Example]:
    """Adds the scene's looks to `runs`."""
    simulator, radar = Simulator(scenario), scenario.load_radar()
    one_line = info.grid.model_copy(update={"cells": (info.grid.cells[0], 1, 1)})
    imager = quick_imager(radar, one_line if close else info.grid)
    imager.set_background(simulator.background(averaged=True))
    rng = np.random.default_rng(scenario.seed)
    collector = LookCollector(radar, rng, True, mount_m(info.radar, radar))
    collector.add_things([each.place for each in simulator.room.nuisances])
    # Counting back from the last frame wastes none, and varies the phase of the slow filters.
    for remaining, frame in zip(reversed(range(simulator.frame_count)), simulator, strict=True):
        imager.update(frame.samples)
        collector.memory.push(imager.echoes, imager.background_echoes)
        heatmaps = None if close or remaining % info.stride_frames else imager.heatmaps()
        if heatmaps:
            yield Example(heatmaps, frame.keypoints_m, frame.activities)
        if remaining % LABEL_FRAMES == 0:
            people = {i: (frame.keypoints_m[i], int(frame.activities[i])) for i in frame.people}
            collector.label(people, -remaining)
            if remaining % LOOK_FRAMES == 0 and imager.frame_count > 1:
                collector.memory.end_block(imager.bin_noise_power)
                collector.look(people, -remaining, heatmaps)
    runs += collector.take_runs()
