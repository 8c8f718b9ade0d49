"""Masked zones: rectangles on the floor in which nobody is reported."""

from collections.abc import Sequence

import numpy as np

from twmhar_ros.errors import InputError

Zone = tuple[float, float, float, float]


def zones_from(values: Sequence[float]) -> list[Zone]:
    """Reads x low, x high, y low and y high, in metres, for each zone in turn."""
    if len(values) % 4:
        raise InputError(
            f"a masked zone is 4 numbers, x low, x high, y low, y high; got {len(values)}"
        )
    zones = [
        (values[i], values[i + 1], values[i + 2], values[i + 3]) for i in range(0, len(values), 4)
    ]
    for zone in zones:
        if not (zone[0] < zone[1] and zone[2] < zone[3]):
            raise InputError(f"the masked zone {list(zone)} is not x low, x high, y low, y high")
    return zones


def in_zones(places_m: np.ndarray, zones: Sequence[Zone]) -> np.ndarray:
    """`places_m` has x and y first on its last axis."""
    x_m, y_m = places_m[..., 0], places_m[..., 1]
    inside = np.zeros(x_m.shape, bool)
    for x0, x1, y0, y1 in zones:
        inside |= (x0 <= x_m) & (x_m <= x1) & (y0 <= y_m) & (y_m <= y1)
    return inside
