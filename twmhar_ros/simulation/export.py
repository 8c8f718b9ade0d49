"""Writes a simulation as a recording, with its truth."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from twmhar_ros.radar.frames import mean_frame
from twmhar_ros.radar.recording import SCENARIO_FILE, TRUTH_FILE, write_rows
from twmhar_ros.simulation.simulator import SimulatedFrame, Simulator
from twmhar_ros.skeleton import ACTIVITIES, UNKNOWN


def write_simulation(folder: Path, simulator: Simulator, frames: Iterable[SimulatedFrame]) -> None:
    truth = _Truth(simulator)

    def samples() -> Iterator[np.ndarray]:
        for frame in frames:
            truth.add(frame)
            yield frame.samples

    scenario = simulator.scenario
    folder.mkdir()
    (folder / "radar.yaml").write_text(simulator.radar.to_yaml())
    write_rows(folder / "frames.npy", samples(), simulator.frame_count)
    if scenario.background_frames:
        write_rows(folder / "background.npy", simulator.background(), scenario.background_frames)
    truth.save(folder)


def write_bag(
    folder: Path, name: str, storage: str, simulator: Simulator, frames: Iterable[SimulatedFrame]
) -> None:
    from twmhar_ros.radar.bags.writer import BagWriter

    truth, radar = _Truth(simulator), simulator.radar
    background = (
        mean_frame(simulator.background(), radar) if simulator.scenario.background_frames else None
    )
    # The storage file takes its name from the folder that it is written in.
    with BagWriter(folder / name, storage, radar, background, simulated=True) as bag:
        for sequence, frame in enumerate(frames):
            bag.write_frame(sequence, frame.time_s, frame.samples)
            bag.write_skeletons(
                frame.time_s, {index + 1: each for index, each in frame.people.items()}
            )
            truth.add(frame)
    for file in list((folder / name).iterdir()):
        file.rename(folder / file.name)
    (folder / name).rmdir()
    truth.save(folder)


class _Truth:
    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        self._keypoints_m: list[np.ndarray] = []
        self._activities: list[list[str]] = []

    def add(self, frame: SimulatedFrame) -> None:
        self._keypoints_m.append(frame.keypoints_m.astype(np.float32))
        self._activities.append([ACTIVITIES[i] if i >= 0 else UNKNOWN for i in frame.activities])

    def save(self, folder: Path) -> None:
        (folder / SCENARIO_FILE).write_text(self._simulator.scenario.to_yaml())
        np.savez_compressed(
            folder / TRUTH_FILE,
            keypoints=self._keypoints_m,
            activity=np.array(self._activities, str),
            breathing_rate_bpm=self._simulator.breathing_rates_bpm,
        )
