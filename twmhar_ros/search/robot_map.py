"""The robot's own map: where it can drive, and where it can park against a wall."""

import math
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from PIL import Image
from pydantic import ConfigDict, Field
from scipy import ndimage

from twmhar_ros.errors import InputError
from twmhar_ros.search.poses import Pose, rotation
from twmhar_ros.search.records import look_up
from twmhar_ros.search.transforms import pose_from_message
from twmhar_ros.settings import Settings

MAP_TYPE = "nav_msgs/msg/OccupancyGrid"
UNKNOWN, FREE, WALL = 0, 1, 2
# Finer maps are thinned to about this, and larger ones until they have no more cells than this.
PLANNING_CELL_M = 0.1
MAX_PLANNING_CELLS = 1_000_000
MAX_MAP_CELLS = 64_000_000
# As in nav2's map server.
OCCUPIED_PERCENT = 65
FREE_PERCENT = 25
ROBOT_RADIUS_M = 0.3
# The robot's middle is this far from the wall when it is parked, and the antennas this far.
PARKED_M = 0.5
STAND_OFF_M = 0.1
PARKING_EVERY_M = 0.5
HALF_ARRAY_M = 0.8
# Evens out the steps of a wall that runs aslant of the cells.
SMOOTHING_M = 0.2


class MapFile(Settings):
    """What nav2's map saver writes beside the picture."""

    model_config = ConfigDict(extra="ignore")
    image: Path
    resolution: float = Field(gt=0)
    origin: tuple[float, float, float]
    negate: bool = False
    occupied_thresh: Annotated[float, Field(ge=0, le=1)] = 0.65
    free_thresh: Annotated[float, Field(ge=0, le=1)] = 0.196


class RobotMap:
    def __init__(self, origin: Pose, cell_m: float, cells: np.ndarray) -> None:
        """`cells` is `[x, y]` of UNKNOWN, FREE and WALL, from the corner at `origin`."""
        if not (cells.size and 1e-3 <= cell_m <= 10):
            raise InputError("the map is empty, or its cells are not from 1 mm to 10 m")
        step = max(
            round(PLANNING_CELL_M / cell_m), math.ceil(math.sqrt(cells.size / MAX_PLANNING_CELLS))
        )
        for axis in (0, 1):
            cells = np.maximum.reduceat(cells, np.arange(0, cells.shape[axis], step), axis)
        cells = np.pad(cells, [(0, max(0, 2 - count)) for count in cells.shape])
        self.origin, self.cell_m, self.cells = origin, cell_m * step, cells
        self._clearance_m = ndimage.distance_transform_edt(cells != WALL) * self.cell_m
        self._rooms = ndimage.label(cells == FREE)[0]
        self._lanes = ndimage.label((cells == FREE) & (self._clearance_m >= ROBOT_RADIUS_M))[0]
        self._parking, self._parking_lanes = self._find_parking()

    @classmethod
    def from_message(cls, message: Any) -> Self:
        """A `nav_msgs/OccupancyGrid`."""
        width, height = message.info.width, message.info.height
        if len(message.data) != width * height or width * height > MAX_MAP_CELLS:
            raise InputError(
                f"the map holds {len(message.data)} cells, where {width} x {height} are due and "
                f"the limit is {MAX_MAP_CELLS}"
            )
        percent = np.asarray(message.data, np.int8).reshape(height, width).T
        cells = _classes((percent >= 0) & (percent <= FREE_PERCENT), percent >= OCCUPIED_PERCENT)
        origin = pose_from_message(message.info.origin, "the map's origin")
        return cls(origin, message.info.resolution, cells)

    @classmethod
    def load(cls, path: Path) -> Self:
        file = MapFile.load(path)
        try:
            with Image.open(path.parent / file.image) as picture:
                grey = np.asarray(picture.convert("L"))[::-1].T
        except (OSError, ValueError, Image.DecompressionBombError) as error:
            raise InputError(f"{path}: image: {error}") from error
        taken = grey / np.float32(255) if file.negate else (255 - grey) / np.float32(255)
        # The saver paints unknown cells 205, whatever threshold it writes.
        free = (taken < file.free_thresh) & (grey != 205)
        return cls(
            Pose(*file.origin), file.resolution, _classes(free, taken > file.occupied_thresh)
        )

    def _find_parking(self) -> tuple[np.ndarray, np.ndarray]:
        beside = np.abs(self._clearance_m - PARKED_M) <= 0.51 * self.cell_m
        cells = np.argwhere(beside & (self._lanes > 0))
        if not (self.cells == WALL).any():
            cells = cells[:0]
        smooth_m = ndimage.gaussian_filter(self._clearance_m, SMOOTHING_M / self.cell_m)
        slope = np.column_stack([each[tuple(cells.T)] for each in np.gradient(smooth_m)])
        slope /= np.hypot(*slope.T)[:, None] + 1e-12
        # The wall must be straight for the array's whole width.
        along = slope[:, ::-1] * (1, -1) * HALF_ARRAY_M / self.cell_m
        ends_m = np.array(
            [look_up(self._clearance_m, cells + 0.5 + end, 0) for end in (along, -along)]
        )
        straight = (np.abs(ends_m - self._clearance_m[tuple(cells.T)]) < 1.1 * self.cell_m).all(
            axis=0
        )
        cells, slope = cells[straight], slope[straight]
        _, kept = np.unique(cells * self.cell_m // PARKING_EVERY_M, axis=0, return_index=True)
        cells, facing = cells[kept], -slope[kept]
        ahead_m = self._clearance_m[tuple(cells.T)] - self.cell_m / 2 - STAND_OFF_M
        places_m = self.origin.to_map((cells + 0.5) * self.cell_m + facing * ahead_m[:, None])
        facing = facing @ rotation(-self.origin.yaw_rad)
        poses = np.column_stack([places_m, np.arctan2(facing[:, 1], facing[:, 0])])
        return poses, self._lanes[tuple(cells.T)]

    def _at(self, grid: np.ndarray, places_m: np.ndarray) -> np.ndarray:
        return look_up(grid, self.origin.from_map(places_m) / self.cell_m, 0)

    def _under_robots(self, labels: np.ndarray, radars: list[Pose]) -> list[int]:
        behind_m = [(-back_m, 0) for back_m in np.arange(PARKED_M - STAND_OFF_M, 1.5, 0.1)]
        found = [self._at(labels, radar.to_map(behind_m)) for radar in radars]
        return [each[each > 0][0] for each in found if each.any()]

    def parking(self, radars: list[Pose]) -> np.ndarray:
        """`[n, 3]` of x, y and yaw: poses square to a wall, which one of the robots can reach."""
        return self._parking[np.isin(self._parking_lanes, self._under_robots(self._lanes, radars))]

    def is_open(self, places_m: np.ndarray, radars: list[Pose]) -> np.ndarray:
        """Floor that the robots have before their eyes, where a camera does better than a radar."""
        return np.isin(self._at(self._rooms, places_m), self._under_robots(self._rooms, radars))

    def is_wall(self, places_m: np.ndarray) -> np.ndarray:
        return self._at(self.cells, places_m) == WALL


def _classes(free: np.ndarray, wall: np.ndarray) -> np.ndarray:
    return np.where(wall, np.uint8(WALL), free.astype(np.uint8))
