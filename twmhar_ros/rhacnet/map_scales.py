"""The span of each heatmap's values."""

from collections.abc import Sequence

import numpy as np

from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.heatmaps import FLOOR_DB

CEILING_DB = 95.0


def byte_scale(names: Sequence[str], grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """Each map's value at byte 0, and its step, shaped `[maps, 1, 1]`.

    A cell that is at byte 0 in every map is one that the network was not shown.
    """
    spans = {"doppler": (-1, 1), "breathing_quality": (0, 1), "breathing_rate_bpm": (0, 51)}
    heights_m = min(0, grid.area.z_m[0]), max(grid.area.z_m[1], grid.size_m[2])
    units = {"m": heights_m, "turns": (0, 1)}
    limits = [
        spans.get(name) or units.get(name.rpartition("_")[2], (FLOOR_DB, CEILING_DB))
        for name in names
    ]
    low, high = np.array(limits, np.float32).reshape(-1, 2).T[..., None, None]
    return low, (high - low) / 255
