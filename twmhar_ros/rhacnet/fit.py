"""Whether what was learnt on one radar suits another, and how to make its heatmaps suit."""

import dataclasses
import operator

import numpy as np

from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.heatmaps import HORIZONTAL_MAPS, VERTICAL_MAPS, Heatmaps
from twmhar_ros.radar.description import Radar
from twmhar_ros.rhacnet.map_scales import byte_scale

ANTENNA_TOLERANCE_M = 0.02


def mount_m(own: Radar, radar: Radar) -> float:
    """How much higher the antennas of `radar` are."""
    return float(np.mean(radar.antennas.rx, axis=0)[2] - np.mean(own.antennas.rx, axis=0)[2])


def misfit(
    own: Radar,
    own_grid: Grid,
    radar: Radar,
    grid: Grid,
    mounts_m: tuple[float, float] = (0, 0),
    crops: bool = False,
) -> str | None:
    """Why what was learnt on `own` does not suit a radar. The wall and the gain may differ."""
    for key in ("sweep.start_frequency_hz", "sweep.bandwidth_hz", "frame_rate_hz"):
        theirs, ours = map(operator.attrgetter(key), (radar, own))
        if abs(theirs / ours - 1) > 0.05:
            return f"{key} is {theirs:g}, not {ours:g}"
    raised_m = mount_m(own, radar)
    for key in ("tx", "rx"):
        theirs_m, ours_m = (np.array(getattr(each.antennas, key)) for each in (radar, own))
        gaps_m = np.linalg.norm(theirs_m[:, None] - ours_m - [0, 0, raised_m], axis=-1)
        worst_m = max(gaps_m.min(axis=0).max(), gaps_m.min(axis=1).max())
        if worst_m > ANTENNA_TOLERANCE_M or len(theirs_m) != len(ours_m):
            return f"antennas.{key} are in other places"
    if not mounts_m[0] - ANTENNA_TOLERANCE_M <= raised_m <= mounts_m[1] + ANTENNA_TOLERANCE_M:
        return (
            f"the antennas are mounted {raised_m:+.2f} m from where they were trained, outside "
            f"{mounts_m[0]:+.2f} to {mounts_m[1]:+.2f} m"
        )
    if not crops and grid != own_grid:
        return f"the area or grid is not {own_grid.model_dump(mode='json')}"
    inset_m = grid.origin_m - own_grid.origin_m
    if min(*inset_m, *(own_grid.size_m - inset_m - grid.size_m)) < -1e-6:
        return f"the area is not inside {own_grid.area.model_dump(mode='json')}"
    return None


class Regridder:
    """Lays the heatmaps of a smaller area on the grid that the network knows."""

    def __init__(self, own_grid: Grid, grid: Grid) -> None:
        self.grid, self._own_grid = grid, own_grid
        shares = [
            (own_grid.centres_m(axis) - grid.origin_m[axis]) / grid.size_m[axis]
            for axis in range(3)
        ]
        self._inside = [(each >= 0) & (each < 1) for each in shares]
        # The network was never shown blank heights, so the nearest stands in.
        self._inside[2][:] = True
        self._cells = [
            (each * cells).astype(int).clip(0, cells - 1)
            for each, cells in zip(shares, grid.cells, strict=True)
        ]

    def __call__(self, heatmaps: Heatmaps) -> Heatmaps:
        return dataclasses.replace(
            heatmaps,
            grid=self._own_grid,
            horizontal=self._view(heatmaps.horizontal, HORIZONTAL_MAPS, 1),
            vertical=self._view(heatmaps.vertical, VERTICAL_MAPS, 2),
        )

    def _view(self, maps: np.ndarray, names: tuple[str, ...], axis: int) -> np.ndarray:
        nearest = maps.take(self._cells[0], axis=1).take(self._cells[axis], axis=2)
        inside = self._inside[0][:, None] & self._inside[axis]
        return np.where(inside, nearest, byte_scale(names, self._own_grid)[0])
