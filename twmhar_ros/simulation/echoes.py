"""Sweeps from point scatterers, through a wall and with bounces off the room's surfaces."""

import math
from typing import NamedTuple

import numba
import numpy as np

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


@numba.njit(cache=True, fastmath=True, nogil=True, error_model="numpy")
def point_echoes(
    channel: Channel,
    antennas_m: np.ndarray,
    positions_m: np.ndarray,
    travel_m: np.ndarray,
    amplitudes: np.ndarray,
) -> np.ndarray:
    """Sweeps `[tx, rx, samples]` from scatterers that each move by `travel_m` during the sweep.

    A sweep is the product of a Tx leg and an Rx leg, so summing the bounces on each leg gives
    every combination of bounces at the cost of one product.
    """
    transmitters, samples = channel.transmitters, channel.samples
    receivers = len(antennas_m) - transmitters
    index = np.arange(samples).astype(np.float32)
    legs = np.empty((len(antennas_m), 2, samples), np.float32)
    total = np.zeros((transmitters, receivers, 2, samples), np.float32)
    for point in range(len(positions_m)):
        if not amplitudes[point]:
            continue
        legs[:] = 0
        for antenna in range(len(antennas_m)):
            amplitude = amplitudes[point] if antenna < transmitters else 1 + 0j
            for path in range(len(channel.mirror_gains)):
                gain, length_m, growth_m = _trace(
                    channel, path, antennas_m[antenna], positions_m[point], travel_m[point]
                )
                _add_tone(channel, legs[antenna], index, amplitude * gain, length_m, growth_m)
        for tx in range(transmitters):
            for rx in range(receivers):
                out, back, sweep = legs[tx], legs[transmitters + rx], total[tx, rx]
                for k in range(samples):
                    sweep[0, k] += out[0, k] * back[0, k] - out[1, k] * back[1, k]
                    sweep[1, k] += out[0, k] * back[1, k] + out[1, k] * back[0, k]
    sweeps = np.empty((transmitters, receivers, samples), np.complex64)
    for tx in range(transmitters):
        for rx in range(receivers):
            for k in range(samples):
                sweeps[tx, rx, k] = complex(total[tx, rx, 0, k], total[tx, rx, 1, k])
    return sweeps


@numba.njit(inline="always", fastmath=True, error_model="numpy")
def _trace(
    channel: Channel, path: int, antenna_m: np.ndarray, position_m: np.ndarray, travel_m: np.ndarray
) -> tuple[complex, float, float]:
    """One leg's gain, its optical length, and how much that grows during the sweep."""
    squared_m2 = growth_m2 = depth_m = 0.0
    for axis in (2, 1, 0):
        sign = channel.mirror_signs[path, axis]
        depth_m = sign * position_m[axis] + channel.mirror_offsets_m[path, axis] - antenna_m[axis]
        squared_m2 += depth_m * depth_m
        growth_m2 += depth_m * sign * travel_m[axis]
    distance_m = math.sqrt(squared_m2) + 1e-6
    cosine = max(abs(depth_m) / distance_m, 1e-3)
    log_gain, length_m = channel.beam_exponent * math.log(cosine), distance_m
    if depth_m > 0:
        permittivity = channel.wall_permittivity
        length_m += wall_excess_m(cosine, channel.wall_thickness_m, permittivity)
        log_gain -= channel.wall_nepers * math.sqrt(permittivity / (permittivity - 1 + cosine**2))
    gain = math.exp(log_gain) / max(distance_m, 0.2) * (1.0 if depth_m > 0 else channel.back_gain)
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
