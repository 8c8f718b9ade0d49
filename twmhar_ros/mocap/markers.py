"""What every motion-capture file comes down to: named points over time."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Markers:
    times_s: np.ndarray  # on the file's own clock
    names: list[str]
    positions: np.ndarray  # [times, names, 3] in the file's units, NaN where hidden
    units: str | None  # None where the file does not say


def without_zeros(positions: np.ndarray) -> np.ndarray:
    """Some systems write a hidden marker as the origin."""
    hidden = ~positions.any(axis=-1) | ~np.isfinite(positions).all(axis=-1)
    positions[hidden] = np.nan
    return positions
