"""The wall, the room behind it, and everything in it that is not a person."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from twmhar_ros.radar.description import Radar
from twmhar_ros.simulation.crowd import Floor
from twmhar_ros.simulation.draws import log_uniform, random_phasors, stated_or
from twmhar_ros.simulation.echoes import Channel
from twmhar_ros.simulation.nuisances import Curtain, Fan, Flicker, Machine, Nuisance, Scatterers
from twmhar_ros.simulation.reverberation import Reverberation
from twmhar_ros.simulation.scenario import NO_TAIL_DB, Room, Scenario
from twmhar_ros.simulation.shade import Shade
from twmhar_ros.simulation.walls import draw_wall

BODY_MARGIN_M = 0.4
# The diffuse energy of real rooms, which docs/simulator.md compares with ours.
TAIL_DB = (-14.0, -3.0)


class Plane(NamedTuple):
    axis: int
    place_m: float
    gain: complex


class SimulatedRoom:
    """All places are in the room's axes."""

    def __init__(self, rng: np.random.Generator, scenario: Scenario, radar: Radar) -> None:
        self.radar, room = radar, scenario.room
        # A stream of its own, so that furnishing a room moves nothing that is already in it.
        (extras_rng,) = rng.spawn(1)
        self._draw_bounds(rng, room)
        self.wall = draw_wall(rng, scenario.wall, radar)
        self.inner_walls = self._draw_inner_walls(extras_rng, room)
        self.channel = self._draw_channel(rng, scenario)
        # Receivers filter out much of what is as close as the wall.
        self.near_gain = log_uniform(rng, 0.015, 0.5)
        self.coupling_path_m, self.coupling_gain = rng.uniform(0, 0.2), log_uniform(rng, 0.02, 0.3)
        self.far_wall = self._facing_wall(-rng.uniform(0.05, 0.4))
        count = stated_or(room.furniture, int(rng.integers(8, 50)))
        largest_m2 = log_uniform(rng, 1, 30)
        self._furniture = [self._draw_furniture(rng, count, largest_m2)]
        self._moved = [self._draw_furniture(rng, room.moved_furniture, 1.5) for _ in range(2)]
        self._reflectors = (
            np.reshape([reflector.position_m for reflector in scenario.reflectors], (-1, 3)),
            np.sqrt([complex(reflector.rcs_m2) for reflector in scenario.reflectors]),
        )
        self.nuisances: list[Nuisance] = [
            *(Fan(rng, self.floor, self.height_m) for _ in range(room.fans)),
            *(Machine(rng, self.floor) for _ in range(room.machines)),
            *(Curtain(rng, self.floor) for _ in range(room.curtains)),
            *(Flicker(rng, self.floor) for _ in range(room.flickering)),
        ]
        self._furnish(extras_rng, room)

    def furniture(self, in_background: bool) -> Scatterers:
        groups = [*self._furniture, self._moved[in_background]]
        groups += [] if in_background else [self._reflectors]
        positions_m, amplitudes = map(np.concatenate, zip(*groups, strict=True))
        return positions_m, amplitudes.astype(complex)

    def _draw_bounds(self, rng: np.random.Generator, room: Room) -> None:
        area, wall = self.radar.area, self.radar.wall
        gaps_m = rng.uniform(0, 1.5, 2) * rng.random(2)
        self.y_m = stated_or(room.y_m, (area.y_m[0] - gaps_m[0], area.y_m[1] + gaps_m[1]))
        self.depth_m = stated_or(room.depth_m, area.x_m[1] + rng.uniform(0.1, 2))
        self.height_m = stated_or(room.height_m, rng.uniform(2.4, 3.6))
        near_m = max(area.x_m[0], wall.distance_m + wall.thickness_m if wall else 0)
        low = complex(near_m, max(area.y_m[0], self.y_m[0]))
        high = complex(min(area.x_m[1], self.depth_m), min(area.y_m[1], self.y_m[1]))
        inner = Floor(low, high)
        self.floor = Floor(
            inner.nearest(inner.nearest(low, BODY_MARGIN_M) + 0.3, BODY_MARGIN_M),
            inner.nearest(high, BODY_MARGIN_M),
        )

    def _draw_inner_walls(self, rng: np.random.Generator, room: Room) -> list[Plane]:
        """Light partitions, across the room or along it. People walk through them, as by doors."""
        count = stated_or(room.inner_walls, room.furnished * int(rng.random() < 0.3))
        places = [self.floor.draw(rng) for _ in range(count)]
        return [
            Plane(1, place.imag, -rng.uniform(0.1, 0.4))
            if abs(place.imag) > 1.5 and rng.random() < 0.6
            else Plane(0, place.real, -rng.uniform(0.1, 0.35))
            for place in places
        ]

    def _draw_channel(self, rng: np.random.Generator, scenario: Scenario) -> Channel:
        # Each surface: its axis, its place, and the most that it reflects.
        surfaces = [(2, 0, 0.7), (2, self.height_m, 0.5), *((1, y_m, 0.55) for y_m in self.y_m)]
        surfaces += [(0, self.depth_m, 0.5)] * (self.depth_m < self.radar.area.x_m[1])
        mirrors = []
        for axis, place_m, most in surfaces * (scenario.room.bounce > 0):
            phase = rng.uniform(0, 2 * np.pi) if rng.random() < 0.3 else np.pi
            gain = cmath.rect(scenario.room.bounce * most * rng.uniform(0.1, 1), phase)
            mirrors.append(Plane(axis, place_m, gain))
        mirrors += self.inner_walls
        signs, offsets_m = np.ones((len(mirrors) + 1, 3)), np.zeros((len(mirrors) + 1, 3))
        for path, mirror in enumerate(mirrors, start=1):
            signs[path, mirror.axis], offsets_m[path, mirror.axis] = -1, 2 * mirror.place_m
        sweep, wall = self.radar.sweep, self.wall
        return Channel(
            sweep.start_frequency_hz, sweep.step_hz, sweep.samples, len(self.radar.antennas.tx),
            rng.uniform(0, 2), 10 ** (-scenario.hardware.front_to_back_db / 20),
            wall.thickness_m, wall.permittivity, wall.nepers,
            signs, offsets_m, np.array([1, *(each.gain for each in mirrors)], complex),
            cmath.rect(1, math.radians(scenario.radar_pose.yaw_deg)),
        )  # fmt: skip

    def _facing_wall(self, gain: float) -> Plane:
        facing = self.channel.facing
        if abs(facing.real) >= abs(facing.imag):
            return Plane(0, self.depth_m if facing.real > 0 else 0.0, gain)
        return Plane(1, self.y_m[facing.imag > 0], gain)

    def _furnish(self, rng: np.random.Generator, room: Room) -> None:
        count = stated_or(room.relays, room.furnished * int(rng.integers(4, 13)))
        relays = self._draw_furniture(rng, count, log_uniform(rng, 1, 15))
        self._furniture.append(relays)
        drawn_db = rng.uniform(*TAIL_DB)
        tail_db = stated_or(room.tail_db, drawn_db if room.furnished else NO_TAIL_DB)
        is_dry = not count and tail_db == NO_TAIL_DB
        self.reverberation = None if is_dry else Reverberation(rng, *relays, tail_db)
        strength = stated_or(room.shade, room.furnished * log_uniform(rng, 0.4, 2))
        self.shade = Shade(rng, strength, self.radar.sweep.wavelength_m) if strength else None

    def _draw_furniture(
        self, rng: np.random.Generator, count: int, largest_m2: float
    ) -> Scatterers:
        low_m = self.floor.low.real, self.y_m[0], 0.05
        high_m = max(self.depth_m, low_m[0]), self.y_m[1], min(2, self.height_m)
        rcs_m2 = largest_m2 * 10 ** rng.uniform(-1.5, 0, count)
        phase = random_phasors(rng, count)
        return rng.uniform(low_m, high_m, (count, 3)), np.sqrt(rcs_m2) * phase
