"""Coverage as an occupancy grid: each cell is the chance in percent, or -1 in a masked zone."""

import array
import math

import numpy as np
from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Header

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.coverage import Coverage

MASKED = -1


def coverage_to_message(coverage: Coverage, header: Header) -> OccupancyGrid:
    # Rounded down, so that no place reads as covered before it is.
    percent = np.floor(100 * coverage.chance.astype(float) + 1e-5)
    cells = np.where(coverage.masked, MASKED, percent).astype(np.int8)
    grid = OccupancyGrid(header=header, data=array.array("b", cells.T.tobytes()))
    grid.info.resolution = float(coverage.cell_m)
    grid.info.width, grid.info.height = cells.shape
    grid.info.origin.position.x, grid.info.origin.position.y = map(float, coverage.origin_m)
    return grid


def coverage_from_message(grid: OccupancyGrid) -> Coverage:
    info, corner = grid.info, grid.info.origin.position
    if not grid.data or len(grid.data) != info.width * info.height:
        raise InputError(f"coverage holds {len(grid.data)} cells for {info.width} x {info.height}")
    if not (info.resolution > 0 and math.isfinite(info.resolution + corner.x + corner.y)):
        raise InputError("coverage has no usable resolution and origin")
    cells = np.frombuffer(grid.data, np.int8).reshape(info.height, info.width).T
    return Coverage((corner.x, corner.y), info.resolution, cells.clip(0, 100) / 100, cells < 0)
