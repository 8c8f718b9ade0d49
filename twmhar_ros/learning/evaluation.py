"""Runs the whole pipeline on scenes whose truth is known, frame by frame."""

import zipfile
from pathlib import Path

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.learning.scoring import SceneScore
from twmhar_ros.pipeline import Pipeline
from twmhar_ros.radar.recording import TRUTH_FILE, open_recording
from twmhar_ros.rhacnet.weights import Weights
from twmhar_ros.simulation.scenario import Scenario
from twmhar_ros.simulation.simulator import Simulator
from twmhar_ros.skeleton import JOINTS, UNKNOWN


def score_scenario(
    scenario: Scenario, scored_from_s: float, weights: Weights, device: str = "cpu"
) -> SceneScore:
    simulator = Simulator(scenario)
    background = simulator.background() if scenario.background_frames else None
    pipeline = Pipeline(simulator.radar, background, weights=weights, device=device)
    score = SceneScore(
        scored_from_s, simulator.breathing_rates_bpm.tolist(), simulator.room.wall_loss_db
    )
    for frame in simulator:
        score.add(
            frame.time_s, pipeline.push(frame.samples), frame.keypoints_m, frame.activity_names
        )
    return score


def score_recording(
    folder: Path, scored_from_s: float, weights: Weights, device: str = "cpu"
) -> SceneScore:
    recording = open_recording(folder)
    try:
        with np.load(folder / TRUTH_FILE) as truth:
            keypoints_m, activities, rates_bpm = (
                truth[key] for key in ("keypoints", "activity", "breathing_rate_bpm")
            )
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{folder / TRUTH_FILE}: {error}") from error
    expected = len(recording), rates_bpm.size
    if keypoints_m.shape != (*expected, len(JOINTS), 3) or activities.shape != expected:
        raise InputError(
            f"{folder / TRUTH_FILE}: expected truth for {expected[0]} frames of {expected[1]} "
            "people"
        )
    pipeline = Pipeline(recording.radar, recording.background, weights=weights, device=device)
    score = SceneScore(scored_from_s, rates_bpm)
    for frame, true_m, names in zip(recording, keypoints_m, activities.tolist(), strict=True):
        known = [None if name == UNKNOWN else name for name in names]
        score.add(
            frame.sequence / recording.radar.frame_rate_hz,
            pipeline.push(frame.samples),
            true_m,
            known,
        )
    return score
