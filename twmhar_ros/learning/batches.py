"""Draws augmented training batches from shards."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from twmhar_ros.learning.shards import DataSetInfo, Shard, byte_scale
from twmhar_ros.rhacnet.architecture import Architecture
from twmhar_ros.rhacnet.model.network import sliding_windows
from twmhar_ros.skeleton import mirrored

# One set of weights serves with and without a background, so it is often hidden.
# Late in a scene, breathing is all that is left to learn from, and a background would give it away.
HIDDEN_BACKGROUND_CHANCES = (0.38, 0.7)
LATE_S = 9.0
# Older data sets have no clutter map, and the weights must be able to learn from them.
HIDDEN_CLUTTER_CHANCE = 0.04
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
        self._info, self._shards, self._augments = info, shards, augments
        self._taps, self._every = (
            architecture.taps,
            architecture.stride_frames // info.stride_frames,
        )
        self.run_frames = max(architecture.taps + 1, MIN_RUN_FRAMES)
        self._scenes = np.array([
            (index, *bounds)
            for index, shard in enumerate(shards)
            for bounds in itertools.pairwise(shard.scene_bounds)
        ])  # fmt: skip
        # A long scene holds more than a short one, but far from in proportion.
        self._chances = np.cumsum(np.sqrt(self._scenes[:, 2] - self._scenes[:, 1]))
        self._scales = [
            tuple(map(torch.from_numpy, byte_scale(names, info.grid))) for names in info.maps
        ]
        self._static = [[name.startswith("static") for name in names] for names in info.maps]

    def draw(self, seeds: Sequence[Sequence[int]]) -> Batch:
        """One run for each seed."""
        return self.batch([self._draw_run(np.random.default_rng(seed)) for seed in seeds])

    def batch(self, runs: Sequence[Run]) -> Batch:
        *views, labels = map(np.concatenate, zip(*runs, strict=True))
        horizontal, vertical = (
            torch.addcmul(low, torch.from_numpy(view).float(), step)
            for view, (low, step) in zip(views, self._scales, strict=True)
        )
        run_of_frame = np.repeat(np.arange(len(runs)), [len(run[2]) for run in runs])
        present = np.isfinite(labels["keypoints_m"]).any(axis=(0, 2, 3))
        people = np.flatnonzero(present).max(initial=0) + 1
        return Batch(
            horizontal,
            vertical,
            torch.from_numpy(np.column_stack([labels["age_s"], labels["has_background"]])),
            sliding_windows(torch.from_numpy(run_of_frame), self._taps),
            torch.from_numpy(labels["keypoints_m"][:, :people].copy()),
            torch.from_numpy(labels["activities"][:, :people].astype(np.int64)),
        )

    def _draw_run(self, rng: np.random.Generator) -> Run:
        scene = np.searchsorted(self._chances, rng.uniform(0, self._chances[-1]))
        index, start, end = self._scenes[scene]
        shard, grid = self._shards[index], self._info.grid
        # A run that would cross a scene's end is moved back, which favours settled filters.
        span = self._every * (self.run_frames - 1) + 1
        first = max(start, min(rng.integers(start, end), end - span))
        horizontal, vertical, labels = shard.read(slice(first, min(first + span, end), self._every))
        classes = np.array([*map(self._info.activities.index, shard.info.activities), -1])
        labels["activities"] = classes[labels["activities"]]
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
        return horizontal, vertical, labels
