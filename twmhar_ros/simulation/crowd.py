"""Places people in a room and steers them around its walls and each other."""

import cmath
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from twmhar_ros.simulation.clips import MOTION_RATE_HZ, Clip

BLOCK_SAMPLES = 4
TURN_RAD_PER_M = 3.0
PERSONAL_SPACE_M = 1.4
WALL_SPACE_M = 0.7


@dataclass(frozen=True)
class Floor:
    """Where a pelvis may be. Points on the floor are complex numbers, x + iy."""

    low: complex
    high: complex

    def draw(self, rng: np.random.Generator) -> complex:
        return complex(
            *rng.uniform((self.low.real, self.low.imag), (self.high.real, self.high.imag))
        )

    def nearest(self, point: complex, margin_m: float = 0) -> complex:
        size = self.high - self.low
        x_m, y_m = min(margin_m, size.real / 2), min(margin_m, size.imag / 2)
        return complex(
            min(max(point.real, self.low.real + x_m), self.high.real - x_m),
            min(max(point.imag, self.low.imag + y_m), self.high.imag - y_m),
        )


class Actor:
    def __init__(
        self,
        rng: np.random.Generator,
        clips: Iterator[Clip],
        floor: Floor,
        position: complex,
        heading_rad: float,
    ) -> None:
        self.position = position
        self._rng, self._floor, self._heading_rad = rng, floor, heading_rad
        self._samples = _samples(clips)
        self._course = 0j
        self._goal: complex | None = None

    def advance(self, others: list[complex]) -> Iterator[tuple[np.ndarray, complex, float, int]]:
        """One block of samples: joints about the pelvis, its place, the heading, the activity."""
        turn_rad_per_m = self._steer(others) if self._course else 0
        for _ in range(BLOCK_SAMPLES):
            joints_m, step, clip = next(self._samples)
            # Averaged, because a step's direction swings from side to side with the gait.
            self._course = self._course + 0.1 * (step - self._course) if clip.travels else 0j
            self._heading_rad += turn_rad_per_m * abs(self._course)
            moved = self.position + step * cmath.rect(1, self._heading_rad)
            # A traveller slides along a wall rather than through it.
            blocked = clip.travels and self._floor.nearest(self.position) == self.position
            self.position = self._floor.nearest(moved) if blocked else moved
            yield joints_m, self.position, self._heading_rad, clip.activity

    def _steer(self, others: list[complex]) -> float:
        course = self._course / abs(self._course) * cmath.rect(1, self._heading_rad)
        if self._goal is None:
            self._goal = self._floor.nearest(self.position + 5 * course, WALL_SPACE_M)
        if abs(self._goal - self.position) < PERSONAL_SPACE_M:
            self._goal = self._floor.draw(self._rng)
        ahead = self.position + 0.4 * course
        wish = cmath.rect(1, cmath.phase(self._goal - self.position))
        wish += 4 * (self._floor.nearest(ahead, WALL_SPACE_M) - ahead)
        for other in others:
            closeness = max(0, 1 - abs(ahead - other) / PERSONAL_SPACE_M)
            # Keeping to one side settles a head-on meeting.
            wish += cmath.rect(6 * closeness, cmath.phase(self.position - other) + 0.5)
        return TURN_RAD_PER_M * max(-1, min(1, cmath.phase(wish / course)))


def _samples(clips: Iterator[Clip]) -> Iterator[tuple[np.ndarray, complex, Clip]]:
    for clip in clips:
        for joints_m, (x_m, y_m) in zip(clip.joints_m, clip.steps_m.tolist(), strict=True):
            yield joints_m, complex(x_m, y_m), clip


class Crowd:
    """Everyone's joints at times that never go back, for as long as is asked."""

    def __init__(self, actors: list[Actor], start_s: float) -> None:
        self._actors, self._start_s = actors, start_s
        self._first = 0
        self._joints_m = np.zeros((0, len(actors), 17, 3))
        self._activities = np.zeros((0, len(actors)), int)

    def at(self, time_s: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Joints `[times, people, 17, 3]` and activities `[times, people]`."""
        sample = (time_s - self._start_s) * MOTION_RATE_HZ
        index = sample.astype(int)
        missing = index.max() + 2 - self._first - len(self._joints_m)
        if missing > 0:
            self._extend(-(-missing // BLOCK_SAMPLES))
        stale = index.min() - self._first
        self._joints_m, self._activities = self._joints_m[stale:], self._activities[stale:]
        self._first += stale
        share, index = (sample - index)[:, None, None, None], index - self._first
        before_m, after_m = self._joints_m[index], self._joints_m[index + 1]
        return before_m + share * (after_m - before_m), self._activities[index]

    def _extend(self, blocks: int) -> None:
        samples: list[list[tuple[np.ndarray, complex, float, int]]] = [[] for _ in self._actors]
        for _ in range(blocks):
            for actor, own in zip(self._actors, samples, strict=True):
                own += actor.advance(
                    [other.position for other in self._actors if other is not actor]
                )
        joints_m = np.empty((blocks * BLOCK_SAMPLES, *self._joints_m.shape[1:]))
        activities = np.empty(joints_m.shape[:2], int)
        for person, own in enumerate(samples):
            local_m, place, heading, activities[:, person] = map(np.array, zip(*own, strict=True))
            flat = (local_m[..., 0] + 1j * local_m[..., 1]) * np.exp(1j * heading)[:, None]
            flat += place[:, None]
            joints_m[:, person] = np.stack([flat.real, flat.imag, local_m[..., 2]], axis=-1)
        self._joints_m = np.concatenate([self._joints_m, joints_m])
        self._activities = np.concatenate([self._activities, activities])
