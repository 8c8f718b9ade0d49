"""Where a radar stands on the map."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

# About twice the error expected of a parking pose. Poses nearer than this are one viewpoint.
SAME_PLACE_M = 0.3
SAME_HEADING_RAD = math.radians(4)


def rotation(angle_rad: float) -> np.ndarray:
    cosine, sine = math.cos(angle_rad), math.sin(angle_rad)
    return np.array([[cosine, -sine], [sine, cosine]])


@dataclass(frozen=True)
class Pose:
    """Level axes on the map, with yaw anticlockwise from the map's x."""

    x_m: float
    y_m: float
    yaw_rad: float
    z_m: float = 0.0

    @property
    def place_m(self) -> np.ndarray:
        return np.array([self.x_m, self.y_m])

    def to_map(self, points_m: ArrayLike) -> np.ndarray:
        """`[..., 2]` in these axes, as places on the map."""
        return np.asarray(points_m) @ rotation(-self.yaw_rad) + self.place_m

    def from_map(self, points_m: ArrayLike) -> np.ndarray:
        return (np.asarray(points_m) - self.place_m) @ rotation(self.yaw_rad)

    def distance_m(self, other: "Pose") -> float:
        return math.hypot(other.x_m - self.x_m, other.y_m - self.y_m)

    def turn_rad(self, other: "Pose") -> float:
        """The short way round to the other's heading."""
        return math.remainder(other.yaw_rad - self.yaw_rad, math.tau)

    def is_near(self, other: "Pose") -> bool:
        return (
            self.distance_m(other) <= SAME_PLACE_M and abs(self.turn_rad(other)) <= SAME_HEADING_RAD
        )

    def towards(self, other: "Pose", share: float) -> "Pose":
        return Pose(
            self.x_m + share * (other.x_m - self.x_m),
            self.y_m + share * (other.y_m - self.y_m),
            self.yaw_rad + share * self.turn_rad(other),
            self.z_m + share * (other.z_m - self.z_m),
        )


@dataclass(frozen=True)
class PoseError:
    """The standard deviations of a parking pose: along each axis, and of its heading."""

    place_m: float = 0.1
    heading_rad: float = math.radians(2)
