"""Echoes that take the long way round: by a piece of furniture, or by too many things to count."""

import math

import numpy as np

from twmhar_ros.radar.description import Sweep
from twmhar_ros.simulation.draws import log_uniform, random_phasors
from twmhar_ros.simulation.echoes import Detours
from twmhar_ros.simulation.scenario import NO_TAIL_DB
from twmhar_ros.simulation.walls import phasors

# Close to a large piece, a point's law would pass on more than a mirror does.
MAX_RELAY_GAIN = 0.7
# The diffuse field leaves a body in this many directions, each with its own Doppler shift.
TAIL_DIRECTIONS = 3
TAIL_ARRIVALS = 40
# `tail_db` holds at this range. A room's diffuse field falls off more slowly than the direct wave.
TAIL_RANGE_M = 4.0


class Reverberation:
    def __init__(
        self,
        rng: np.random.Generator,
        relays_m: np.ndarray,
        relay_amplitudes: np.ndarray,
        tail_db: float,
    ) -> None:
        """`relay_amplitudes` are the roots of the cross-sections that face the radar."""
        self.relays_m = relays_m
        # Little of a piece's echo is aimed at the radar, so it may pass on more than it sends back.
        aimed = np.exp(rng.normal(0, rng.uniform(0, 0.4), len(relays_m)))
        self._relay_gains_m = aimed * np.abs(relay_amplitudes) / math.sqrt(4 * np.pi)
        self._relay_phasors = random_phasors(rng, len(relays_m))
        count = 0 if tail_db == NO_TAIL_DB else TAIL_DIRECTIONS
        self._tail_gain = 10 ** (tail_db / 20) / math.sqrt(TAIL_DIRECTIONS * TAIL_ARRIVALS)
        self._leaving = _directions(rng, (count,))
        self._arriving = _directions(rng, (count, TAIL_ARRIVALS)) * [0.3, 1, 0.6]
        # Arrivals thin out, and so their energy falls by 1 / e in this much extra path.
        self._extra_m = 0.3 + rng.exponential(log_uniform(rng, 2, 6), (count, TAIL_ARRIVALS))
        self._arrival_gains = rng.normal(size=(count, TAIL_ARRIVALS, 2)) @ [1, 1j] / math.sqrt(2)

    def tail_legs(self, sweep: Sweep, antennas_m: np.ndarray, through: float) -> np.ndarray:
        """In the form of `point_legs`. `through` is the wall's gain, one way."""
        spread_m = self._arriving @ (antennas_m - antennas_m.mean(axis=0)).T
        arrivals = phasors(sweep, self._extra_m[..., None] + spread_m)
        legs = through * self._tail_gain * np.einsum("da,dans->dns", self._arrival_gains, arrivals)
        return np.stack([legs.real, legs.imag], axis=2).astype(np.float32)

    def detours(
        self,
        legs: np.ndarray,
        positions_m: np.ndarray,
        travel_m: np.ndarray,
        radar_m: np.ndarray,
        wavelength_m: float,
    ) -> Detours:
        """`legs` are those to the relays and then the tail's. `radar_m` is where it seems to be."""
        starts_m = np.concatenate([self.relays_m, np.full(self._leaving.shape, radar_m)])
        hops_m = positions_m[:, None] - starts_m
        lengths_m = np.sqrt(np.einsum("pdi,pdi->pd", hops_m, hops_m)) + 1e-6
        growth_m = np.einsum("pdi,pi->pd", hops_m, travel_m) / lengths_m
        relay_m, tail_m = lengths_m[:, : len(self.relays_m)], lengths_m[:, len(self.relays_m) :]
        relayed = self._relay_gains_m / np.hypot(relay_m, self._relay_gains_m / MAX_RELAY_GAIN)
        # The tail starts at the direct echo, and its phase follows the way that it leaves.
        turn_rad = 2 * np.pi * (positions_m @ self._leaving.T - tail_m) / wavelength_m
        diffuse = np.exp(1j * turn_rad) / np.sqrt(np.maximum(tail_m, 1) * TAIL_RANGE_M)
        gains = np.concatenate([relayed * self._relay_phasors, diffuse], axis=1)
        return Detours(legs, gains, lengths_m, growth_m)


def _directions(rng: np.random.Generator, shape: tuple[int, ...]) -> np.ndarray:
    vectors = rng.normal(size=(*shape, 3))
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
