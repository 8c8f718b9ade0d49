"""Draws augmented training batches from shards."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from twmhar_ros.imaging.grid import Grid
from twmhar_ros.learning.shards import DataSetInfo, RunIndex, Shard
from twmhar_ros.rhacnet.architecture import Architecture
from twmhar_ros.rhacnet.map_scales import byte_scale
from twmhar_ros.rhacnet.model.network import sliding_windows
from twmhar_ros.skeleton import PELVIS, mirrored

# One set of weights serves with and without a background, so it is often hidden.
# Late in a scene, breathing is all that is left to learn from, and a background would give it away.
HIDDEN_BACKGROUND_CHANCES = (0.38, 0.7)
LATE_S = 9.0
# Older data sets have no clutter map, and the weights must be able to learn from them.
HIDDEN_CLUTTER_CHANCE = 0.04
# Users watch any part of the area.
CROP_CHANCE = 0.12
MAX_SHIFT_CELLS = 3
MIN_RUN_FRAMES = 5
Run = Sequence[np.ndarray]  # horizontal maps, vertical maps and labels


class Batch(NamedTuple):
    horizontal: Tensor
    vertical: Tensor
    context: Tensor
    windows: Tensor
    keypoints_m: Tensor
    activities: Tensor


class BatchSampler:
    """A batch is several runs of frames in a row. SMN sees each frame once, and each has a loss."""

    def __init__(
        self,
        info: DataSetInfo,
        shards: Sequence[Shard],
        architecture: Architecture,
        augments: bool = True,
    ) -> None:
        self._info, self._augments = info, augments
        self._taps, self._every = (
            architecture.taps,
            architecture.stride_frames // info.stride_frames,
        )
        self.run_frames = max(architecture.taps + 1, MIN_RUN_FRAMES)
        self._index = RunIndex(lambda shard: shard.scene_bounds)
        self.extend(shards)
        self._scales = [
            tuple(map(torch.from_numpy, byte_scale(names, info.grid))) for names in info.maps
        ]
        self._static = [[name.startswith("static") for name in names] for names in info.maps]

    def extend(self, shards: Sequence[Shard]) -> None:
        self._index.extend(shards)

    def draw(self, seeds: Sequence[Sequence[int]]) -> Batch:
        return self.unpacked(self.packed(seeds))

    def packed(self, seeds: Sequence[Sequence[int]]) -> Batch:
        """One run for each seed, with the maps still in bytes."""
        return self.pack([self._draw_run(np.random.default_rng(seed)) for seed in seeds])

    def unpacked(self, batch: Batch) -> Batch:
        horizontal, vertical = (
            torch.addcmul(low.to(view.device), view.float(), step.to(view.device))
            for view, (low, step) in zip(batch[:2], self._scales, strict=True)
        )
        return batch._replace(horizontal=horizontal, vertical=vertical)

    def pack(self, runs: Sequence[Run]) -> Batch:
        horizontal, vertical, labels = map(np.concatenate, zip(*runs, strict=True))
        run_of_frame = np.repeat(np.arange(len(runs)), [len(run[2]) for run in runs])
        present = np.isfinite(labels["keypoints_m"]).any(axis=(0, 2, 3))
        people = np.flatnonzero(present).max(initial=0) + 1
        return Batch(
            torch.from_numpy(horizontal),
            torch.from_numpy(vertical),
            torch.from_numpy(np.column_stack([labels["age_s"], labels["has_background"]])),
            sliding_windows(torch.from_numpy(run_of_frame), self._taps),
            torch.from_numpy(labels["keypoints_m"][:, :people].copy()),
            torch.from_numpy(labels["activities"][:, :people].astype(np.int64)),
        )

    def _draw_run(self, rng: np.random.Generator) -> Run:
        (shard, start, end), grid = self._index.draw(rng), self._info.grid
        # A run that would cross a scene's end is moved back, which favours settled filters.
        span = self._every * (self.run_frames - 1) + 1
        first = max(start, min(int(rng.integers(start, end)), end - span))
        horizontal, vertical, labels = shard.read(slice(first, min(first + span, end), self._every))
        labels["activities"] = shard.classes_in(self._info)[labels["activities"]]
        if not self._augments:
            return horizontal, vertical, labels
        shift = int(rng.integers(-MAX_SHIFT_CELLS, MAX_SHIFT_CELLS + 1))
        rows = np.arange(grid.cells[0]) - shift
        horizontal, vertical = (v.take(rows, axis=2, mode="clip") for v in (horizontal, vertical))
        labels["keypoints_m"][..., 0] += shift * grid.cell_m[0]
        # One lab's room and channel errors are not symmetric, and are what is to be learnt.
        if shard.info.mirrors and rng.random() < 0.5:
            horizontal = horizontal[..., ::-1]
            labels["keypoints_m"] = mirrored(labels["keypoints_m"])
        if rng.random() < HIDDEN_BACKGROUND_CHANCES[int(labels["age_s"][-1] > LATE_S)]:
            horizontal[:, self._static[0]] = vertical[:, self._static[1]] = 0
            labels["has_background"] = False
        if rng.random() < HIDDEN_CLUTTER_CHANCE:
            horizontal[:, [name == "clutter" for name in self._info.maps[0]]] = 0
        if rng.random() < CROP_CHANCE:
            _crop(rng, grid, horizontal, vertical, labels)
        return horizontal, vertical, labels


def _crop(
    rng: np.random.Generator,
    grid: Grid,
    horizontal: np.ndarray,
    vertical: np.ndarray,
    labels: np.ndarray,
) -> None:
    """Blanks the maps outside a smaller area, and forgets whoever is there."""
    for axis, most in enumerate(([0.3, 0.7], [0.35, 0.35])):
        inset_m = (
            grid.size_m[axis] * rng.uniform(0, most) * (rng.random(2) < (0.4 + axis / 4, 0.75))
        )
        low_m = grid.origin_m[axis] + inset_m[0]
        high_m = grid.origin_m[axis] + grid.size_m[axis] - inset_m[1]
        outside = (grid.centres_m(axis) < low_m) | (grid.centres_m(axis) > high_m)
        for view in (horizontal, vertical)[: 2 - axis]:
            view.swapaxes(0, 2 + axis)[outside] = 0
        at_m, overhang_m = labels["keypoints_m"][:, :, PELVIS, axis], 2 * grid.cell_m[axis]
        labels["keypoints_m"][(at_m < low_m - overhang_m) | (at_m > high_m + overhang_m)] = np.nan
