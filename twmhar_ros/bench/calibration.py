"""Scores a scrambled array, after a walk of 30 s has calibrated it, against a perfect array.

./run python -m twmhar_ros.bench.calibration [LABS]

Each simulated lab has its own room, wall and errors: random phases on all 20 antennas, gains of
1.5 dB, and delays of up to 30 cm either way. Both arrays are scored on the same echoes.
"""

import sys

import numpy as np
from threadpoolctl import threadpool_limits

from twmhar_ros.evaluation.cases import CASES, scored_scenario
from twmhar_ros.evaluation.scoring import SceneScore
from twmhar_ros.evaluation.summary import summarise
from twmhar_ros.imaging.calibration.walk import calibrate_from_walk
from twmhar_ros.pipeline import Pipeline
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import Frame
from twmhar_ros.rhacnet.weights import SHIPPED_WEIGHTS, Weights
from twmhar_ros.simulation.scenario import Hardware, Person, Scenario, Step
from twmhar_ros.simulation.simulator import Simulator
from twmhar_ros.simulation.walls import phasors

SCENES_PER_LAB = 6
CASE = CASES["background"]


def scrambling(rng: np.random.Generator, radar: Radar) -> np.ndarray:
    gains = 10 ** (rng.normal(0, 1.5, 20) / 20) * np.exp(2j * np.pi * rng.random(20))
    antennas = gains[:, None] * phasors(radar.sweep, rng.uniform(-0.3, 0.3, 20))
    return (antennas[:4, None] * antennas[4:]).astype(np.complex64)


def main(labs: int) -> None:
    radar, weights = Radar.default(), Weights.load(SHIPPED_WEIGHTS)
    scores: dict[str, list[SceneScore]] = {"perfect": [], "calibrated": []}
    for lab in range(labs):
        same_lab = {"lab_seed": lab, "hardware": Hardware(gain_error_db=0, phase_error_deg=0)}
        errors = scrambling(np.random.default_rng(lab), radar)
        walker = Person(script=(Step(activity="walking"),))
        walk = Simulator(Scenario(seed=lab, duration_s=30, people=(walker,), **same_lab))
        frames = [Frame(number, each.samples * errors) for number, each in enumerate(walk)]
        calibrated, report = calibrate_from_walk([frames], radar)
        print(f"lab {lab}: {report['focus']}", flush=True)
        for index in range(lab * SCENES_PER_LAB, (lab + 1) * SCENES_PER_LAB):
            scenario = scored_scenario(CASE, radar, None, "validation", index)
            simulator = Simulator(scenario.model_copy(update=same_lab))
            background, scene = next(simulator.background(averaged=True)), list(simulator)
            for name, array, gains in (("perfect", radar, 1), ("calibrated", calibrated, errors)):
                pipeline = Pipeline(array, [background * gains], weights=weights)
                scores[name].append(score := SceneScore(CASE.scored_from_s, []))
                for frame in scene:
                    result = pipeline.push(frame.samples * gains)
                    score.add(frame.time_s, result, frame.people, pipeline.perception.detections)
    for name, scenes in scores.items():
        figures = summarise(scenes, radar.frame_rate_hz)
        print(name, {key: value for key, value in figures.items() if not isinstance(value, dict)})


if __name__ == "__main__":
    threadpool_limits(1)
    main(int(sys.argv[1]) if sys.argv[1:] else 10)
