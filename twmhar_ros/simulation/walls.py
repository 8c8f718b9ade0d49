"""What the wall in front of the radar does to a wave that goes through it and back."""

import math
from typing import NamedTuple

import numpy as np

from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S, Radar, Sweep
from twmhar_ros.simulation.draws import stated_or
from twmhar_ros.simulation.scenario import Material, TrueWall

# From ITU-R P.2040: the permittivity, and the conductivity c * GHz ** d in siemens a metre.
_SUBSTANCES = {
    "air": (1.0, 0.0, 0.0),
    "brick": (3.91, 0.0238, 0.16),
    "concrete": (5.24, 0.0462, 0.7822),
    "glass": (6.31, 0.0036, 1.3394),
    "plasterboard": (2.73, 0.0085, 0.9395),
    "wood": (1.99, 0.0047, 1.0718),
}
# Hollow walls have a skin of this substance and thickness on each side.
_SKINS = {"hollow_block": ("concrete", 0.035), "plasterboard": ("plasterboard", 0.0125)}
USUAL_THICKNESS_M = 0.2
REBAR_SPACING_M, REBAR_RADIUS_M = 0.1, 0.006


class WallModel(NamedTuple):
    """An even slab with the wall's delay and loss at the centre frequency, and what is left."""

    thickness_m: float
    permittivity: float
    loss_db: float  # there and back
    colour: np.ndarray  # complex [samples], the rest of the response there and back

    @property
    def nepers(self) -> float:
        """One way."""
        return self.loss_db * math.log(10) / 40


def draw_wall(rng: np.random.Generator, true: TrueWall, radar: Radar) -> WallModel:
    sweep, stated = radar.sweep, radar.wall
    stray = 1 + true.mismatch * rng.uniform(-1, 1, 2)
    thickness_m = stated_or(true.thickness_m, stated.thickness_m * stray[0] if stated else 0)
    if true.material:
        return named_wall(true.material, thickness_m or USUAL_THICKNESS_M, sweep)
    permittivity = stated_or(
        true.permittivity, max(1, stated.permittivity * stray[1]) if stated else 1
    )
    loss_db = stated_or(true.loss_db, rng.uniform(8, 22) if thickness_m else 0)
    # Loss rises with frequency, and each bounce between the faces adds a later, weaker copy.
    relative = sweep.frequencies_hz / sweep.centre_frequency_hz
    in_wall_m = 2 * thickness_m * math.sqrt(permittivity)
    ring = rng.uniform(0, 0.25) * bool(thickness_m) * phasors(sweep, np.array(in_wall_m))
    colour = 10 ** (-loss_db / 20 * rng.uniform(0, 0.8) * (relative - 1)) / (1 - ring) ** 2
    return WallModel(float(thickness_m), float(permittivity), loss_db, colour.astype(np.complex64))


def named_wall(material: Material, thickness_m: float, sweep: Sweep) -> WallModel:
    if material == "none":
        return WallModel(0.0, 1.0, 0.0, np.ones(sweep.samples, np.complex64))
    optical_m = sum(
        depth_m * math.sqrt(_SUBSTANCES[name][0])
        for name, depth_m in _layers(material, thickness_m)
    )
    through = transmission(material, thickness_m, sweep.frequencies_hz) ** 2
    # The band's mean, since one frequency may fall on a ripple.
    gain = math.sqrt(np.mean(np.abs(through) ** 2))
    colour = through / gain / phasors(sweep, np.array(2 * optical_m))
    permittivity, loss_db = (optical_m / thickness_m) ** 2, -20 * math.log10(gain)
    return WallModel(thickness_m, permittivity, loss_db, colour.astype(np.complex64))


def transmission(material: Material, thickness_m: float, frequencies_hz: np.ndarray) -> np.ndarray:
    """From face to face at right angles, with every bounce inside, by transfer matrices."""
    wavenumber = 2 * np.pi * frequencies_hz / SPEED_OF_LIGHT_M_S
    # The electric and magnetic fields, traced back from a wave of 1 that leaves the far face.
    electric, magnetic = np.ones((2, len(frequencies_hz)), complex)
    for layer, (name, depth_m) in enumerate(_layers(material, thickness_m)):
        if material == "reinforced_concrete" and layer:
            # A mesh of bars is an inductance across the wave's way.
            reactance = math.log(REBAR_SPACING_M / (2 * np.pi * REBAR_RADIUS_M))
            reactance *= REBAR_SPACING_M * wavenumber / (2 * np.pi)
            magnetic = magnetic + 1j * electric / reactance
        real, scale, exponent = _SUBSTANCES[name]
        gigahertz = frequencies_hz / 1e9
        index = np.sqrt(real + 17.98j * scale * gigahertz ** (exponent - 1))
        cos, sin = np.cos(index * wavenumber * depth_m), np.sin(index * wavenumber * depth_m)
        electric, magnetic = (
            cos * electric - 1j * sin / index * magnetic,
            cos * magnetic - 1j * sin * index * electric,
        )
    return 2 / (electric + magnetic)


def _layers(material: Material, thickness_m: float) -> list[tuple[str, float]]:
    if material == "reinforced_concrete":
        return [("concrete", thickness_m / 2)] * 2
    if material in _SKINS:
        name, skin_m = _SKINS[material]
        skin_m = min(skin_m, thickness_m / 2)
        return [(name, skin_m), ("air", thickness_m - 2 * skin_m), (name, skin_m)]
    return [(material, thickness_m)]


def phasors(sweep: Sweep, path_m: np.ndarray) -> np.ndarray:
    """The sweep `[..., samples]` of an echo with each path."""
    return np.exp(2j * np.pi * path_m[..., None] * sweep.frequencies_hz / SPEED_OF_LIGHT_M_S)
