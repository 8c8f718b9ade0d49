"""How well each place in the area has been seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.sight import NEAR_FIELD_M
from twmhar_ros.imaging.zones import Zone, in_zones
from twmhar_ros.radar.description import Radar

# A place is covered once a shallow breath there would have been found with this chance.
COVERED_CHANCE = 0.95
CELL_M = 0.25
MAX_CELLS_ALONG = 200
SHALLOW_BREATH_M = 0.004  # from peak to peak
# At short wavelengths a breath's power spreads into harmonics, and its line gets only this share.
MAX_LINE_SHARE = 0.15
# The rest is a logistic fit to simulated people, which `bench/coverage.py` checks. A margin is
# a breath's energy in dB, if the chest were as large as the room's larger echoes. It falls with
# this power of range and of the cosine off the axis.
RANGE_EXPONENT, COSINE_EXPONENT = 4.7, 5.4
# Upright and on the floor: the margin at which half are found, and the log odds for each dB more.
POSTURES = ((24.0, 0.179), (34.2, 0.146))


@dataclass(frozen=True, eq=False)
class Coverage:
    """Square cells on the floor, in the radar's axes."""

    origin_m: tuple[float, float]  # the corner of the first cell
    cell_m: float
    chance: np.ndarray  # [x, y]: that a shallow breath there would have been found by now
    masked: np.ndarray  # [x, y]: in a masked zone, where the chance is always 0

    @property
    def share(self) -> float:
        """The share of the area that is covered, with each cell counted by its chance."""
        return float(self.chance.mean())

    @property
    def chance_of_finding(self) -> float:
        """For someone who is anywhere in the area but in a masked zone."""
        return float(self.chance.sum() / max(1, np.count_nonzero(~self.masked)))

    def chance_at(self, place_m: np.ndarray) -> float:
        """In the cell that holds a place, or the nearest."""
        cell = ((place_m[:2] - self.origin_m) / self.cell_m).astype(int)
        return float(self.chance[*cell.clip(0, np.array(self.chance.shape) - 1)])

    def centres_m(self, axis: int) -> np.ndarray:
        return self.origin_m[axis] + (np.arange(self.chance.shape[axis]) + 0.5) * self.cell_m


class CoverageModel:
    def __init__(self, radar: Radar, grid: Grid) -> None:
        """Maps of disturbance will come on `grid`, which holds the area."""
        area, centre_m = radar.area, radar.antennas.positions_m.mean(axis=0)
        self._origin_m = area.x_m[0], area.y_m[0]
        sizes_m = np.diff([area.x_m, area.y_m])[:, 0]
        self._cell_m = max(min(CELL_M, sizes_m.min() / 4), sizes_m.max() / MAX_CELLS_ALONG)
        cells = np.maximum(np.rint(sizes_m / self._cell_m), 1).astype(int)
        self.places_m = (np.indices(cells).transpose(1, 2, 0) + 0.5) * self._cell_m + self._origin_m
        offsets_m = self.places_m - centre_m[:2]
        range_m = np.linalg.norm(offsets_m, axis=-1) + 1e-6
        cosine = np.maximum(offsets_m[..., 0] / range_m, 0.05)
        turn_rad = 2 * math.pi * SHALLOW_BREATH_M / radar.sweep.wavelength_m
        self._gain_db = 10 * np.log10(
            min(turn_rad**2 / 2, MAX_LINE_SHARE)
            * cosine**COSINE_EXPONENT
            / np.maximum(range_m, NEAR_FIELD_M) ** RANGE_EXPONENT
        )
        # With no bearing, whatever disturbs one place disturbs all at its range.
        seen_m = self.places_m.copy()
        if grid.cells[1] == 1:
            seen_m[..., 0] = centre_m[0] + range_m
        index = ((seen_m - grid.origin_m[:2]) / grid.cell_m[:2]).astype(int)
        self._cells = tuple(index.clip(0, np.array(grid.cells[:2]) - 1).transpose(2, 0, 1))

    def coverage(
        self,
        strength_db: float,
        disturbance: np.ndarray,
        rates_share: float,
        zones: Sequence[Zone],
    ) -> Coverage:
        """`strength_db` is of the room's echoes, over the noise that the time watched has left.

        `disturbance` is by how much more than noise each place hides a breath, and `rates_share`
        is the share of breathing rates that could have shown yet.
        """
        margin_db = strength_db + self._gain_db - 10 * np.log10(disturbance[self._cells])
        chances = [expit(slope * (margin_db - half_db)) for half_db, slope in POSTURES]
        masked = in_zones(self.places_m, zones)
        chance = rates_share * np.mean(chances, axis=0) * ~masked
        return Coverage(self._origin_m, self._cell_m, chance.astype(np.float32), masked)
