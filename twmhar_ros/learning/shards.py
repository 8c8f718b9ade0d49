"""A data set on disk: labelled heatmaps, one byte a value, in memory-mapped shards."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field

from twmhar_ros.files import atomically
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.heatmaps import FLOOR_DB, HORIZONTAL_MAPS, VERTICAL_MAPS, Heatmaps
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.recording import open_array
from twmhar_ros.settings import Settings
from twmhar_ros.simulation.scenario import MAX_PEOPLE
from twmhar_ros.skeleton import JOINTS, MAX_CLASSES

INFO_FILE = "dataset.yaml"
CEILING_DB = 95.0
LABEL_TYPE = np.dtype([
    ("starts_scene", bool),
    ("age_s", np.float32),
    ("has_background", bool),
    ("keypoints_m", np.float32, (MAX_PEOPLE, len(JOINTS), 3)),  # NaN where there is nobody
    ("activities", np.int8, MAX_PEOPLE),  # negative where not known
])  # fmt: skip


class DataSetInfo(Settings):
    format_version: Literal[1]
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


def byte_scale(names: Sequence[str], grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Each map's value at byte 0, and its step, shaped `[maps, 1, 1]`."""
    spans = {"doppler": (-1, 1), "breathing_quality": (0, 1), "breathing_rate_bpm": (0, 51)}
    heights_m = min(0, grid.area.z_m[0]), max(grid.area.z_m[1], grid.size_m[2])
    units = {"m": heights_m, "turns": (0, 1)}
    limits = [
        spans.get(name) or units.get(name.rpartition("_")[2], (FLOOR_DB, CEILING_DB))
        for name in names
    ]
    low, high = np.array(limits, np.float32).reshape(-1, 2).T[..., None, None]
    return low, (high - low) / 255


def write_shard(folder: Path, info: DataSetInfo, scenes: Iterable[Iterable[Example]]) -> None:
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
            label["activities"][:people] = example.activities
            labels.append(label)
    with atomically(folder) as partial:
        partial.mkdir()
        for name, rows in {**views, "labels": labels}.items():
            np.save(partial / f"{name}.npy", np.stack(rows))


class Shard:
    def __init__(self, folder: Path, info: DataSetInfo) -> None:
        self._folder, self.info = folder, info
        starts = open_array(folder / "labels.npy")["starts_scene"]
        self.frames = len(starts)
        self.scene_bounds = np.append(np.flatnonzero(starts), self.frames)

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


def open_shards(folder: Path, info: DataSetInfo) -> list[Shard]:
    return [Shard(path, info) for path in sorted(folder.glob("[!.]*"))]
