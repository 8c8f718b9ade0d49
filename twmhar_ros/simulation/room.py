"""The wall, the room behind it, and everything in it that is not a person."""

import math

import numpy as np

from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S, Radar
from twmhar_ros.simulation.crowd import Floor
from twmhar_ros.simulation.draws import log_uniform, stated_or
from twmhar_ros.simulation.echoes import Channel, point_echoes
from twmhar_ros.simulation.scenario import Scenario

# A flat surface's echo falls with 1 / path, on the scale where a point's is sqrt(RCS) / range^2.
MIRROR_SCALE = math.sqrt(4 * math.pi)
BODY_MARGIN_M = 0.4


class Fan:
    """From a trembling housing to a ceiling fan. The frame rate aliases its blades."""

    def __init__(self, rng: np.random.Generator, floor: Floor, ceiling_m: float) -> None:
        place, overhead = floor.draw(rng), rng.random() < 0.15
        height_m = ceiling_m - 0.3 if overhead else rng.uniform(0.3, 1.6)
        self._hub_m = np.array([place.real, place.imag, height_m])
        self._radius_m = rng.uniform(0.4, 0.6) if overhead else log_uniform(rng, 0.004, 0.25)
        self._rate_hz = rng.uniform(1.5, 5) if overhead else rng.uniform(2, 25)
        blades = int(rng.integers(1, 6))
        self._blade_rad = 2 * np.pi * (np.arange(blades) / blades + rng.random())
        self._tilt_rad, self._facing_rad = np.pi / 2 * overhead, rng.uniform(0, 2 * np.pi)
        self._sweep_rad = rng.uniform(0.3, 0.9) * (not overhead and rng.random() < 0.3)
        self._sweep_hz = rng.uniform(0.05, 0.15)
        self.amplitudes = rng.normal(1, 0.1, blades) * log_uniform(rng, 0.03, 0.5) + 0j

    def positions_m(self, time_s: float) -> np.ndarray:
        angle = 2 * np.pi * self._rate_hz * time_s + self._blade_rad
        facing = self._facing_rad + self._sweep_rad * math.sin(2 * np.pi * self._sweep_hz * time_s)
        flat = (np.sin(angle) * math.sin(self._tilt_rad) + 1j * np.cos(angle)) * np.exp(1j * facing)
        up = np.sin(angle) * math.cos(self._tilt_rad)
        return self._hub_m + self._radius_m * np.column_stack([flat.real, flat.imag, up])


class SimulatedRoom:
    def __init__(self, rng: np.random.Generator, scenario: Scenario, radar: Radar) -> None:
        self._radar = radar
        area, room = radar.area, scenario.room
        gaps_m = rng.uniform(0, 1.5, 2) * rng.random(2)
        self.y_m = stated_or(room.y_m, (area.y_m[0] - gaps_m[0], area.y_m[1] + gaps_m[1]))
        self.depth_m = stated_or(room.depth_m, area.x_m[1] + rng.uniform(0.1, 2))
        self.height_m = stated_or(room.height_m, rng.uniform(2.4, 3.6))
        near_m = max(
            area.x_m[0], radar.wall.distance_m + radar.wall.thickness_m if radar.wall else 0
        )
        low = complex(near_m, max(area.y_m[0], self.y_m[0]))
        high = complex(min(area.x_m[1], self.depth_m), min(area.y_m[1], self.y_m[1]))
        inner = Floor(low, high)
        margin_m = BODY_MARGIN_M
        self.floor = Floor(
            inner.nearest(inner.nearest(low, margin_m) + 0.3, margin_m),
            inner.nearest(high, margin_m),
        )
        self._draw_channel(rng, scenario)
        self._draw_flat_echoes(rng)
        count = stated_or(room.furniture, int(rng.integers(8, 50)))
        self._furniture = self._draw_furniture(rng, count, log_uniform(rng, 1, 30))
        self._moved = [self._draw_furniture(rng, room.moved_furniture, 1.5) for _ in range(2)]
        self._reflectors = (
            np.reshape([reflector.position_m for reflector in scenario.reflectors], (-1, 3)),
            np.sqrt([complex(reflector.rcs_m2) for reflector in scenario.reflectors]),
        )
        self.fans = [Fan(rng, self.floor, self.height_m) for _ in range(room.fans)]

    def echoes(
        self,
        antennas_m: np.ndarray,
        positions_m: np.ndarray,
        amplitudes: np.ndarray,
        travel_m: np.ndarray | None = None,
    ) -> np.ndarray:
        """The sweeps of scatterers that are all on one side of the antennas."""
        travel_m = np.zeros_like(positions_m) if travel_m is None else travel_m
        sweeps = point_echoes(self._channel, antennas_m, positions_m, travel_m, amplitudes)
        if len(positions_m) and positions_m[0, 0] > antennas_m[0, 0]:
            sweeps *= self._wall_colour
        return sweeps

    def near_echoes(self, antennas_m: np.ndarray) -> np.ndarray:
        """Coupling between the antennas, and the wall's two faces."""
        return np.sum([self._flat_echo(antennas_m, *each) for each in self._near_surfaces], axis=0)

    def static_echoes(self, antennas_m: np.ndarray, in_background: bool) -> np.ndarray:
        groups = [self._furniture, self._moved[in_background]]
        groups += [] if in_background else [self._reflectors]
        positions_m, amplitudes = map(np.concatenate, zip(*groups, strict=True))
        back_wall = self._flat_echo(antennas_m, *self._back_wall) * self._wall_colour
        return self.echoes(antennas_m, positions_m, amplitudes.astype(complex)) + back_wall

    def _draw_channel(self, rng: np.random.Generator, scenario: Scenario) -> None:
        sweep, stated, true = self._radar.sweep, self._radar.wall, scenario.wall
        stray = 1 + true.mismatch * rng.uniform(-1, 1, 2)
        thickness_m = stated_or(true.thickness_m, stated.thickness_m * stray[0] if stated else 0)
        permittivity = stated_or(
            true.permittivity, max(1, stated.permittivity * stray[1]) if stated else 1
        )
        self.wall_loss_db = stated_or(true.loss_db, rng.uniform(8, 22) if thickness_m else 0)
        nepers = self.wall_loss_db * math.log(10) / 40
        # Loss rises with frequency, and each bounce between the faces adds a later, weaker copy.
        relative = sweep.frequencies_hz / sweep.centre_frequency_hz
        in_wall_m = 2 * thickness_m * math.sqrt(permittivity)
        ring = rng.uniform(0, 0.25) * bool(thickness_m) * self._phasors(np.array(in_wall_m))
        colour = np.exp(-2 * nepers * rng.uniform(0, 0.8) * (relative - 1)) / (1 - ring) ** 2
        self._wall_colour = colour.astype(np.complex64)
        # Each surface: its axis, its place, and the most that it reflects.
        surfaces = [(2, 0, 0.7), (2, self.height_m, 0.5), *((1, y_m, 0.55) for y_m in self.y_m)]
        surfaces += [(0, self.depth_m, 0.5)] * (self.depth_m < self._radar.area.x_m[1])
        surfaces *= scenario.room.bounce > 0
        signs, offsets_m = np.ones((len(surfaces) + 1, 3)), np.zeros((len(surfaces) + 1, 3))
        gains = np.ones(len(surfaces) + 1, complex)
        for path, (axis, place_m, most) in enumerate(surfaces, start=1):
            signs[path, axis], offsets_m[path, axis] = -1, 2 * place_m
            phase = rng.uniform(0, 2 * np.pi) if rng.random() < 0.3 else np.pi
            gains[path] = scenario.room.bounce * most * rng.uniform(0.1, 1) * np.exp(1j * phase)
        self._channel = Channel(
            sweep.start_frequency_hz, sweep.step_hz, sweep.samples, len(self._radar.antennas.tx),
            rng.uniform(0, 2), 10 ** (-scenario.hardware.front_to_back_db / 20),
            float(thickness_m), float(permittivity), nepers, signs, offsets_m, gains,
        )  # fmt: skip

    def _draw_flat_echoes(self, rng: np.random.Generator) -> None:
        """Each is a surface's x (None for direct coupling), its added path, and its gain."""
        channel, wall = self._channel, self._radar.wall
        index = math.sqrt(channel.wall_permittivity)
        excess_m = 2 * channel.wall_thickness_m * (index - 1)
        through = math.exp(-2 * channel.wall_nepers)
        # Receivers filter out much of what is this close.
        kept, face = log_uniform(rng, 0.015, 0.5), (1 - index) / (1 + index)
        self._near_surfaces: list[tuple[float | None, float, float]] = [
            (None, rng.uniform(0, 0.2), kept * log_uniform(rng, 0.02, 0.3))
        ]
        if wall:
            far_face_m = wall.distance_m + channel.wall_thickness_m
            self._near_surfaces += [
                (wall.distance_m, 0, kept * face),
                (far_face_m, excess_m, -kept * face * through),
            ]
        self._back_wall = self.depth_m, excess_m, -rng.uniform(0.05, 0.4) * through

    def _flat_echo(
        self, antennas_m: np.ndarray, surface_m: float | None, excess_m: float, gain: float
    ) -> np.ndarray:
        tx_m, rx_m = np.split(antennas_m.copy(), [self._channel.transmitters])
        if surface_m is not None:
            rx_m[:, 0] = 2 * surface_m - rx_m[:, 0]
        path_m = np.linalg.norm(tx_m[:, None] - rx_m, axis=-1)
        amplitude = gain * MIRROR_SCALE / np.maximum(path_m, 0.3)
        return (amplitude[..., None] * self._phasors(path_m + excess_m)).astype(np.complex64)

    def _phasors(self, path_m: np.ndarray) -> np.ndarray:
        cycles = path_m[..., None] * self._radar.sweep.frequencies_hz / SPEED_OF_LIGHT_M_S
        return np.exp(2j * np.pi * cycles)

    def _draw_furniture(
        self, rng: np.random.Generator, count: int, largest_m2: float
    ) -> tuple[np.ndarray, np.ndarray]:
        low_m = self.floor.low.real, self.y_m[0], 0.05
        high_m = max(self.depth_m, low_m[0]), self.y_m[1], min(2, self.height_m)
        rcs_m2 = largest_m2 * 10 ** rng.uniform(-1.5, 0, count)
        phase = np.exp(2j * np.pi * rng.random(count))
        return rng.uniform(low_m, high_m, (count, 3)), np.sqrt(rcs_m2) * phase
