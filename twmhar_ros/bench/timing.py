"""A stopwatch, and the frames that it times."""

import itertools
import statistics
import time
from collections.abc import Callable, Iterator

import numpy as np

from twmhar_ros.simulation.scenario import Scenario
from twmhar_ros.simulation.simulator import Simulator

ROUNDS = 5


def mean_ms(work: Callable[[], object], repeats: int) -> float:
    """The median of several rounds' means, after a first call that is not timed."""
    work()
    rounds_ms = []
    for _ in range(ROUNDS):
        start_s = time.perf_counter()
        for _ in range(repeats):
            work()
        rounds_ms.append(1e3 * (time.perf_counter() - start_s) / repeats)
    return statistics.median(rounds_ms)


def to_and_fro(scenario: Scenario, period_frames: int) -> Iterator[np.ndarray]:
    """Frames played forwards and backwards for ever: free to make, and with no jump."""
    simulated = itertools.islice(Simulator(scenario).endless(), period_frames // 2 + 1)
    frames = [frame.samples for frame in simulated]
    return itertools.cycle(frames + frames[-2:0:-1])
