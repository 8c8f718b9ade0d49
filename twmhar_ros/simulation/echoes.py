"""Sweeps from point scatterers, through a wall and with bounces off the room's surfaces."""

import math
from typing import NamedTuple

import numba
import numpy as np

from twmhar_ros.compiled import cached
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S
from twmhar_ros.radar.propagation import wall_excess_m


class Channel(NamedTuple):
    """Everything between the antennas and a scatterer."""

    start_frequency_hz: float
    step_hz: float
    samples: int
    transmitters: int
    beam_exponent: float  # an antenna's amplitude is the cosine off its axis to this power
    back_gain: float
    wall_thickness_m: float
    wall_permittivity: float
    wall_nepers: float  # one way, straight through
    mirror_signs: np.ndarray  # [paths, 3]: a point's image is sign * point + offset
    mirror_offsets_m: np.ndarray
    mirror_gains: np.ndarray  # complex [paths]; the first path is the direct one
    facing: complex = 1 + 0j  # the direction on the floor in which the antennas look


class Detours(NamedTuple):
    """Legs that go by way of something else. Each is a fixed part and a hop to the scatterer."""

    legs: np.ndarray  # [detours, antennas, real and imaginary, samples], as `point_legs` gives
    gains: np.ndarray  # complex [points, detours], of the hop
    lengths_m: np.ndarray  # [points, detours]
    growth_m: np.ndarray  # how much the hop grows during the sweep


def point_echoes(
    channel: Channel,
    antennas_m: np.ndarray,
    positions_m: np.ndarray,
    travel_m: np.ndarray,
    amplitudes: np.ndarray,
    detours: Detours | None = None,
) -> np.ndarray:
    """Sweeps `[tx, rx, samples]` from scatterers that each move by `travel_m` during the sweep.

    A sweep is the product of a Tx leg and an Rx leg, so summing the bounces on each leg gives
    every combination of bounces at the cost of one product.
    """
    legs = point_legs(channel, antennas_m, positions_m, travel_m)
    if detours:
        _add_detours(channel, legs, detours)
    weights = np.ones(legs.shape[:2], np.complex64)
    weights[:, : channel.transmitters] = amplitudes[:, None]
    return sum_of_products(legs, weights, channel.transmitters)


@cached(numba.njit, fastmath=True, nogil=True, error_model="numpy")
def point_legs(
    channel: Channel, antennas_m: np.ndarray, positions_m: np.ndarray, travel_m: np.ndarray
) -> np.ndarray:
    """From each antenna to each point, `[points, antennas, real and imaginary, samples]`."""
    index = np.arange(channel.samples).astype(np.float32)
    legs = np.zeros((len(positions_m), len(antennas_m), 2, channel.samples), np.float32)
    for point in range(len(positions_m)):
        for antenna in range(len(antennas_m)):
            for path in range(len(channel.mirror_gains)):
                gain, length_m, growth_m = _trace(
                    channel, path, antennas_m[antenna], positions_m[point], travel_m[point]
                )
                _add_tone(channel, legs[point, antenna], index, gain, length_m, growth_m)
    return legs


@cached(numba.njit, fastmath=True, nogil=True, error_model="numpy")
def sum_of_products(legs: np.ndarray, weights: np.ndarray, transmitters: int) -> np.ndarray:
    """Sweeps from `point_legs`, with a complex weight `[points, antennas]` on each leg."""
    points, antennas, _, samples = legs.shape
    receivers = antennas - transmitters
    total = np.zeros((transmitters, receivers, 2, samples), np.float32)
    weighted = np.empty((antennas, 2, samples), np.float32)
    for point in range(points):
        for antenna in range(antennas):
            leg, out, weight = legs[point, antenna], weighted[antenna], weights[point, antenna]
            for k in range(samples):
                out[0, k] = weight.real * leg[0, k] - weight.imag * leg[1, k]
                out[1, k] = weight.real * leg[1, k] + weight.imag * leg[0, k]
        for tx in range(transmitters):
            for rx in range(receivers):
                _add_product(total[tx, rx], weighted[tx], weighted[transmitters + rx])
    sweeps = np.empty((transmitters, receivers, samples), np.complex64)
    for tx in range(transmitters):
        for rx in range(receivers):
            for k in range(samples):
                sweeps[tx, rx, k] = complex(total[tx, rx, 0, k], total[tx, rx, 1, k])
    return sweeps


@cached(numba.njit, fastmath=True, nogil=True, error_model="numpy")
def _add_detours(channel: Channel, legs: np.ndarray, detours: Detours) -> None:
    index = np.arange(channel.samples).astype(np.float32)
    hop = np.empty((2, channel.samples), np.float32)
    for point in range(len(legs)):
        for detour in range(len(detours.legs)):
            hop[:] = 0
            gain, length_m = detours.gains[point, detour], detours.lengths_m[point, detour]
            _add_tone(channel, hop, index, gain, length_m, detours.growth_m[point, detour])
            for antenna in range(legs.shape[1]):
                _add_product(legs[point, antenna], detours.legs[detour, antenna], hop)


@numba.njit(inline="always", fastmath=True, error_model="numpy")
def _add_product(total: np.ndarray, first: np.ndarray, second: np.ndarray) -> None:
    for k in range(total.shape[1]):
        real = first[0, k] * second[0, k] - first[1, k] * second[1, k]
        imag = first[0, k] * second[1, k] + first[1, k] * second[0, k]
        total[0, k] += real
        total[1, k] += imag


@numba.njit(inline="always", fastmath=True, error_model="numpy")
def _trace(
    channel: Channel, path: int, antenna_m: np.ndarray, position_m: np.ndarray, travel_m: np.ndarray
) -> tuple[complex, float, float]:
    """One leg's gain, its optical length, and how much that grows during the sweep."""
    squared_m2 = growth_m2 = depth_m = 0.0
    reflects = True
    for axis, ahead in enumerate((channel.facing.real, channel.facing.imag, 0.0)):
        sign, offset_m = channel.mirror_signs[path, axis], channel.mirror_offsets_m[path, axis]
        step_m = sign * position_m[axis] + offset_m - antenna_m[axis]
        squared_m2 += step_m * step_m
        growth_m2 += step_m * sign * travel_m[axis]
        depth_m += step_m * ahead
        # A wall mirrors only what is on the antenna's side of it.
        sides_m2 = (2 * position_m[axis] - offset_m) * (2 * antenna_m[axis] - offset_m)
        reflects &= sign > 0 or axis == 2 or sides_m2 >= 0
    distance_m = math.sqrt(squared_m2) + 1e-6
    cosine = max(abs(depth_m) / distance_m, 1e-3)
    log_gain, length_m = channel.beam_exponent * math.log(np.float32(cosine)), distance_m
    if depth_m > 0:
        permittivity = channel.wall_permittivity
        length_m += wall_excess_m(cosine, channel.wall_thickness_m, permittivity)
        log_gain -= channel.wall_nepers * math.sqrt(permittivity / (permittivity - 1 + cosine**2))
    gain = math.exp(np.float32(log_gain)) / max(distance_m, 0.2) * reflects
    gain *= 1.0 if depth_m > 0 else channel.back_gain
    return channel.mirror_gains[path] * gain, length_m, growth_m2 / distance_m


@numba.njit(inline="always", fastmath=True, error_model="numpy")
def _add_tone(
    channel: Channel,
    leg: np.ndarray,
    index: np.ndarray,
    gain: complex,
    length_m: float,
    growth_m: float,
) -> None:
    """Adds gain * exp(2j pi f L / c), with polynomials that vectorise where sin and cos do not."""
    start = channel.start_frequency_hz / SPEED_OF_LIGHT_M_S
    step = channel.step_hz / SPEED_OF_LIGHT_M_S
    growth_m /= channel.samples
    constant = np.float32(start * length_m - math.floor(start * length_m))
    linear, square = np.float32(step * length_m + start * growth_m), np.float32(step * growth_m)
    real, imag = np.float32(gain.real), np.float32(gain.imag)
    for k in range(len(index)):
        cycles = constant + index[k] * (linear + index[k] * square)
        x = cycles - np.rint(cycles)
        x2 = x * x
        sin = x * (_S[0] + x2 * (_S[1] + x2 * (_S[2] + x2 * (_S[3] + x2 * _S[4]))))
        cos = _C[0] + x2 * (_C[1] + x2 * (_C[2] + x2 * (_C[3] + x2 * _C[4])))
        leg[0, k] += real * cos - imag * sin
        leg[1, k] += real * sin + imag * cos


# Least-squares fits of sin(2 pi x) and cos(2 pi x) for |x| <= 0.5, good to 0.0001.
_X = 0.5 * np.cos(np.linspace(0, np.pi, 64))
_S = tuple(np.polynomial.polynomial.polyfit(_X, np.sin(2 * np.pi * _X), 9)[1::2].astype(np.float32))
_C = tuple(np.polynomial.polynomial.polyfit(_X, np.cos(2 * np.pi * _X), 8)[::2].astype(np.float32))
