"""Levels the picture by the nearest echoes.

The antennas' coupling and a flat wall's echo depend only on how far apart a transmitter and a
receiver are. So pairs that are equally far apart hear the same, unless the picture is tilted.
"""

import numpy as np

from twmhar_ros.imaging.calibration.errors import ChannelErrors, virtual_places_m
from twmhar_ros.imaging.calibration.gates import Gate
from twmhar_ros.imaging.calibration.near_echoes import first_echo_bin, separations_m
from twmhar_ros.radar.description import Radar

GATE_BINS = 12
EQUAL_WITHIN_WAVELENGTHS = 0.01
WIDEST_SINES = (1.2, 0.5)
SEARCH_STEPS = 121
MIN_AGREEMENT = 0.7
MAX_TWINS = 256
WALK_ERROR_RAD, WALK_ERROR_BINS = 0.1, 0.2


def _twins(
    still: np.ndarray, radar: Radar, errors: ChannelErrors
) -> tuple[Gate, np.ndarray, np.ndarray, np.ndarray]:
    """The near echoes, `[channels, bins]`, and each one and other channel that should agree."""
    gate = Gate(radar.sweep, min(GATE_BINS, radar.sweep.samples))
    near = gate.cut(still, first_echo_bin(still, radar) - gate.bins // 2) / errors.response(gate)
    apart_m = separations_m(radar).ravel()
    equal = np.abs(apart_m[:, None] - apart_m) < EQUAL_WITHIN_WAVELENGTHS * radar.sweep.wavelength_m
    twins = np.argwhere(np.triu(equal, 1))
    one, other = twins[:: len(twins) // MAX_TWINS + 1].T
    return gate, near.reshape(-1, gate.bins), one, other


def evening(still: np.ndarray, radar: Radar, errors: ChannelErrors) -> ChannelErrors:
    """Small errors of each antenna that make the twins agree, as far as they then all do.

    A floor's bounce biases a walk's view of antennas at different heights, and not this one.
    """
    gate, near, one, other = _twins(still, radar, errors)
    tx, rx, _ = radar.frame_shape
    if len(one) < 2 * (tx + rx):
        return ChannelErrors.none(radar)
    antennas = np.hstack([np.repeat(np.eye(tx), rx, axis=0), np.tile(np.eye(rx), (tx, 1))])
    design = antennas[one] - antennas[other]

    def by_channel(differences: np.ndarray, walk_error: float) -> np.ndarray:
        fit = np.linalg.lstsq(design, differences, rcond=1e-6)[0]
        misfit = np.mean(np.abs(differences - design @ fit) ** 2)
        # Twins share their faults, so together they count as one measurement of each antenna.
        doubt = (misfit / walk_error**2 + 1e-3) * len(one) / (tx + rx)
        fit = np.linalg.solve(design.T @ design + doubt * np.eye(tx + rx), design.T @ differences)
        return (antennas @ fit).reshape(tx, rx)

    sizes = np.linalg.norm(near, axis=1) + 1e-30
    seen = ChannelErrors.fitted(near[one] * near[other].conj(), gate)
    logs = by_channel(np.log(seen.gains * sizes[one] / sizes[other]), WALK_ERROR_RAD)
    delays_m = by_channel(seen.delays_m, WALK_ERROR_BINS * radar.sweep.range_resolution_m)
    return ChannelErrors(np.exp(logs), delays_m)


def tilt_from_near_echoes(still: np.ndarray, radar: Radar, errors: ChannelErrors) -> np.ndarray:
    """The sines, left and up, of the tilt that `errors` leave. NaN where the echoes do not tell."""
    gate, near, one, other = _twins(still, radar, errors)
    places_m = virtual_places_m(radar).reshape(-1, 2)
    baselines_m = places_m[one] - places_m[other]
    is_told = np.abs(baselines_m).max(axis=0, initial=0) > radar.sweep.wavelength_m / 4
    if np.linalg.matrix_rank(baselines_m[:, is_told], 1e-4) < max(1, is_told.sum()):
        return np.full(2, np.nan)
    near /= np.linalg.norm(near, axis=1, keepdims=True) + 1e-30
    cross = near[one] * near[other].conj()
    sines, spans = np.zeros(2), np.where(is_told, WIDEST_SINES, 0)
    for _ in range(2):
        axes = sines[:, None] + spans[:, None] * np.linspace(-1, 1, SEARCH_STEPS)
        left, up = (
            gate.phasors(np.outer(axis, baselines_m[:, index])).reshape(SEARCH_STEPS, -1)
            for index, axis in enumerate(axes)
        )
        agreement = ((left * cross.ravel()) @ up.T).real / len(cross)
        best = np.unravel_index(agreement.argmax(), agreement.shape)
        sines, spans = axes[[0, 1], best], 4 * spans / SEARCH_STEPS
    return np.where(is_told & (agreement.max() > MIN_AGREEMENT), sines, np.nan)
