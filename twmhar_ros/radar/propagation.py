"""The length of a ray's path through a wall, for imaging and simulation alike."""

import math

import numba
import numpy as np

from twmhar_ros.compiled import cached


@numba.njit(inline="always", fastmath=True, error_model="numpy")
def wall_excess_m(cosine: float, thickness_m: float, permittivity: float) -> float:
    """Optical path that a slab adds to a ray meeting it at `cosine` to its normal.

    This is Snell's law for a plane wave. It is within a few millimetres of Fermat's exact path
    for targets more than a few wall thicknesses away.
    """
    return thickness_m * (math.sqrt(permittivity - 1 + cosine * cosine) - cosine)


@cached(numba.vectorize)
def optical_path_m(
    depth_m: float, sideways_m: float, thickness_m: float, permittivity: float
) -> float:
    """One-way path to a point `depth_m` ahead that is reached through `thickness_m` of wall."""
    straight_m = max(math.hypot(depth_m, sideways_m), 1e-6)
    return straight_m + wall_excess_m(abs(depth_m) / straight_m, thickness_m, permittivity)


def far_face_path_m(
    separation_m: np.ndarray,
    distance_m: np.ndarray | float,
    thickness_m: np.ndarray | float,
    permittivity: np.ndarray | float,
) -> np.ndarray:
    """Optical path of the echo of a wall's far face, between antennas this far apart.

    So near the wall no wave is plane, so this finds the ray that obeys Snell's law.
    """

    def cosines(sine: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.sqrt(1 - sine**2), np.sqrt(permittivity - sine**2)

    # The sine of the ray's angle in the air, by halving.
    sine = np.full(np.broadcast(separation_m, distance_m, thickness_m, permittivity).shape, 0.5)
    for halving in range(2, 14):
        in_air, in_wall = cosines(sine)
        sideways_m = 2 * sine * (distance_m / in_air + thickness_m / in_wall)
        sine += np.where(sideways_m < separation_m, 0.5**halving, -(0.5**halving))
    in_air, in_wall = cosines(sine)
    return sine * separation_m + 2 * (distance_m * in_air + thickness_m * in_wall)
