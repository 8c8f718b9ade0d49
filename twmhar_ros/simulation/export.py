"""Writes a simulation as a recording, with its truth."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from twmhar_ros.radar.recording import SCENARIO_FILE, TRUTH_FILE, write_rows
from twmhar_ros.simulation.simulator import SimulatedFrame, Simulator
from twmhar_ros.skeleton import UNKNOWN


def write_simulation(folder: Path, simulator: Simulator, frames: Iterable[SimulatedFrame]) -> None:
    keypoints_m, activities = [], []

    def samples() -> Iterator[np.ndarray]:
        for frame in frames:
            keypoints_m.append(frame.keypoints_m.astype(np.float32))
            activities.append([name or UNKNOWN for name in frame.activity_names])
            yield frame.samples

    scenario = simulator.scenario
    folder.mkdir()
    (folder / "radar.yaml").write_text(simulator.radar.to_yaml())
    (folder / SCENARIO_FILE).write_text(scenario.to_yaml())
    write_rows(folder / "frames.npy", samples(), simulator.frame_count)
    if scenario.background_frames:
        write_rows(folder / "background.npy", simulator.background(), scenario.background_frames)
    np.savez_compressed(
        folder / TRUTH_FILE,
        keypoints=keypoints_m,
        activity=np.array(activities, str),
        breathing_rate_bpm=simulator.breathing_rates_bpm,
    )
