"""Finds range zero and the wall from the nearest echoes, once the array is in focus.

A delay alone cannot tell a longer cable from a farther wall, or a thicker wall from a denser one.
How the delay grows with the distance between transmitter and receiver can.
"""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import scipy.optimize
from scipy.ndimage import maximum_filter1d

from twmhar_ros.imaging.calibration.errors import ChannelErrors
from twmhar_ros.imaging.calibration.gates import Gate
from twmhar_ros.radar.description import Radar, Wall
from twmhar_ros.radar.propagation import far_face_path_m

# A peak this far below one nearby is its sidelobe, and this far below the strongest is nothing.
SIDELOBE_DB, SIDELOBE_BINS, FAINTEST_DB = 22.0, 6, 40.0
BINS_BEFORE = 5
FARTHEST_WALL_M = 1.0
DISTANCE_STEPS, STARTS_REFINED = 24, 4
# A wall disagrees with the stated one if it, or its far face, is this many range cells from it.
DISAGREES_BINS = 1 / 3
MAX_OPTICAL_THICKNESS_M = 2.5
PERMITTIVITIES = np.geomspace(1.3, 20, 80)
# The share of the echo, where a model puts it, that the model must account for.
MIN_EXPLAINED = 0.6
# The near face and the far one must be this many range cells apart.
MIN_THICKNESS_BINS = 2.0
# How much the near face's path must grow across the array for its distance to show.
MIN_GROWTH_WAVELENGTHS = 0.5


@dataclass(frozen=True)
class NearEchoes:
    offset_m: float | None = None  # the path that the cables add to every channel
    distance_m: float | None = None  # of the wall, as x
    optical_m: float | None = None  # its thickness times the root of its permittivity
    wall: Wall | None = None  # if those two can be told apart


def separations_m(radar: Radar) -> np.ndarray:
    return np.linalg.norm(np.array(radar.antennas.tx)[:, None] - radar.antennas.rx, axis=-1)


def first_echo_bin(still: np.ndarray, radar: Radar) -> int:
    reach = round(radar.sweep.max_range_m / radar.sweep.range_resolution_m)
    bins = np.arange(-min(BINS_BEFORE, reach // 8), reach * 3 // 4)
    power = np.square(np.abs(still)).sum(axis=(0, 1))[bins]
    is_echo = (
        (power == maximum_filter1d(power, 3))
        & (power * 10 ** (SIDELOBE_DB / 10) > maximum_filter1d(power, 2 * SIDELOBE_BINS + 1))
        & (power * 10 ** (FAINTEST_DB / 10) > power.max())
    )
    return int(bins[is_echo.argmax()])


def read_near_echoes(still: np.ndarray, radar: Radar, errors: ChannelErrors) -> NearEchoes:
    return _Fit(still, radar, errors).result()


class _Fit:
    def __init__(self, still: np.ndarray, radar: Radar, errors: ChannelErrors) -> None:
        self._radar, self._apart_m = radar, separations_m(radar).ravel()
        self._front_m = float(radar.antennas.positions_m[:, 0].mean())
        self._nearness = 1 / (self._apart_m + radar.sweep.wavelength_m)
        self._bin_m = 2 * radar.sweep.range_resolution_m
        self._stated_m = radar.wall.distance_m - self._front_m if radar.wall else 0
        self._farthest_m = max(FARTHEST_WALL_M, 1.5 * self._stated_m)
        self._first = first_echo_bin(still, radar)
        reach_bins = 2 * (self._farthest_m + MAX_OPTICAL_THICKNESS_M) / self._bin_m
        bins = min(2 * BINS_BEFORE + math.ceil(reach_bins), radar.sweep.samples)
        self._gate = Gate(radar.sweep, bins)
        near = self._gate.cut(still, self._first - BINS_BEFORE) / errors.response(self._gate)
        self._near = near.reshape(-1, bins) / (np.linalg.norm(near) or 1)

    def result(self) -> NearEchoes:
        seen_m = self._first * self._bin_m
        steps_m = seen_m - self._apart_m.mean() + np.linspace(-2, 2, 33) * self._bin_m
        coupling_m = min(steps_m, key=lambda offset_m: self._misfit([self._apart_m + offset_m]))
        coupling = [self._apart_m + coupling_m]
        if np.ptp(self._apart_m) > MIN_GROWTH_WAVELENGTHS * self._radar.sweep.wavelength_m:
            distance_m, offset_m, direct_m = self._near_face(coupling_m, seen_m)
            # A tape measure is finer than the echo, which overlaps the coupling.
            if (
                self._stated_m
                and abs(distance_m - self._stated_m) < DISAGREES_BINS * self._bin_m / 2
            ):
                distance_m = self._stated_m
                offset_m, direct_m = self._least(
                    lambda both: self._near_misfit([distance_m, *both]), np.array([offset_m] * 2)
                ).x.tolist()
            paths_m = [self._apart_m + direct_m, self._face_m(distance_m) + offset_m]
            if self._explained(self._rest(coupling), self._rest(paths_m), paths_m[1]):
                far_face = self._far_face(distance_m, offset_m, paths_m)
                return NearEchoes(offset_m, round(self._front_m + distance_m, 3), *far_face)
        is_direct = self._explained(self._near, self._rest(coupling), coupling[0])
        return NearEchoes(float(coupling_m) if is_direct else None)

    def _face_m(self, distance_m: float) -> np.ndarray:
        return np.hypot(self._apart_m, 2 * distance_m)

    def _near_face(self, coupling_m: float, seen_m: float) -> tuple[float, float, float]:
        """Its distance, and the path that is added to its echo and to the coupling."""
        starts = []
        # Phase makes the misfit ripple with distance, and most of all near the antennas.
        for distance_m in np.geomspace(0.03, self._farthest_m, DISTANCE_STEPS):
            # The first echo is either the coupling or the wall itself.
            for offset_m in (coupling_m, seen_m - self._face_m(distance_m).mean()):
                starts.append(np.array([distance_m, offset_m, offset_m]))
        starts.sort(key=self._near_misfit)
        fits = [self._least(self._near_misfit, start) for start in starts[:STARTS_REFINED]]
        distance_m, offset_m, direct_m = min(fits, key=lambda fit: fit.fun).x.tolist()
        return abs(distance_m), offset_m, direct_m

    def _near_misfit(self, values: Iterable[float]) -> float:
        distance_m, offset_m, direct_m = values
        return self._misfit([self._apart_m + direct_m, self._face_m(distance_m) + offset_m])

    def _least(self, misfit: Callable, start_m: np.ndarray) -> scipy.optimize.OptimizeResult:
        steps_m = np.eye(len(start_m) + 1, len(start_m), -1) * self._radar.sweep.wavelength_m / 8
        options = {"initial_simplex": start_m + steps_m, "xatol": 1e-3, "fatol": 1e-4}
        return scipy.optimize.minimize(misfit, start_m, method="Nelder-Mead", options=options)

    def _far_face(
        self, distance_m: float, offset_m: float, nearer: list[np.ndarray]
    ) -> tuple[float | None, Wall | None]:
        rest, apart_m = self._rest(nearer), self._apart_m
        steps = 8 * self._gate.bins
        profiles = np.fft.fft(rest * self._gate.window, steps)
        optical_m = np.arange(self._bin_m / 2, MAX_OPTICAL_THICKNESS_M, self._bin_m / 16)
        thickness_m = optical_m[:, None] / np.sqrt(PERMITTIVITIES)
        distinct_m, which = np.unique(apart_m.round(4), return_inverse=True)
        paths_m = (
            offset_m
            + far_face_path_m(
                distinct_m, distance_m, thickness_m[..., None], PERMITTIVITIES[:, None]
            )[..., which]
        )
        # Each channel's profile at the nearest step, turned on by the rest of the path.
        step_m, sweep = self._bin_m / 8, self._radar.sweep
        nearest = np.rint(paths_m / step_m).astype(int)
        turns = paths_m / sweep.wavelength_m - nearest * self._gate.bins / 2 / steps
        echoes = profiles[np.arange(len(apart_m)), nearest % steps] * np.exp(-2j * np.pi * turns)
        strength = np.abs(echoes.mean(axis=-1)) ** 2
        share = strength / np.square(np.abs(echoes)).mean(axis=-1)
        rows, columns = np.arange(len(optical_m)), strength.argmax(axis=1)
        best = strength[rows, columns]
        # Later peaks are the wave's further bounces inside, and the room.
        is_face = (
            (best == maximum_filter1d(best, 17))
            & (share[rows, columns] > MIN_EXPLAINED)
            & (optical_m > MIN_THICKNESS_BINS * sweep.range_resolution_m)
        )
        if not is_face.any():
            return None, None
        is_face &= best * 10 ** (SIDELOBE_DB / 10) > best[is_face].max()
        row = is_face.argmax()
        if columns[row] in (0, len(PERMITTIVITIES) - 1):
            return float(optical_m[row]), None
        return float(optical_m[row]), Wall(
            distance_m=round(self._front_m + distance_m, 3),
            thickness_m=round(thickness_m[row, columns[row]], 3),
            permittivity=round(PERMITTIVITIES[columns[row]], 2),
        )

    def _rest(self, paths_m: list[np.ndarray]) -> np.ndarray:
        """What is left after echoes with these paths, which may fade across the array."""
        shapes = [
            self._gate.phasors(each) * self._gate.window * fading[:, None]
            for each in paths_m
            for fading in (np.ones(len(each)), self._nearness)
        ]
        basis, near = np.reshape(shapes, (len(shapes), -1)), self._near.ravel()
        amounts = np.linalg.lstsq(basis.conj() @ basis.T, basis.conj() @ near, rcond=1e-7)[0]
        return (near - amounts @ basis).reshape(self._near.shape)

    def _misfit(self, paths_m: list[np.ndarray]) -> float:
        return math.log(np.linalg.norm(self._rest(paths_m)) + 1e-9)

    def _explained(self, before: np.ndarray, after: np.ndarray, paths_m: np.ndarray) -> bool:
        undo = self._gate.phasors(-paths_m)
        was, left = (np.linalg.norm((each * undo).sum(axis=1)) ** 2 for each in (before, after))
        return bool(left < (1 - MIN_EXPLAINED) * was)
