"""Random draws that several parts of the simulator need."""

import math
from typing import TypeVar

import numpy as np

Value = TypeVar("Value")


def stated_or(stated: Value | None, drawn: Value) -> Value:
    """The draw is made either way, so stating one value changes no other."""
    return drawn if stated is None else stated


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


class Wander:
    """Smooth random signals of unit variance, defined at every time."""

    def __init__(self, rng: np.random.Generator, count: int, low_hz: float, high_hz: float) -> None:
        self._frequency_hz = np.exp(rng.uniform(np.log(low_hz), np.log(high_hz), (count, 4)))
        self._phase = rng.uniform(0, 2 * np.pi, (count, 4))

    def __call__(self, time_s: np.ndarray) -> np.ndarray:
        """Returns `[times, count]`."""
        phase = 2 * np.pi * self._frequency_hz * time_s[:, None, None] + self._phase
        return np.sin(phase).sum(axis=-1) / math.sqrt(2)

    def integral(self, time_s: np.ndarray) -> np.ndarray:
        """The signals summed over time, in seconds, with a mean of nothing."""
        turn_rad_s = 2 * np.pi * self._frequency_hz
        phase = turn_rad_s * time_s[:, None, None] + self._phase
        return -(np.cos(phase) / turn_rad_s).sum(axis=-1) / math.sqrt(2)


def random_phasors(rng: np.random.Generator, count: int) -> np.ndarray:
    return np.exp(2j * np.pi * rng.random(count))
