"""A data set on disk: labelled heatmaps and looks, one byte a value, in shards."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from twmhar_ros.files import atomically
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.heatmaps import HORIZONTAL_MAPS, VERTICAL_MAPS, Heatmaps
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.recording import open_array
from twmhar_ros.rhacnet.map_scales import byte_scale
from twmhar_ros.settings import Settings
from twmhar_ros.simulation.scenario import MAX_PEOPLE
from twmhar_ros.skeleton import JOINTS, MAX_CLASSES

INFO_FILE = "dataset.yaml"
LABEL_TYPE = np.dtype([
    ("starts_scene", bool),
    ("age_s", np.float32),
    ("has_background", bool),
    ("keypoints_m", np.float32, (MAX_PEOPLE, len(JOINTS), 3)),  # NaN where there is nobody
    ("activities", np.int8, MAX_PEOPLE),  # negative where not known
])  # fmt: skip


class DataSetInfo(Settings):
    format_version: Literal[1, 2]  # 2 holds the close-up's looks too
    radar: Radar
    grid: Grid
    activities: tuple[str, ...] = Field(min_length=1, max_length=MAX_CLASSES)
    stride_frames: int
    origin: str
    mirrors: bool = False  # a scene's mirror image is as likely as the scene
    maps: tuple[tuple[str, ...], tuple[str, ...]] = HORIZONTAL_MAPS, VERTICAL_MAPS


@dataclass(frozen=True)
class Example:
    heatmaps: Heatmaps
    keypoints_m: np.ndarray
    activities: np.ndarray


def write_shard(
    folder: Path,
    info: DataSetInfo,
    scenes: Iterable[Iterable[Example]],
    look_runs: Callable[[], Sequence[np.ndarray]] = tuple,
) -> None:
    """`look_runs` is called once the scenes have been gone through."""
    scales = {
        view: byte_scale(names, info.grid)
        for view, names in zip(("horizontal", "vertical"), info.maps, strict=True)
    }
    views: dict[str, list[np.ndarray]] = {view: [] for view in scales}
    labels = []
    for scene in scenes:
        for position, example in enumerate(scene):
            for view, (low, step) in scales.items():
                values = np.rint((getattr(example.heatmaps, view) - low) / step)
                views[view].append(values.clip(0, 255).astype(np.uint8))
            label, people = np.zeros((), LABEL_TYPE), len(example.activities)
            label["starts_scene"], label["age_s"] = position == 0, example.heatmaps.age_s
            label["has_background"] = example.heatmaps.has_background
            label["keypoints_m"][people:] = np.nan
            label["keypoints_m"][:people] = example.keypoints_m
            label["activities"][:people] = np.maximum(example.activities, -1)
            labels.append(label)
    with atomically(folder) as partial:
        partial.mkdir()
        for name, rows in {**views, "labels": labels}.items():
            np.save(partial / f"{name}.npy", np.stack(rows))
        if runs := look_runs():
            np.save(partial / "looks.npy", np.concatenate(runs))
            np.save(partial / "look_bounds.npy", np.cumsum([0, *map(len, runs)]))


class Shard:
    def __init__(self, folder: Path, info: DataSetInfo) -> None:
        self._folder, self.info = folder, info
        starts = open_array(folder / "labels.npy")["starts_scene"]
        self.frames = len(starts)
        self.scene_bounds = np.append(np.flatnonzero(starts), self.frames)
        self.look_bounds = np.zeros(1, int)
        if (folder / "looks.npy").exists():
            self.look_bounds = np.array(open_array(folder / "look_bounds.npy"))
            stored = open_array(folder / "looks.npy")
            self._look_type, self._look_offset = stored.dtype, stored.offset  # type: ignore[attr-defined]

    def classes_in(self, info: DataSetInfo) -> np.ndarray:
        """Where each of this shard's activities is among those of `info`. Not known stays -1."""
        return np.array([*map(info.activities.index, self.info.activities), -1])

    def read_looks(self, first: int, count: int) -> np.ndarray:
        offset = self._look_offset + first * self._look_type.itemsize
        return np.fromfile(self._folder / "looks.npy", self._look_type, count, offset=offset)

    def read(self, frames: slice) -> list[np.ndarray]:
        """Horizontal maps, vertical maps and labels. No file stays open, however many shards."""
        horizontal, vertical, labels = (
            np.array(open_array(self._folder / f"{name}.npy")[frames])
            for name in ("horizontal", "vertical", "labels")
        )
        # Shards that were built before a map was added get that map at its floor.
        if missing := len(self.info.maps[0]) - horizontal.shape[1]:
            horizontal = np.pad(horizontal, ((0, 0), (0, missing), (0, 0), (0, 0)))
        return [horizontal, vertical, labels]


class RunIndex:
    """Picks one of the shards' scenes, or runs of looks, at random."""

    def __init__(self, bounds_of: Callable[[Shard], np.ndarray]) -> None:
        self._bounds_of = bounds_of
        self.runs: list[tuple[Shard, int, int]] = []
        self._chances = np.zeros(1)

    def extend(self, shards: Sequence[Shard]) -> None:
        fresh = [
            (shard, start, end)
            for shard in shards
            for start, end in itertools.pairwise(self._bounds_of(shard).tolist())
        ]
        self.runs += fresh
        # A long run holds more than a short one, but far from in proportion.
        chances = np.cumsum(np.sqrt([end - start for _, start, end in fresh]))
        self._chances = np.append(self._chances, self._chances[-1] + chances)

    def draw(self, rng: np.random.Generator) -> tuple[Shard, int, int]:
        return self.runs[np.searchsorted(self._chances[1:], rng.uniform(0, self._chances[-1]))]


def open_shards(folder: Path, info: DataSetInfo) -> list[Shard]:
    return [Shard(path, info) for path in sorted(folder.glob("[!.]*"))]
