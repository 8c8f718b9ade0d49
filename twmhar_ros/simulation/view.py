"""The echoes of a room, from one place of the antennas."""

import functools
import math

import numpy as np

from twmhar_ros.radar.propagation import far_face_path_m
from twmhar_ros.simulation.echoes import point_echoes, point_legs, sum_of_products
from twmhar_ros.simulation.room import Plane, SimulatedRoom
from twmhar_ros.simulation.walls import phasors

# A flat surface's echo falls with 1 / path, on the scale where a point's is sqrt(RCS) / range^2.
MIRROR_SCALE = math.sqrt(4 * math.pi)


class RoomView:
    def __init__(
        self, room: SimulatedRoom, own_m: np.ndarray, antennas_m: np.ndarray, in_background: bool
    ) -> None:
        """The antennas are at `own_m` in the radar's axes, and at `antennas_m` in the room's."""
        self._room, self._channel, self._wall = room, room.channel, room.wall
        self.own_m, self._antennas_m = own_m, antennas_m
        self._ahead = np.array([room.channel.facing.real, room.channel.facing.imag, 0])
        self._centre_m = antennas_m.mean(axis=0)
        self._excess_m = self._wall.thickness_m * (math.sqrt(self._wall.permittivity) - 1)
        self._through = math.exp(-self._wall.nepers)
        self._furniture_m, amplitudes = room.furniture(in_background)
        self._furniture_legs = self._legs_to(self._furniture_m)
        self._weights = np.ones(self._furniture_legs.shape[:2], np.complex64)
        self._weights[:, : room.channel.transmitters] = amplitudes[:, None]
        planes = [p for p in (room.far_wall, *room.inner_walls) if abs(self._ahead[p.axis]) > 0.7]
        self._flat_echoes = np.array([
            self._flat_echo(antennas_m, plane, 2 * self._excess_m) * self._through**2
            for plane in planes
        ])  # fmt: skip
        # Each wall's echo comes from the spot that is straight ahead.
        self._spots_m = np.tile(self._centre_m, (len(planes), 1))
        for spot_m, plane in zip(self._spots_m, planes, strict=True):
            spot_m[plane.axis] = plane.place_m

    @functools.cached_property
    def near(self) -> np.ndarray:
        """Coupling between the antennas, and the wall's two faces."""
        room, stated = self._room, self._room.radar.wall
        echoes = room.coupling_gain * self._flat_echo(self.own_m, None, room.coupling_path_m)
        if stated:
            index = math.sqrt(self._wall.permittivity)
            face, far_face_m = (1 - index) / (1 + index), stated.distance_m + self._wall.thickness_m
            echoes += self._flat_echo(self.own_m, Plane(0, stated.distance_m, face), 0)
            far_face = Plane(0, far_face_m, -face * self._through**2)
            tx_m, rx_m = np.split(self.own_m, [self._channel.transmitters])
            apart_m = np.linalg.norm((tx_m[:, None] - rx_m)[..., 1:], axis=-1)
            gap_m = stated.distance_m - (tx_m[:, None, 0] + rx_m[:, 0]) / 2
            bent_m = far_face_path_m(apart_m, gap_m, *self._wall[:2])
            straight_m = np.hypot(apart_m, 2 * (gap_m + self._wall.thickness_m))
            echoes += self._flat_echo(self.own_m, far_face, bent_m - straight_m)
        return room.near_gain * echoes

    def clutter(self, joints_m: np.ndarray, breaths_m: np.ndarray) -> np.ndarray:
        """The furniture and the walls, in the shade of people `[people, 17, 3]`."""
        if not (self._room.shade and len(joints_m)):
            return self._unshaded
        targets_m = np.concatenate([self._furniture_m, self._spots_m])
        return self._clutter(self._room.shade(self._antennas_m, targets_m, joints_m, breaths_m))

    def echoes(
        self, positions_m: np.ndarray, amplitudes: np.ndarray, travel_m: np.ndarray | None = None
    ) -> np.ndarray:
        """The sweeps of scatterers that are all on one side of the antennas."""
        travel_m = np.zeros_like(positions_m) if travel_m is None else travel_m
        arguments = self._channel, self._antennas_m, positions_m, travel_m
        if (positions_m[0] - self._centre_m) @ self._ahead <= 0:
            return point_echoes(*arguments, amplitudes)
        for wall in self._room.inner_walls:
            beyond = (positions_m[:, wall.axis] > wall.place_m) != (
                self._centre_m[wall.axis] > wall.place_m
            )
            amplitudes = amplitudes * (1 - abs(wall.gain) ** 2 * beyond)
        detours = None
        if reverberation := self._room.reverberation:
            radar_m = self._centre_m - self._excess_m * self._ahead
            wavelength_m = self._room.radar.sweep.wavelength_m
            detours = reverberation.detours(
                self._detour_legs, positions_m, travel_m, radar_m, wavelength_m
            )
        return point_echoes(*arguments, amplitudes, detours) * self._wall.colour

    @functools.cached_property
    def _unshaded(self) -> np.ndarray:
        targets = len(self._furniture_m) + len(self._spots_m)
        return self._clutter(np.ones((targets, len(self._antennas_m)), np.complex64))

    def _clutter(self, left: np.ndarray) -> np.ndarray:
        tx, pieces = self._channel.transmitters, len(self._furniture_m)
        sweeps = sum_of_products(self._furniture_legs, self._weights * left[:pieces], tx)
        for echo, wall_left in zip(self._flat_echoes, left[pieces:], strict=True):
            sweeps += np.outer(wall_left[:tx], wall_left[tx:])[..., None] * echo
        return sweeps * self._wall.colour

    @functools.cached_property
    def _detour_legs(self) -> np.ndarray:
        reverberation = self._room.reverberation
        assert reverberation
        tail = reverberation.tail_legs(self._room.radar.sweep, self.own_m, self._through)
        return np.concatenate([self._legs_to(reverberation.relays_m), tail])

    def _legs_to(self, positions_m: np.ndarray) -> np.ndarray:
        return point_legs(self._channel, self._antennas_m, positions_m, np.zeros_like(positions_m))

    def _flat_echo(
        self, antennas_m: np.ndarray, plane: Plane | None, extra_m: float | np.ndarray
    ) -> np.ndarray:
        """With no plane, it is the wave that goes straight from Tx to Rx."""
        tx_m, rx_m = np.split(antennas_m.copy(), [self._channel.transmitters])
        if plane:
            rx_m[:, plane.axis] = 2 * plane.place_m - rx_m[:, plane.axis]
        path_m = np.linalg.norm(tx_m[:, None] - rx_m, axis=-1)
        amplitude = (plane.gain if plane else 1) * MIRROR_SCALE / np.maximum(path_m, 0.3)
        sweeps = amplitude[..., None] * phasors(self._room.radar.sweep, path_m + extra_m)
        return sweeps.astype(np.complex64)
