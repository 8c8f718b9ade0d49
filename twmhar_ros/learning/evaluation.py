"""Runs the whole pipeline on simulated scenes, as a user's frames would go through it."""

from twmhar_ros.learning.scoring import SceneScore
from twmhar_ros.pipeline import Pipeline
from twmhar_ros.rhacnet.weights import Weights
from twmhar_ros.simulation.scenario import Scenario
from twmhar_ros.simulation.simulator import Simulator


def score_scenario(scenario: Scenario, scored_from_s: float, weights: Weights, device: str = "cpu") -> SceneScore:
    simulator = Simulator(scenario)
    background = simulator.background() if scenario.background_frames else None
    pipeline = Pipeline(simulator.radar, background, weights=weights, device=device)
    score = SceneScore(scored_from_s, simulator.breathing_rates_bpm.tolist(), simulator.room.wall_loss_db)
    for frame in simulator:
        score.add(frame.time_s, pipeline.push(frame.samples), frame.keypoints_m, frame.activity_names)
    return score
