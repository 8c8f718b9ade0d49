"""How people shade what stands behind them."""

import cmath
import math

import numba
import numpy as np

from twmhar_ros import skeleton as sk
from twmhar_ros.compiled import cached
from twmhar_ros.simulation.draws import log_uniform

# A body is a few round screens: the joint at each one's centre, its area in square metres, and
# how much of a breath it follows.
_JOINTS = [sk.SPINE, sk.THORAX, sk.RIGHT_KNEE, sk.LEFT_KNEE]
_AREAS_M2 = np.array([0.2, 0.2, 0.1, 0.1])
_BREATHES = np.array([1.0, 1.0, 0.0, 0.0])
TRUNK_RADIUS_M = 0.15
MAX_SHADE = 0.85


class Shade:
    def __init__(self, rng: np.random.Generator, strength: float, wavelength_m: float) -> None:
        self._areas_m2, self._wavelength_m = strength * _AREAS_M2, wavelength_m
        # A thin screen only dims the wave. A real body also delays what bends around it.
        self._twist_rad = rng.uniform(-1.2, 1.2) * (rng.random() < 0.6)
        self._softness = log_uniform(rng, 0.6, 2.5)

    def __call__(
        self,
        antennas_m: np.ndarray,
        targets_m: np.ndarray,
        joints_m: np.ndarray,
        breaths_m: np.ndarray,
    ) -> np.ndarray:
        """What is left of each leg, `[targets, antennas]`, behind people `[people, 17, 3]`."""
        swell = 1 + breaths_m[:, None] * _BREATHES / TRUNK_RADIUS_M
        return _left(
            antennas_m,
            targets_m,
            joints_m[:, _JOINTS].reshape(-1, 3),
            (self._areas_m2 * swell).ravel(),
            self._wavelength_m,
            self._softness,
            self._twist_rad,
        )


@cached(numba.njit, fastmath=True, nogil=True, error_model="numpy")
def _left(
    antennas_m: np.ndarray,
    targets_m: np.ndarray,
    screens_m: np.ndarray,
    areas_m2: np.ndarray,
    wavelength_m: float,
    softness: float,
    twist_rad: float,
) -> np.ndarray:
    """A screen takes the share of the first Fresnel zone that it covers."""
    left = np.ones((len(targets_m), len(antennas_m)), np.complex64)
    for target in range(len(targets_m)):
        for antenna in range(len(antennas_m)):
            ray_m = _between(antennas_m, antenna, targets_m, target)
            ray_m2, taken = _dot(ray_m, ray_m) + 1e-9, 0j
            for screen in range(len(screens_m)):
                screen_m = _between(antennas_m, antenna, screens_m, screen)
                share = _dot(ray_m, screen_m) / ray_m2
                if not 0 < share < 1:
                    continue
                zone_m2 = wavelength_m * math.sqrt(ray_m2) * share * (1 - share)
                miss_m2 = _dot(screen_m, screen_m) - share**2 * ray_m2
                zones = miss_m2 / (softness * zone_m2 / 2 + areas_m2[screen] / math.pi)
                if zones < 9:
                    covered = areas_m2[screen] / (math.pi * zone_m2 + areas_m2[screen])
                    # The shade sets in over the body's own depth.
                    covered *= min(1, (1 - share) * math.sqrt(ray_m2) / (2 * TRUNK_RADIUS_M))
                    taken += cmath.rect(covered * math.exp(-zones), twist_rad * (1 - zones))
            left[target, antenna] = 1 - taken / math.sqrt(1 + abs(taken / MAX_SHADE) ** 2)
    return left


@numba.njit(inline="always", fastmath=True)
def _between(starts: np.ndarray, i: int, ends: np.ndarray, j: int) -> tuple[float, float, float]:
    return ends[j, 0] - starts[i, 0], ends[j, 1] - starts[i, 1], ends[j, 2] - starts[i, 2]


@numba.njit(inline="always", fastmath=True)
def _dot(first: tuple[float, float, float], second: tuple[float, float, float]) -> float:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]
