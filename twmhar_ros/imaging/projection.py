"""Flattens power volumes into the horizontal and vertical views."""

import numba
import numpy as np

from twmhar_ros.compiled import cached
from twmhar_ros.imaging.heatmaps import FLOOR_DB

FLOOR_POWER = np.float32(10 ** (FLOOR_DB / 10))
# Keeps squared powers within float32 when frames hold no noise at all.
CEILING_POWER = np.float32(1e15)


def decibels(power: np.ndarray) -> np.ndarray:
    return np.float32(10) * np.log10(power + FLOOR_POWER)


@cached(numba.njit, fastmath=True, nogil=True, error_model="numpy")
def project(
    powers: np.ndarray, scale: float, heights_m: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """From `[maps, z, x, y]`: mean over z, its height and its spread, and the maximum over y."""
    maps, heights, depths, widths = powers.shape
    cells = depths * widths
    top = np.zeros((maps, cells), np.float32)
    height_m, spread_m = np.zeros_like(top), np.zeros_like(top)
    side = np.empty((maps, depths, heights), np.float32)
    row, total = np.empty(cells, np.float32), np.empty(cells, np.float32)
    # The bits of positive floats sort as they do, and an integer maximum vectorises.
    row_bits, side_bits = row.view(np.int32).reshape(depths, widths), side.view(np.int32)
    middle_m, share = np.float32(heights_m.mean()), np.float32(1 / heights)
    for index in range(maps):
        mean, first, second = top[index], height_m[index], spread_m[index]
        total[:] = 1e-12
        for z in range(heights):
            layer, level_m = powers[index, z].reshape(cells), heights_m[z] - middle_m
            for cell in range(cells):
                row[cell] = min(layer[cell] * np.float32(scale), CEILING_POWER)
                mean[cell] += row[cell] * share
            for cell in range(cells):
                # Squaring sharpens a beam that is as tall as the room.
                weight = row[cell] * row[cell]
                total[cell] += weight
                first[cell] += weight * level_m
                second[cell] += weight * level_m * level_m
            for x in range(depths):
                highest = np.int32(0)
                for y in range(widths):
                    highest = max(highest, row_bits[x, y])
                side_bits[index, x, z] = highest
        for cell in range(cells):
            centre_m = first[cell] / total[cell]
            second[cell] = np.sqrt(max(second[cell] / total[cell] - centre_m**2, np.float32(0)))
            first[cell] = centre_m + middle_m
    shape = maps, depths, widths
    return top.reshape(shape), height_m.reshape(shape), spread_m.reshape(shape), side
