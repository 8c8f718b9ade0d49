"""Flattens power volumes into the horizontal and vertical views."""

from collections.abc import Sequence

import numba
import numpy as np

from twmhar_ros.compiled import cached
from twmhar_ros.imaging.heatmaps import FLOOR_DB, HORIZONTAL_MAPS

FLOOR_POWER = np.float32(10 ** (FLOOR_DB / 10))
# Keeps squared powers within float32 when frames hold no noise at all.
CEILING_POWER = np.float32(1e15)
NO_ROW = -1


def decibels(power: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    out = np.add(power, FLOOR_POWER, out=out)
    # On most CPUs NumPy vectorises only the natural logarithm.
    return np.multiply(np.log(out, out=out), np.float32(10 / np.log(10)), out=out)


def rows_of(names: Sequence[str]) -> np.ndarray:
    """For each power, the rows of its map, its height and its spread in the horizontal view."""
    rows = {name: row for row, name in enumerate(HORIZONTAL_MAPS)}
    kinds = "", "_height_m", "_spread_m"
    return np.array([[rows.get(name + kind, NO_ROW) for kind in kinds] for name in names])


@cached(numba.njit, fastmath=True, nogil=True, error_model="numpy")
def project(
    powers: np.ndarray,
    scale: float,
    heights_m: np.ndarray,
    rows: np.ndarray,
    horizontal: np.ndarray,
    vertical: np.ndarray,
) -> None:
    """From `[maps, z, x, y]`: the mean over z, its height and spread, and the peak over y."""
    maps, heights, depths, widths = powers.shape
    cells = depths * widths
    top = horizontal.reshape(-1, cells)
    row, total = np.empty(cells, np.float32), np.empty(cells, np.float32)
    first, second = np.empty(cells, np.float32), np.empty(cells, np.float32)
    # The bits of positive floats sort as they do, and an integer maximum vectorises.
    row_bits, side_bits = row.view(np.int32).reshape(depths, widths), vertical.view(np.int32)
    middle_m, share = np.float32(heights_m.mean()), np.float32(1 / heights)
    for index in range(maps):
        own, height_row, spread_row = rows[index]
        mean = top[own]
        mean[:], total[:], first[:], second[:] = 0, 1e-12, 0, 0
        for z in range(heights):
            layer, level_m = powers[index, z].reshape(cells), heights_m[z] - middle_m
            for cell in range(cells):
                row[cell] = min(layer[cell] * np.float32(scale), CEILING_POWER)
                mean[cell] += row[cell] * share
            for cell in range(cells if height_row != NO_ROW else 0):
                # Squaring sharpens a beam that is as tall as the room.
                weight = row[cell] * row[cell]
                total[cell] += weight
                first[cell] += weight * level_m
                second[cell] += weight * level_m * level_m
            for x in range(depths):
                highest = np.int32(0)
                for y in range(widths):
                    highest = max(highest, row_bits[x, y])
                side_bits[own, x, z] = highest
        if height_row != NO_ROW:
            height_m = top[height_row]
            for cell in range(cells):
                height_m[cell] = first[cell] / total[cell] + middle_m
        if spread_row != NO_ROW:
            spread_m = top[spread_row]
            for cell in range(cells):
                variance_m2 = second[cell] / total[cell] - (first[cell] / total[cell]) ** 2
                spread_m[cell] = np.sqrt(max(variance_m2, np.float32(0)))
