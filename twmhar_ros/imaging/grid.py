"""The box of cells on which heatmaps are formed."""

import math
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from twmhar_ros.radar.description import Area, Radar
from twmhar_ros.settings import Settings

# Slightly finer than the range resolution, so that no echo falls between two cells.
CELLS_PER_RANGE_RESOLUTION = 1.27
CELLS_ACROSS = 32
CELLS_UP = 6
MAX_CELLS = 1 << 19
CellCount = Annotated[int, Field(ge=1, le=4096)]


class Grid(Settings):
    area: Area
    cells: tuple[CellCount, CellCount, CellCount]

    @model_validator(mode="after")
    def _is_of_bounded_size(self) -> Self:
        if math.prod(self.cells) > MAX_CELLS:
            raise ValueError(
                f"{' x '.join(map(str, self.cells))} cells is past the limit of {MAX_CELLS}; "
                "watch a smaller area"
            )
        return self

    @classmethod
    def for_radar(cls, radar: Radar) -> Self:
        """An axis along which the antennas have no extent gets a single cell."""
        low_m, high_m = radar.area.x_m
        needed = (high_m - low_m) / radar.sweep.range_resolution_m * CELLS_PER_RANGE_RESOLUTION
        _, across, up = radar.antennas.aperture_m > radar.sweep.wavelength_m / 4
        cells = 8 * math.ceil(needed / 8), CELLS_ACROSS if across else 1, CELLS_UP if up else 1
        return cls.from_values({"area": radar.area, "cells": cells}, "the grid for area.x_m")

    @property
    def origin_m(self) -> np.ndarray:
        """The corner of the first cell."""
        return np.array([self.area.x_m[0], self.area.y_m[0], self.area.z_m[0]])

    @property
    def size_m(self) -> np.ndarray:
        return np.array([self.area.x_m[1], self.area.y_m[1], self.area.z_m[1]]) - self.origin_m

    @property
    def cell_m(self) -> np.ndarray:
        return self.size_m / self.cells

    @property
    def volume_shape(self) -> tuple[int, int, int]:
        """Volumes are `[z, x, y]`, so that each height is one top-down map."""
        return self.cells[2], self.cells[0], self.cells[1]

    def centres_m(self, axis: int) -> np.ndarray:
        return self.origin_m[axis] + (np.arange(self.cells[axis]) + 0.5) * self.cell_m[axis]

    def voxels_m(self) -> np.ndarray:
        """The centre of every voxel, `[z, x, y, 3]`."""
        z, x, y = np.meshgrid(*map(self.centres_m, (2, 0, 1)), indexing="ij")
        return np.stack([x, y, z], axis=-1)
