"""Raw frames and their truth, from a scenario."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from twmhar_ros import skeleton as sk
from twmhar_ros.simulation.body import draw_bone_lengths_m, rotation
from twmhar_ros.simulation.breath import Breath
from twmhar_ros.simulation.crowd import Actor, Crowd
from twmhar_ros.simulation.draws import stated_or
from twmhar_ros.simulation.grafts import grafted_clips
from twmhar_ros.simulation.library import captured_clips
from twmhar_ros.simulation.procedural import procedural_clips
from twmhar_ros.simulation.receiver import Receiver
from twmhar_ros.simulation.room import SimulatedRoom
from twmhar_ros.simulation.scattering import BodyScattering, shadow
from twmhar_ros.simulation.scenario import Person, Scenario, Step
from twmhar_ros.simulation.surface import SurfaceScattering
from twmhar_ros.simulation.view import RoomView
from twmhar_ros.skeleton import People, Skeleton

CHUNK_FRAMES = 16
START_SPACING_M = 1.0
BACKGROUND_ENDS_S = -10.0


@dataclass(frozen=True)
class SimulatedFrame:
    time_s: float  # the end of the sweep
    samples: np.ndarray  # [tx, rx, samples]
    keypoints_m: np.ndarray  # [people, 17, 3] in the radar's axes, NaN for anyone not in the room
    activities: np.ndarray  # [people], as a clip has them

    @property
    def people(self) -> People:
        """Those in the room, by their index."""
        return {
            person: Skeleton(self.keypoints_m[person], sk.ACTIVITIES[index] if index >= 0 else "")
            for person, index in enumerate(self.activities)
            if np.isfinite(self.keypoints_m[person, sk.PELVIS, 0])
        }


class Simulator:
    """The same scenario always gives the same frames. Iterate it once."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario, self.radar = scenario, scenario.load_radar()
        room_rng, receiver_rng, *people_rngs = np.random.default_rng(scenario.seed).spawn(
            2 + len(scenario.people)
        )
        self._noise_rng, self._background_rng = receiver_rng.spawn(2)
        if scenario.lab_seed is not None:
            room_rng, receiver_rng = np.random.default_rng(scenario.lab_seed).spawn(2)
        self.room = SimulatedRoom(room_rng, scenario, self.radar)
        self._receiver = Receiver(receiver_rng, scenario.hardware, self.radar)
        self._antennas_m = self.radar.antennas.positions_m
        self._origin_m = np.array([*scenario.radar_pose.position_m, 0])
        self._turn = rotation(2, np.radians([scenario.radar_pose.yaw_deg]))[0]
        self._centre_m = self._in_room(self._antennas_m.mean(axis=0))
        self._sweep_s = self.radar.sweep.duration_s or 0.0
        self._shadow_depth = room_rng.uniform(0.2, 0.8)
        self._actors: list[Actor] = []
        self._breaths: list[Breath] = []
        self._bodies: list[BodyScattering | SurfaceScattering] = []
        for person, rng in zip(scenario.people, people_rngs, strict=True):
            self._add_person(person, rng)
        self._crowd = Crowd(self._actors, -self._sweep_s)
        self._first_joints_m = self._crowd.at(np.array([-self._sweep_s]))[0]
        self._view: RoomView | None = None

    @property
    def frame_count(self) -> int:
        return max(1, round(self.scenario.duration_s * self.radar.frame_rate_hz))

    @property
    def breathing_rates_bpm(self) -> np.ndarray:
        return np.array([breath.rate_bpm for breath in self._breaths])

    def __iter__(self) -> Iterator[SimulatedFrame]:
        return itertools.islice(self.endless(), self.frame_count)

    def endless(self) -> Iterator[SimulatedFrame]:
        for first in itertools.count(0, CHUNK_FRAMES):
            end_s = np.arange(first, first + CHUNK_FRAMES) / self.radar.frame_rate_hz
            time_s = np.concatenate([end_s - self._sweep_s, end_s])
            joints_m, activities = self._crowd.at(time_s)
            present = np.zeros((CHUNK_FRAMES, len(self._actors)), bool)
            for index, person in enumerate(self.scenario.people):
                leaves_s = stated_or(person.leaves_s, math.inf)
                present[:, index] = (person.enters_s <= end_s) & (end_s < leaves_s)
            breaths_m = self._breaths_m(time_s)
            people = self._scatterers(joints_m, breaths_m, np.tile(present, (2, 1)))
            for frame, now_s in enumerate(end_s.tolist()):
                view, here, end = self._view_at(now_s), present[frame], CHUNK_FRAMES + frame
                room = view.clutter(joints_m[end, here], breaths_m[end, here])
                for index in np.flatnonzero(here).tolist():
                    positions_m, amplitudes = people[index]
                    travel_m = positions_m[end] - positions_m[frame]
                    room = room + view.echoes(positions_m[frame], amplitudes[frame], travel_m)
                room = room + self._nuisance_echoes(view, now_s)
                samples = self._receiver.sample(self._noise_rng, view.near, room, now_s)
                seen_m = (joints_m[end] - self._origin_m) @ self._turn
                keypoints_m = np.where(here[:, None, None], seen_m, np.nan)
                yield SimulatedFrame(now_s, samples, keypoints_m, activities[end])

    def background(self, averaged: bool = False) -> Iterator[np.ndarray]:
        """Frames from before the start or, more quickly, their mean as one frame."""
        count = self.scenario.background_frames
        if not count:
            return
        time_s = BACKGROUND_ENDS_S - np.arange(count)[::-1] / self.radar.frame_rate_hz
        view = RoomView(self.room, self._antennas_m, self._in_room(self._antennas_m), True)
        here = np.array([person.in_background for person in self.scenario.people], bool)
        breaths_m = self._breaths_m(time_s[:1])
        people = self._scatterers(self._first_joints_m, breaths_m, here[None])
        room = view.clutter(self._first_joints_m[0, here], breaths_m[0, here])
        for index in np.flatnonzero(here).tolist():
            room = room + view.echoes(people[index][0][0], people[index][1][0])
        for times_s in [time_s] if averaged else time_s[:, None]:
            nuisances = sum(self._nuisance_echoes(view, now_s) for now_s in times_s) / len(times_s)
            yield self._receiver.sample(
                self._background_rng, view.near, room + nuisances, times_s.mean(), len(times_s)
            )

    def _add_person(self, person: Person, rng: np.random.Generator) -> None:
        height_m = stated_or(person.height_m, rng.uniform(1.5, 1.92))
        lengths_m = draw_bone_lengths_m(rng, height_m)
        self._breaths.append(Breath(rng, person))
        if person.scattering == "surface":
            self._bodies.append(SurfaceScattering(rng, height_m, self.radar.sweep.wavelength_m))
        else:
            self._bodies.append(BodyScattering(rng, person, height_m))
        heading_rad = math.radians(stated_or(person.heading_deg, rng.uniform(0, 360)))
        motion_rng, steering_rng = rng.spawn(2)
        clips = procedural_clips(motion_rng, person.script, lengths_m)
        if folder := person.motion_folder:
            step = person.script[0] if person.script else Step(activity=rng.choice(sk.ACTIVITIES))
            step = Step(activity=person.gestures, still=step.still) if person.gestures else step
            captured = captured_clips(motion_rng, folder, person.split, step, lengths_m)
            clips = grafted_clips(clips, next(captured)) if person.gestures else captured
        position = complex(*person.position_m) if person.position_m else self._free_place(rng)
        self._actors.append(Actor(steering_rng, clips, self.room.floor, position, heading_rad))

    def _free_place(self, rng: np.random.Generator) -> complex:
        taken = [actor.position for actor in self._actors]
        taken += [
            complex(*person.position_m) for person in self.scenario.people if person.position_m
        ]
        return max(
            (self.room.floor.draw(rng) for _ in range(30)),
            key=lambda place: min([START_SPACING_M, *(abs(place - other) for other in taken)]),
        )

    def _breaths_m(self, time_s: np.ndarray) -> np.ndarray:
        """`[times, people]`."""
        each_m = [breath.displacement_m(time_s) for breath in self._breaths]
        return np.reshape(each_m, (len(each_m), len(time_s))).T

    def _scatterers(
        self, joints_m: np.ndarray, breaths_m: np.ndarray, present: np.ndarray
    ) -> list[tuple[np.ndarray, np.ndarray]]:
        people = []
        for index, body in enumerate(self._bodies):
            positions_m, amplitudes = body(joints_m[:, index], breaths_m[:, index], self._centre_m)
            for other in range(len(self._bodies)):
                if other != index:
                    left = shadow(
                        positions_m,
                        joints_m[:, other, sk.SPINE],
                        self._centre_m,
                        self._shadow_depth,
                    )
                    amplitudes *= np.where(present[:, other, None], left, 1)
            people.append((np.ascontiguousarray(positions_m), np.ascontiguousarray(amplitudes)))
        return people

    def _in_room(self, places_m: np.ndarray) -> np.ndarray:
        return places_m @ self._turn.T + self._origin_m

    def _view_at(self, time_s: float) -> RoomView:
        own_m = self._antennas_m
        for move in self.scenario.sensor_moves:
            progress = min(max((time_s - move.start_s) / move.duration_s, 0), 1)
            own_m = own_m + np.multiply(move.by_m, progress)
        if shake := self.scenario.hardware.vibration:
            swing = math.sin(2 * math.pi * shake.frequency_hz * time_s)
            own_m = own_m + np.multiply(shake.amplitude_m, swing)
        if self._view is None or not np.array_equal(self._view.own_m, own_m):
            self._view = RoomView(self.room, own_m, self._in_room(own_m), False)
        return self._view

    def _nuisance_echoes(self, view: RoomView, time_s: float) -> np.ndarray | int:
        return sum(view.echoes(*each.scatterers(time_s)) for each in self.room.nuisances)
