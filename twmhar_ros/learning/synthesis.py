"""Fills a data set with simulated scenes."""

import functools
import math
from collections.abc import Iterator
from pathlib import Path

from twmhar_ros.evaluation.scenes import training_scenario
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.imager import Imager
from twmhar_ros.learning.shards import DataSetInfo, Example, write_shard
from twmhar_ros.radar.description import Radar
from twmhar_ros.simulation.scenario import Scenario
from twmhar_ros.simulation.simulator import Simulator

SCENES_PER_SHARD = 50
# Ghosts from the walls arrive from a little beyond the area.
REACH_MARGIN = 1.22


def shard_path(folder: Path, shard: int) -> Path:
    return folder / f"shard-{shard:05d}"


def simulate_shard(
    folder: Path,
    info: DataSetInfo,
    motion_folder: Path | None,
    scene_count: int,
    seed: int,
    shard: int,
) -> None:
    scenes = range(scene_count)[shard * SCENES_PER_SHARD : (shard + 1) * SCENES_PER_SHARD]
    radar = quick_imager(info.radar, info.grid).radar
    scenarios = (training_scenario(radar, motion_folder, seed, i) for i in scenes)
    examples = (_examples(info, scenario) for scenario in scenarios)
    write_shard(shard_path(folder, shard), info, examples)


@functools.lru_cache(maxsize=8)
def quick_imager(radar: Radar, grid: Grid, method: str = "backprojection") -> Imager:
    """Drops the samples that only reach far past the room, since they change no heatmap."""
    sweep = radar.sweep
    share = REACH_MARGIN * radar.area.x_m[1] / sweep.max_range_m
    samples = min(sweep.samples, 16 * math.ceil(share * sweep.samples / 16))
    shorter = radar.model_copy(update={"sweep": sweep.model_copy(update={"samples": samples})})
    return Imager(shorter, method, grid)


def _examples(info: DataSetInfo, scenario: Scenario) -> Iterator[Example]:
    simulator, stride = Simulator(scenario), info.stride_frames
    imager = quick_imager(simulator.radar, info.grid)
    imager.set_background(simulator.background(averaged=True))
    # Counting back from the last frame wastes none, and varies the phase of the slow filters.
    for remaining, frame in zip(reversed(range(simulator.frame_count)), simulator, strict=True):
        imager.update(frame.samples)
        if remaining % stride == 0:
            yield Example(imager.heatmaps(), frame.keypoints_m, frame.activities)
