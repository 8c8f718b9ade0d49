"""How well each place in the area has been seen."""

from dataclasses import dataclass

import numpy as np

# A place is covered once a shallow breath there would have been found with this chance.
COVERED_CHANCE = 0.95


@dataclass(frozen=True, eq=False)
class Coverage:
    """Square cells on the floor, in the radar's axes."""

    origin_m: tuple[float, float]  # the corner of the first cell
    cell_m: float
    chance: np.ndarray  # [x, y]: that a shallow breath there would have been found by now
    masked: np.ndarray  # [x, y]: in a masked zone, where the chance is always 0

    @property
    def share(self) -> float:
        """The share of the area that is covered."""
        return float(np.mean(self.chance >= COVERED_CHANCE))

    def centres_m(self, axis: int) -> np.ndarray:
        return self.origin_m[axis] + (np.arange(self.chance.shape[axis]) + 0.5) * self.cell_m
