"""Holds the wall that the echoes show against the stated one."""

import math

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.calibration.errors import ChannelErrors
from twmhar_ros.imaging.calibration.near_echoes import DISAGREES_BINS, NearEchoes, read_near_echoes
from twmhar_ros.imaging.calibration.twins import evening
from twmhar_ros.radar.description import Radar, Wall


def wall_report(still: np.ndarray, radar: Radar) -> str:
    """From mean range profiles, for an array that is more or less in focus."""
    errors = evening(still, radar, ChannelErrors.none(radar))
    return with_measured_wall(radar, read_near_echoes(still, radar, errors), keep_stated=True)[1]


def with_measured_wall(radar: Radar, near: NearEchoes, keep_stated: bool) -> tuple[Radar, str]:
    """A stated wall stands unless its echo clearly disagrees."""
    stated, wall = radar.wall, near.wall
    if near.distance_m is None:
        return radar, "its echo cannot be told from the coupling, so nothing is changed"
    tolerance_m = DISAGREES_BINS * radar.sweep.range_resolution_m
    disagrees = not stated or abs(near.distance_m - stated.distance_m) > tolerance_m
    text = f"at {near.distance_m:.2f} m"
    if wall:
        text += f", {wall.thickness_m:.2f} m thick, of permittivity {wall.permittivity:.1f}"
    elif near.optical_m:
        text += f", and its thickness times the root of its permittivity is {near.optical_m:.2f} m"
    else:
        text += "; its far face is too near for this band, or too faint"
    if stated and not wall and disagrees:
        wall = stated.model_copy(update={"distance_m": near.distance_m})
    if stated and near.optical_m:
        disagrees |= abs(near.optical_m - _optical_m(stated)) > tolerance_m
    if not disagrees:
        return radar, f"{text}; that agrees with the stated one"
    text += "; that disagrees with " + (
        f"the stated one at {stated.distance_m:g} m, {stated.thickness_m:g} m thick, of "
        f"permittivity {stated.permittivity:g}"
        if stated
        else "the description, which has none"
    )
    if keep_stated or not wall:
        return radar, text
    try:
        return Radar.from_values(dict(radar) | {"wall": wall}, "it"), f"{text}, and replaces it"
    except InputError as error:
        return radar, f"{text}, and cannot replace {error}"


def _optical_m(wall: Wall) -> float:
    return wall.thickness_m * math.sqrt(wall.permittivity)
