"""The weights file: plain arrays, and a card that says what they belong to."""

import operator
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field

from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.radar.description import Radar
from twmhar_ros.rhacnet.architecture import Architecture
from twmhar_ros.settings import Settings
from twmhar_ros.skeleton import MAX_CLASSES

SHIPPED_WEIGHTS = Path(__file__).parents[1] / "data" / "edge.npz"
MAX_WEIGHTS_BYTES = 1 << 30
ANTENNA_TOLERANCE_M = 0.02


class Card(Settings):
    format_version: Literal[1, 2]  # 2 takes the clutter map too
    architecture: Architecture
    radar: Radar
    grid: Grid
    activities: tuple[str, ...] = Field(min_length=1, max_length=MAX_CLASSES)
    training_data: str
    training_steps: int
    mirrors: bool = False  # trained on mirror images too, so they are as good as the scene

    def misfit(self, radar: Radar, grid: Grid) -> str | None:
        return misfit(self.radar, self.grid, radar, grid)


def misfit(own: Radar, own_grid: Grid, radar: Radar, grid: Grid) -> str | None:
    """Why what was learnt on `own` does not suit a radar. The wall and the gain may differ."""
    for key in ("sweep.start_frequency_hz", "sweep.bandwidth_hz", "frame_rate_hz"):
        theirs, ours = map(operator.attrgetter(key), (radar, own))
        if abs(theirs / ours - 1) > 0.05:
            return f"{key} is {theirs:g}, not {ours:g}"
    for key in ("tx", "rx"):
        theirs_m, ours_m = (np.array(getattr(each.antennas, key)) for each in (radar, own))
        gaps_m = np.linalg.norm(theirs_m[:, None] - ours_m, axis=-1)
        if max(gaps_m.min(axis=0).max(), gaps_m.min(axis=1).max()) > ANTENNA_TOLERANCE_M:
            return f"antennas.{key} are in other places"
    if grid != own_grid:
        return f"the area or grid is not {own_grid.model_dump(mode='json')}"
    return None


@dataclass(frozen=True, eq=False)
class Weights:
    card: Card
    arrays: dict[str, np.ndarray]

    @classmethod
    def load(cls, path: Path | str = SHIPPED_WEIGHTS) -> Self:
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > MAX_WEIGHTS_BYTES:
                    raise ValueError(f"larger than the limit of {MAX_WEIGHTS_BYTES} bytes")
            with np.load(path, allow_pickle=False) as file:
                card = str(file["card"])
                arrays = {
                    name: np.asarray_chkfinite(file[name], np.float32)
                    for name in file
                    if name != "card"
                }
        except (
            OSError,
            ValueError,
            KeyError,
            MemoryError,
            zipfile.BadZipFile,
            zlib.error,
        ) as error:
            raise InputError(f"{path}: cannot read the weights: {error}") from error
        return cls(Card.from_yaml(card, f"{path}: card"), arrays)

    def save(self, path: Path) -> None:
        # Half precision halves the file. Counters and variances are small, and need the range.
        arrays = {
            name: array.astype(np.float16) if array.ndim > 1 else array
            for name, array in self.arrays.items()
        }
        with atomically(path) as partial, open(partial, "wb") as file:
            np.savez_compressed(file, card=np.array(self.card.to_yaml()), **arrays)  # type: ignore[arg-type]
