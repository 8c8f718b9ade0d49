"""A stopwatch, and the frames that it times."""

import itertools
import time
from collections.abc import Callable, Iterator

import numpy as np

from twmhar_ros.simulation.scenario import Scenario
from twmhar_ros.simulation.simulator import Simulator

ROUNDS = 5


def mean_ms(work: Callable[[], object], repeats: int) -> float:
    return side_by_side_ms((work, repeats))[0]


def side_by_side_ms(*jobs: tuple[Callable[[], object], int]) -> list[float]:
    """Each job's CPU time a call: the median of several rounds of so many calls.

    The jobs take turns, so that a busy spell of the machine slows them all. A first call of each
    is not timed.
    """
    rounds_ms = np.empty((ROUNDS, len(jobs)))
    for work, _ in jobs:
        work()
    for round_ms in rounds_ms:
        for index, (work, repeats) in enumerate(jobs):
            start_s = time.process_time()
            for _ in range(repeats):
                work()
            round_ms[index] = 1e3 * (time.process_time() - start_s) / repeats
    return np.median(rounds_ms, axis=0).tolist()


def to_and_fro(scenario: Scenario, period_frames: int) -> Iterator[np.ndarray]:
    """Frames played forwards and backwards for ever: free to make, and with no jump."""
    simulated = itertools.islice(Simulator(scenario).endless(), period_frames // 2 + 1)
    frames = [frame.samples for frame in simulated]
    return itertools.cycle(frames + frames[-2:0:-1])
