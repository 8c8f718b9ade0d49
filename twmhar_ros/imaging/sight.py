"""How well the radar sees into the room, judged by the room's own still echoes."""

from typing import NamedTuple

import numpy as np
import scipy.fft
from scipy.ndimage import maximum_filter1d

from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.mirroring import DECISIVE_DB, mirror_excess_db

MIRRORED = "the spectrum is mirrored: change sweep.phase_sign, or the order of I and Q"
WALL_CLEARANCE_M = 1.0
# Within this range an echo no longer grows with the fourth power of nearness.
NEAR_FIELD_M = 1.5
# The strongest few echoes of a room vary less from room to room than the strongest one does.
ECHOES = 8
# Noise alone does not reach this many times its mean anywhere in a range.
OVER_NOISE = 12.0


class Sight(NamedTuple):
    strength_db: float  # of the room's larger echoes, brought to 1 m, over the noise
    focus: float  # the share of those echoes that the antennas bring to one point
    is_mirrored: bool


def room_start_m(radar: Radar) -> float:
    """The range beyond which the antennas' coupling and the wall's ringing have died away."""
    wall = radar.wall
    far_face_m = wall.distance_m + wall.thickness_m * wall.permittivity**0.5 if wall else 0
    # A small area is watched by a radar whose coupling is short.
    return min(far_face_m + WALL_CLEARANCE_M, sum(radar.area.x_m) / 2)


def is_mirrored(radar: Radar, profile_power: np.ndarray) -> bool:
    """Taking off a stated delay may carry the coupling below zero, which is no mirror."""
    delay_bins = round(radar.corrections.cable_delay_s * radar.sweep.bandwidth_hz)
    return radar.sweep.waveform != "pulsed" and all(
        mirror_excess_db(np.roll(profile_power, shift), radar) > DECISIVE_DB
        for shift in (0, delay_bins)
    )


def sight_of(
    radar: Radar, power: np.ndarray, ranges_m: np.ndarray, echoes: np.ndarray, noise_power: float
) -> Sight:
    """`power` is the volume `[z, x, y]` of `echoes`, and `noise_power` is that volume's noise."""
    profile_power = np.square(np.abs(scipy.fft.fft(echoes))).sum(axis=(0, 1))
    # Noise alone may be stronger on either side of range zero.
    mirrored = is_mirrored(radar, profile_power + OVER_NOISE * noise_power)
    top = power.max(axis=0)
    rows, columns = np.arange(len(top)), top.argmax(axis=1)
    peaks, range_m = top[rows, columns].astype(float), ranges_m[rows, columns]
    sizes = (
        np.where(peaks > OVER_NOISE * noise_power, peaks, 0)
        * np.maximum(range_m, NEAR_FIELD_M) ** 4
    )
    found = np.flatnonzero((sizes == maximum_filter1d(sizes, 5)) & (range_m > room_start_m(radar)))
    found = found[np.argsort(-sizes[found])[:ECHOES]]
    found = found[sizes[found] > 0]
    if not len(found):
        return Sight(-np.inf, 1.0, mirrored)
    wall = radar.wall
    excess_m = wall.thickness_m * (wall.permittivity**0.5 - 1) if wall else 0
    bins = np.rint((range_m[found] + excess_m) / radar.sweep.range_resolution_m).astype(int)
    unfocused = maximum_filter1d(profile_power, 3)
    focus = peaks[found] / unfocused.take(bins, mode="wrap") / echoes[..., 0].size
    strength_db = float(np.mean(10 * np.log10(sizes[found] / noise_power)))
    return Sight(strength_db, float(np.median(focus)), mirrored)
