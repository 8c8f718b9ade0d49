"""A simulated robot searches a furnished flat, parking wherever the search proposes."""

import math
from collections.abc import Iterator

from twmhar_ros.occupants.results import Result, Status
from twmhar_ros.pipeline import Pipeline
from twmhar_ros.rhacnet.weights import Weights
from twmhar_ros.search.building import BuildingSearch, Snapshot
from twmhar_ros.search.flat import SimulatedFlat
from twmhar_ros.search.poses import Pose
from twmhar_ros.search.scanner import SAMPLE_EVERY_S
from twmhar_ros.search.settings import SearchSettings
from twmhar_ros.search.store import Store

RADAR = "robot"
# The least and the most that the robot waits at a pose. Breathing rates come after about 23 s.
SCAN_S = (26.0, 35.0)


class SimulatedSearch:
    def __init__(self, start_s: float = 0.0) -> None:
        self._flat, self._weights = SimulatedFlat(), Weights.load()
        self.radar = self._flat.radar
        settings = SearchSettings(area_m=self._flat.area_m)
        self.search = BuildingSearch(Store(simulated=True), settings)
        self.search.robot_map = self._flat.robot_map
        self.time_s, self.pose, self.finished = start_s, self._flat.first_pose, False
        self.snapshot: Snapshot = self.search.snapshot(start_s)

    def results(self) -> Iterator[Result]:
        """One for each frame, for ever. `snapshot` is kept up to date beside them."""
        observed_s = -math.inf
        for result in self._mission():
            self.time_s += 1 / self.radar.frame_rate_hz
            if self.time_s - observed_s > SAMPLE_EVERY_S - 1e-3:
                self.search.observe(RADAR, self.time_s, result, self.pose)
                self.snapshot, observed_s = self.search.snapshot(self.time_s), self.time_s
            yield result

    def _mission(self) -> Iterator[Result]:
        least, most = (round(each * self.radar.frame_rate_hz) for each in SCAN_S)
        while True:
            for count, result in enumerate(self._scan()):
                yield result
                done = result.status == Status.OK or not result.waiting_helps
                if count >= (least if done else most):
                    # With nothing left to look at, the robot keeps watch where it is.
                    self.finished = self.finished or not self.snapshot.proposal
                    if not self.finished and self.snapshot.proposal:
                        yield from self._drive(self.snapshot.proposal.pose)
                        break

    def _scan(self) -> Iterator[Result]:
        pipeline = Pipeline(self.radar, weights=self._weights, simulated=True)
        return map(pipeline.push, self._flat.frames_at(self.pose))

    def _drive(self, goal: Pose) -> Iterator[Result]:
        for pose in self._flat.drive(self.pose, goal):
            self.pose = pose
            yield Result(Status.SENSOR_MOVING, ("the robot is driving",), simulated=True)
