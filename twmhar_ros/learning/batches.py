"""Draws augmented training batches from shards."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from twmhar_ros.imaging.heatmaps import HORIZONTAL_MAPS, VERTICAL_MAPS
from twmhar_ros.learning.shards import DataSetInfo, Shard, byte_scale
from twmhar_ros.rhacnet.network import sliding_windows
from twmhar_ros.skeleton import mirrored

# One set of weights serves with and without a background, so it is often hidden.
HIDDEN_BACKGROUND_CHANCE = 0.42
MAX_SHIFT_CELLS = 3
_STATIC = [
    [i for i, name in enumerate(names) if name.startswith("static")]
    for names in (HORIZONTAL_MAPS, VERTICAL_MAPS)
]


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
        self, info: DataSetInfo, shards: Sequence[Shard], taps: int, augments: bool = True
    ) -> None:
        self._info, self._shards, self._taps, self._augments = info, shards, taps, augments
        frames = np.array([shard.frames for shard in shards])
        self._chances = frames / frames.sum()
        self._scales = [
            tuple(map(torch.from_numpy, byte_scale(names, info.grid)))
            for names in (HORIZONTAL_MAPS, VERTICAL_MAPS)
        ]

    def draw(self, seeds: Sequence[Sequence[int]]) -> Batch:
        """One run for each seed."""
        runs = [self._draw_run(np.random.default_rng(seed)) for seed in seeds]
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

    def _draw_run(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        shard, grid = self._shards[rng.choice(len(self._shards), p=self._chances)], self._info.grid
        # A run that would cross a scene's end is moved back, which favours settled filters.
        first = int(rng.integers(shard.frames))
        scene = np.searchsorted(shard.scene_bounds, first, side="right")
        start, end = shard.scene_bounds[scene - 1 : scene + 1]
        first = max(start, min(first, end - self._taps - 1))
        horizontal, vertical, labels = shard.read(slice(first, min(first + self._taps + 1, end)))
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
        if rng.random() < HIDDEN_BACKGROUND_CHANCE:
            horizontal[:, _STATIC[0]] = vertical[:, _STATIC[1]] = labels["has_background"] = 0
        return horizontal, vertical, labels
