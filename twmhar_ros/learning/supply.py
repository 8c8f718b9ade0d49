"""Simulates the scenes of a training run: first, or on the CPU while a GPU trains."""

import contextlib
import math
from collections.abc import Iterator

from twmhar_ros.learning.synthesis import Scenes, shard_path
from twmhar_ros.learning.team import Team
from twmhar_ros.learning.training import Plan, Supply
from twmhar_ros.workers import in_background, in_parallel

# Training starts on this share of the scenes, and has them all after this share of its steps.
# From an earlier start it would learn the first scenes by heart. That holds on any device, so
# that the device does not change what is learnt.
FIRST_SHARE, ALL_FROM_SHARE = 0.5, 0.8
MIN_FIRST_SHARDS = 12


@contextlib.contextmanager
def simulated_supply(scenes: Scenes, plan: Plan, team: Team, workers: int) -> Iterator[Supply]:
    own = range(scenes.shards)[team.rank :: team.size]
    missing = [shard for shard in own if not shard_path(scenes.folder, shard).exists()]
    if plan.device == "cpu" or team.size > 1:
        in_parallel(scenes.simulate, missing, workers, "simulating", len(own) - len(missing))
        team.wait()
        missing = []
    with in_background(scenes.simulate, missing, min(workers, len(missing))) as simulated:
        awaited = missing[::-1]

        def count_at(step: int) -> int:
            share = FIRST_SHARE + (1 - FIRST_SHARE) * step / (ALL_FROM_SHARE * plan.steps)
            count = min(scenes.shards, max(MIN_FIRST_SHARDS, math.floor(share * scenes.shards)))
            while awaited and awaited[-1] < count:
                next(simulated)
                awaited.pop()
            return count

        yield Supply(count_at, scenes.open)
