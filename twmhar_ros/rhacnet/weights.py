"""The weights file: plain arrays, the graphs that use them, and a card that says what they are."""

import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field

from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.radar.description import Radar
from twmhar_ros.rhacnet.architecture import Architecture, CloseUpArchitecture
from twmhar_ros.rhacnet.fit import misfit
from twmhar_ros.settings import Settings
from twmhar_ros.skeleton import MAX_CLASSES

SHIPPED_WEIGHTS = Path(__file__).parents[1] / "data" / "edge.npz"
MAX_WEIGHTS_BYTES = 1 << 30
# The names of the two networks. The close-up's arrays start with its name and a dot.
RHACNET, CLOSE_UP = "rhacnet", "close_up"
GRAPH_SUFFIX = ".onnx"


class Card(Settings):
    format_version: Literal[1, 2]  # 2 takes the clutter map, and holds graphs
    architecture: Architecture
    close_up: CloseUpArchitecture | None = None
    radar: Radar
    grid: Grid
    activities: tuple[str, ...] = Field(min_length=1, max_length=MAX_CLASSES)
    training_data: str
    training_steps: int
    training_command: str = ""
    mirrors: bool = False  # trained on mirror images too, so they are as good as the scene
    mounts_m: tuple[float, float] = (0, 0)  # trained with the antennas this much higher
    crops: bool = False  # trained on parts of the area too

    def misfit(self, radar: Radar, grid: Grid) -> str | None:
        return misfit(self.radar, self.grid, radar, grid, self.mounts_m, self.crops)


@dataclass(frozen=True, eq=False)
class Weights:
    card: Card
    arrays: dict[str, np.ndarray]
    # Each network as ONNX. A graph holds no weights: it names the arrays that it needs.
    graphs: dict[str, bytes] = field(default_factory=dict)

    @classmethod
    def load(cls, path: Path | str = SHIPPED_WEIGHTS) -> Self:
        try:
            with zipfile.ZipFile(path) as archive:
                if sum(entry.file_size for entry in archive.infolist()) > MAX_WEIGHTS_BYTES:
                    raise ValueError(f"larger than the limit of {MAX_WEIGHTS_BYTES} bytes")
            with np.load(path, allow_pickle=False) as file:
                card = str(file["card"])
                graphs = {
                    name.removesuffix(GRAPH_SUFFIX): file[name].tobytes()
                    for name in file
                    if name.endswith(GRAPH_SUFFIX)
                }
                arrays = {
                    name: np.asarray_chkfinite(file[name], np.float32)
                    for name in file
                    if name != "card" and not name.endswith(GRAPH_SUFFIX)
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
        return cls(Card.from_yaml(card, f"{path}: card"), arrays, graphs)

    def arrays_of(self, network: str) -> dict[str, np.ndarray]:
        """Under the names that the network itself gives them."""
        prefix = f"{CLOSE_UP}."
        return {
            name.removeprefix(prefix): array
            for name, array in self.arrays.items()
            if name.startswith(prefix) == (network == CLOSE_UP)
        }

    def save(self, path: Path) -> None:
        # Half precision halves the file. Counters and variances are small, and need the range.
        arrays = {
            name: array.astype(np.float16) if array.ndim > 1 else array
            for name, array in self.arrays.items()
        }
        for name, graph in self.graphs.items():
            arrays[name + GRAPH_SUFFIX] = np.frombuffer(graph, np.uint8)
        with atomically(path) as partial, open(partial, "wb") as file:
            np.savez_compressed(file, card=np.array(self.card.to_yaml()), **arrays)  # type: ignore[arg-type]
