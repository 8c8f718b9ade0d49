"""Things that move or change, and are not people. Each has a `place` on the floor, x + iy."""

import math

import numpy as np

from twmhar_ros.simulation.crowd import Floor
from twmhar_ros.simulation.draws import Wander, log_uniform, random_phasors

Scatterers = tuple[np.ndarray, np.ndarray]  # positions in metres, and complex amplitudes


class Fan:
    """From a trembling housing to a ceiling fan. The frame rate aliases its blades."""

    def __init__(self, rng: np.random.Generator, floor: Floor, ceiling_m: float) -> None:
        self.place, overhead = floor.draw(rng), rng.random() < 0.15
        height_m = ceiling_m - 0.3 if overhead else rng.uniform(0.3, 1.6)
        self._hub_m = np.array([self.place.real, self.place.imag, height_m])
        self._radius_m = rng.uniform(0.4, 0.6) if overhead else log_uniform(rng, 0.004, 0.25)
        self._rate_hz = rng.uniform(1.5, 5) if overhead else rng.uniform(2, 25)
        blades = int(rng.integers(1, 6))
        self._blade_rad = 2 * np.pi * (np.arange(blades) / blades + rng.random())
        self._tilt_rad, self._facing_rad = np.pi / 2 * overhead, rng.uniform(0, 2 * np.pi)
        self._sweep_rad = rng.uniform(0.3, 0.9) * (not overhead and rng.random() < 0.3)
        self._sweep_hz = rng.uniform(0.05, 0.15)
        self._amplitudes = rng.normal(1, 0.1, blades) * log_uniform(rng, 0.03, 0.5) + 0j

    def scatterers(self, time_s: float) -> Scatterers:
        angle = 2 * np.pi * self._rate_hz * time_s + self._blade_rad
        facing = self._facing_rad + self._sweep_rad * math.sin(2 * np.pi * self._sweep_hz * time_s)
        flat = (np.sin(angle) * math.sin(self._tilt_rad) + 1j * np.cos(angle)) * np.exp(1j * facing)
        up = np.sin(angle) * math.cos(self._tilt_rad)
        blades_m = self._radius_m * np.column_stack([flat.real, flat.imag, up])
        return self._hub_m + blades_m, self._amplitudes


class Machine:
    """A fridge or a pump: a large housing that trembles at a motor's speed."""

    def __init__(self, rng: np.random.Generator, floor: Floor) -> None:
        self.place = floor.draw(rng)
        self._place_m = np.array([[self.place.real, self.place.imag, rng.uniform(0.2, 1.4)]])
        self._swing_m = rng.normal(size=3) * log_uniform(rng, 5e-5, 1e-3)
        self._rate_hz, self._load = rng.uniform(8, 60), Wander(rng, 1, 0.02, 0.3)
        self._amplitudes = random_phasors(rng, 1) * log_uniform(rng, 0.5, 3)

    def scatterers(self, time_s: float) -> Scatterers:
        # A motor's speed varies with its load, by about one part in 500.
        slipped_s = time_s + 0.002 * self._load.integral(np.array([time_s]))[0, 0]
        swing = math.sin(2 * np.pi * self._rate_hz * slipped_s)
        return self._place_m + swing * self._swing_m, self._amplitudes


class Curtain:
    """A faint sheet in a draught. Each part of it sways in its own way, with no rhythm."""

    PARTS = 6

    def __init__(self, rng: np.random.Generator, floor: Floor) -> None:
        along = np.exp(1j * rng.uniform(0, np.pi))
        self.place = floor.draw(rng)
        flat = self.place + along * rng.uniform(-0.6, 0.6, self.PARTS)
        self._places_m = np.column_stack([flat.real, flat.imag, rng.uniform(0.5, 2.2, self.PARTS)])
        self._sway_m = np.array([-along.imag, along.real, 0]) * log_uniform(rng, 0.003, 0.04)
        self._draught = Wander(rng, self.PARTS, 0.05, 1.0)
        rcs_m2 = log_uniform(rng, 0.0003, 0.01)
        self._amplitudes = random_phasors(rng, self.PARTS) * math.sqrt(rcs_m2 / self.PARTS)

    def scatterers(self, time_s: float) -> Scatterers:
        return self._places_m + self._draught(np.array([time_s])).T * self._sway_m, self._amplitudes


class Flicker:
    """An obstacle that stays where it is, and whose echo swells and fades at every rate."""

    def __init__(self, rng: np.random.Generator, floor: Floor) -> None:
        self.place = floor.draw(rng)
        self._place_m = np.array([[self.place.real, self.place.imag, rng.uniform(0.3, 1.8)]])
        self._amplitudes = random_phasors(rng, 1) * log_uniform(rng, 0.5, 4)
        self._depth, self._noise = log_uniform(rng, 0.003, 0.05), Wander(rng, 12, 0.05, 40)

    def scatterers(self, time_s: float) -> Scatterers:
        swell = self._depth * self._noise(np.array([time_s])).sum() / math.sqrt(12)
        return self._place_m, self._amplitudes * (1 + swell)


Nuisance = Fan | Machine | Curtain | Flicker
