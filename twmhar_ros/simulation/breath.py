"""The chest's displacement."""

import numpy as np

from twmhar_ros.simulation.draws import Wander, log_uniform, stated_or
from twmhar_ros.simulation.scenario import Person

# A rate strays and comes back over some 15 s to 2 minutes.
RATE_WANDER_HZ = (0.008, 0.06)


class Breath:
    """Nearly periodic, with exhaling slower than inhaling."""

    def __init__(self, rng: np.random.Generator, person: Person) -> None:
        self.rate_bpm = stated_or(person.breathing_rate_bpm, rng.uniform(8, 32))
        self._depth_m = stated_or(person.breathing_depth_m, log_uniform(rng, 0.003, 0.014))
        self._start, self._skew = rng.uniform(0, 2 * np.pi), rng.uniform(0, 0.5)
        self._wander, self._unevenness = Wander(rng, 2, 0.005, 0.04), rng.uniform(0, 0.2)
        self._pauses, self._wander_share = person.breathing_pauses, person.breathing_wander
        self._tempo = Wander(rng, 1, *RATE_WANDER_HZ) if person.breathing_wander else None

    def displacement_m(self, time_s: np.ndarray) -> np.ndarray:
        held_s = sum(np.clip(time_s - each.start_s, 0, each.duration_s) for each in self._pauses)
        time_s = time_s - held_s
        lag, depth = self._unevenness * self._wander(time_s).T
        if self._tempo:
            time_s = time_s + self._wander_share * self._tempo.integral(time_s)[:, 0]
        phase = 2 * np.pi * self.rate_bpm / 60 * time_s + self._start + lag
        return self._depth_m / 2 * (1 + depth) * np.sin(phase + self._skew * np.sin(phase))
