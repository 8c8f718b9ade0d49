"""Tells a spectrum from its mirror image, which is what swapping I and Q makes of it."""

import numpy as np

from twmhar_ros.radar.description import Radar

DECISIVE_DB = 6.0
# A converter's offset leaks into the first bin on both sides.
FIRST_BIN = 2


def mirror_excess_db(profile_power: np.ndarray, radar: Radar) -> float:
    """How much stronger the echoes just below range zero are than those just above it.

    The antennas' coupling and the nearest things are the strongest that a radar hears, and nothing
    is nearer than zero. A far echo shares its bin with a negative range, so those in the area
    count for nothing, and others for less the farther below zero they would be.
    """
    sweep = radar.sweep
    past_area = sweep.samples - int(radar.area.x_m[1] / sweep.range_resolution_m)
    bins = np.arange(FIRST_BIN, min(sweep.samples // 4, past_area))
    above, below = (profile_power[side] @ bins**-2.0 + 1e-300 for side in (bins, -bins))
    return float(10 * np.log10(below / above))
