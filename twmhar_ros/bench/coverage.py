"""Holds coverage to its word: of people put where it says 95%, are 95% found? All is simulated.

./run python -m twmhar_ros.bench.coverage [SCENES] [SECONDS]
"""

from twmhar_ros.process import use_one_thread

use_one_thread()

# ruff: noqa: E402
import itertools
import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from twmhar_ros.bench import Rows
from twmhar_ros.evaluation.scenes import RESTING
from twmhar_ros.evaluation.scoring import match_on_floor
from twmhar_ros.imaging.coverage import COVERED_CHANCE, SHALLOW_BREATH_M
from twmhar_ros.pipeline import Pipeline
from twmhar_ros.progress import print_table, with_progress
from twmhar_ros.radar.description import Radar
from twmhar_ros.rhacnet.weights import Weights
from twmhar_ros.simulation.scenario import Scenario
from twmhar_ros.simulation.simulator import Simulator
from twmhar_ros.skeleton import PELVIS

CHANCE_EDGES = (0, 0.5, 0.8, COVERED_CHANCE, 1)
WALL_LOSS_DB = (2, 32)
PEOPLE = 3
SAMPLES = 128


class Trial(NamedTuple):
    stated_chance: float
    found: bool


def scenario_of(seed: int, duration_s: float, radar: Radar) -> Scenario:
    """Shallow breaths, and no background. Half lie on the floor, and half the rooms are bare."""
    rng = np.random.default_rng(seed)
    upright = [each for each in RESTING if each != "lying"]
    people = [
        {
            "script": [{"activity": rng.choice(["lying", rng.choice(upright)]), "still": True}],
            "breathing_depth_m": SHALLOW_BREATH_M,
        }
        for _ in range(PEOPLE)
    ]
    values = {"seed": seed, "duration_s": duration_s, "radar": radar, "people": people}
    values |= {"wall": {"loss_db": rng.uniform(*WALL_LOSS_DB)}, "room": {"furnished": seed % 2}}
    return Scenario.model_validate(values)


def trials_of(scenario: Scenario, weights: Weights) -> list[Trial]:
    """What the last result says of each person's place, and whether it lists them."""
    simulator = Simulator(scenario)
    pipeline = Pipeline(simulator.radar, weights=weights)
    for frame in simulator:
        result = pipeline.push(frame.samples)
    true_m = frame.keypoints_m[:, PELVIS]
    listed_m = np.reshape([each.position_m for each in result.occupants], (-1, 3))
    found = dict(match_on_floor(true_m, listed_m))
    return [
        Trial(result.coverage.chance_at(place_m) if result.coverage else 0.0, index in found)
        for index, place_m in enumerate(true_m)
    ]


def rows(trials: Sequence[Trial]) -> Rows:
    stated, found = np.transpose(trials)
    bands = np.digitize(stated, CHANCE_EDGES[1:-1])
    yield "Coverage says", "People put there", "Its mean", "Found"
    for band, (low, high) in enumerate(itertools.pairwise(CHANCE_EDGES)):
        if (here := bands == band).any():
            shares = (f"{each[here].mean():.1%}" for each in (stated, found))
            yield f"{low:.0%} to {high:.0%}", str(here.sum()), *shares


def main(scenes: int = 150, duration_s: int = 21) -> None:
    weights, values = Weights.load(), Radar.default().model_dump()
    values["sweep"]["samples"] = SAMPLES
    radar = Radar.from_values(values, "the default radar")
    each_scene = (trials_of(scenario_of(n, duration_s, radar), weights) for n in range(scenes))
    print_table(rows([*itertools.chain(*with_progress(each_scene, "scenes", scenes))]))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
