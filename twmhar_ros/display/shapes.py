"""Where someone may be, and how well each place has been seen, for every view to draw."""

from enum import IntEnum

import numpy as np

from twmhar_ros.imaging.coverage import COVERED_CHANCE, Coverage

# A bearing that is less sure than this, across the line of sight, is no bearing.
UNSURE_ACROSS_M = 1.0
MAX_HALF_ARC_RAD = np.radians(80)
POOR_CHANCE = 0.5


class Sight(IntEnum):
    """Worst first."""

    MASKED = 0
    UNSEEN = 1
    PARTLY = 2
    COVERED = 3


def sight(coverage: Coverage) -> np.ndarray:
    """The `Sight` of each cell."""
    levels = Sight.UNSEEN + np.digitize(coverage.chance, (POOR_CHANCE, COVERED_CHANCE))
    return np.where(coverage.masked, Sight.MASKED, levels)


def range_arc_m(position_m: np.ndarray, covariance_m2: np.ndarray) -> np.ndarray | None:
    """Points, `[n, 3]`, along which someone is whose range alone is known. Otherwise None."""
    range_m, bearing = np.hypot(*position_m[:2]), np.arctan2(position_m[1], position_m[0])
    across = np.array([-np.sin(bearing), np.cos(bearing)])
    variance_m2 = across @ covariance_m2[:2, :2] @ across
    if not variance_m2 >= UNSURE_ACROSS_M**2:
        return None
    half = min(MAX_HALF_ARC_RAD, 2 * np.sqrt(variance_m2) / max(range_m, 0.1))
    angles = bearing + np.linspace(-half, half, 33)
    height_m = np.full_like(angles, position_m[2])
    return np.column_stack([range_m * np.cos(angles), range_m * np.sin(angles), height_m])
