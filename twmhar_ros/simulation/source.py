"""The simulator as a radar."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from twmhar_ros.radar.frames import Frame
from twmhar_ros.radar.sources import SourceSettings
from twmhar_ros.simulation.scenario import DEMO_SCENARIO, Scenario
from twmhar_ros.simulation.simulator import SimulatedFrame, Simulator


@dataclass(frozen=True)
class FrameWithTruth(Frame):
    truth: SimulatedFrame


class SimulatedSource:
    """Runs for ever, whatever the scenario's `duration_s`."""

    simulated = True
    live = False

    def __init__(self, settings: SourceSettings) -> None:
        scenario = Scenario.load(settings.options.get("scenario") or DEMO_SCENARIO)
        self._simulator = Simulator(
            scenario.model_copy(update={"radar": settings.radar or scenario.radar})
        )
        self.radar = self._simulator.radar
        self._frames = enumerate(self._simulator.endless())

    @property
    def background(self) -> Iterator[np.ndarray] | None:
        return self._simulator.background() if self._simulator.scenario.background_frames else None

    def __iter__(self) -> Iterator[Frame]:
        return (FrameWithTruth(sequence, frame.samples, frame) for sequence, frame in self._frames)
