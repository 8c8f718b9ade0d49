"""Coverage as an occupancy grid: each cell is the chance in percent, or -1 in a masked zone."""

import array
import dataclasses
import math

import numpy as np
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from std_msgs.msg import Header

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.coverage import Coverage
from twmhar_ros.nodes import qos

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


class CoverageTopic:
    """Sends each change. It is latched, so it turns to zeros as soon as nothing is seen."""

    def __init__(self, node: Node) -> None:
        self._publisher = node.create_publisher(OccupancyGrid, "coverage", qos.LATCHED)
        self._sent: Coverage | None = None
        self._message = OccupancyGrid()

    def publish(self, coverage: Coverage | None, header: Header) -> OccupancyGrid:
        """Gives the grid that now holds."""
        before, self._sent = self._sent, coverage
        if coverage is not before:
            if coverage is None and before is not None:
                coverage = dataclasses.replace(before, chance=np.zeros_like(before.chance))
            self._message = coverage_to_message(coverage, header)  # type: ignore[arg-type]
            self._publisher.publish(self._message)
        return self._message
