"""Runs the whole pipeline on scenes whose truth is known, frame by frame."""

from twmhar_ros.evaluation.scoring import SceneScore
from twmhar_ros.mocap.recorded import breathing_rates_bpm
from twmhar_ros.mocap.sessions import LabelledRecording, Session
from twmhar_ros.pipeline import Pipeline
from twmhar_ros.rhacnet.weights import Weights
from twmhar_ros.simulation.scenario import Scenario
from twmhar_ros.simulation.simulator import Simulator


def score_scenario(
    scenario: Scenario, scored_from_s: float, weights: Weights, device: str = "cpu"
) -> SceneScore:
    simulator = Simulator(scenario)
    background = simulator.background() if scenario.background_frames else None
    pipeline = Pipeline(simulator.radar, background, weights=weights, device=device)
    rates_bpm = simulator.breathing_rates_bpm.tolist()
    score = SceneScore(scored_from_s, rates_bpm, simulator.room.wall.loss_db)
    for frame in simulator:
        result = pipeline.push(frame.samples)
        score.add(frame.time_s, result, frame.people, pipeline.perception.detections)
    return score


def score_session(
    session: Session, scored_from_s: float, weights: Weights, device: str = "cpu"
) -> SceneScore:
    """Frames that have no label are run, and not scored."""
    labelled = LabelledRecording(session)
    recording = labelled.recording
    pipeline = Pipeline(recording.radar, recording.background, weights=weights, device=device)
    score = SceneScore(scored_from_s, [] if session.mocap else breathing_rates_bpm(recording.path))
    for time_s, frame in labelled:
        result, people = pipeline.process(frame), labelled.label(time_s)
        if not isinstance(people, str):
            score.add(time_s, result, people, pipeline.perception.detections)
    return score
