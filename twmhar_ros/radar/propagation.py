"""The length of a ray's path through a wall, for imaging and simulation alike."""

import math

import numba


@numba.njit(inline="always", fastmath=True, error_model="numpy")
def wall_excess_m(cosine: float, thickness_m: float, permittivity: float) -> float:
    """Optical path that a slab adds to a ray meeting it at `cosine` to its normal.

    This is Snell's law for a plane wave. It is within a few millimetres of Fermat's exact path
    for targets more than a few wall thicknesses away.
    """
    return thickness_m * (math.sqrt(permittivity - 1 + cosine * cosine) - cosine)


@numba.vectorize(cache=True)
def optical_path_m(
    depth_m: float, sideways_m: float, thickness_m: float, permittivity: float
) -> float:
    """One-way path to a point `depth_m` ahead that is reached through `thickness_m` of wall."""
    straight_m = max(math.hypot(depth_m, sideways_m), 1e-6)
    return straight_m + wall_excess_m(abs(depth_m) / straight_m, thickness_m, permittivity)
