"""A simulated flat, and a robot that drives round it."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from twmhar_ros.search.floor import cell_centres_m, is_inside
from twmhar_ros.search.poses import Pose
from twmhar_ros.search.robot_map import FREE, UNKNOWN, WALL, RobotMap
from twmhar_ros.search.settings import Rectangle
from twmhar_ros.simulation.scenario import RadarPose, Scenario
from twmhar_ros.simulation.simulator import Simulator

SCENARIO = Path(__file__).parents[1] / "data" / "search_demo.yaml"
WALL_M = 0.25
# Where the flat begins in front of the first pose, behind the stand-off and the wall.
NEAR_M = 0.35
YARD_M = 3.0
MAP_CELL_M = 0.05
# The robot drives round the flat this far from its walls.
LANE_M = 1.0
DRIVE_M_S = 2.0


class SimulatedFlat:
    """The map's axes are the room's. Every pose is that of the radar."""

    first_pose = Pose(0, -1.8, 0)

    def __init__(self) -> None:
        self._scenario = Scenario.load(SCENARIO)
        room = self._scenario.room
        assert room.depth_m and room.y_m
        self.area_m: Rectangle = NEAR_M, room.depth_m, *room.y_m
        self.radar = self._scenario.load_radar()
        self.robot_map = self._outline()

    def _grown(self, by_m: float) -> Rectangle:
        x0, x1, y0, y1 = self.area_m
        return x0 - by_m, x1 + by_m, y0 - by_m, y1 + by_m

    def _outline(self) -> RobotMap:
        """As a lidar maps a building from outside."""
        x0, x1, y0, y1 = self._grown(YARD_M + WALL_M)
        shape = round((x1 - x0) / MAP_CELL_M), round((y1 - y0) / MAP_CELL_M)
        places_m = cell_centres_m(np.array([x0, y0]), shape, MAP_CELL_M)
        cells = np.where(is_inside(self._grown(WALL_M), places_m), WALL, FREE)
        cells[is_inside(self.area_m, places_m)] = UNKNOWN
        return RobotMap(Pose(x0, y0, 0), MAP_CELL_M, cells)

    def frames_at(self, pose: Pose) -> Iterator[np.ndarray]:
        """Raw samples, for ever."""
        placed = RadarPose(position_m=(pose.x_m, pose.y_m), yaw_deg=math.degrees(pose.yaw_rad))
        simulator = Simulator(self._scenario.model_copy(update={"radar_pose": placed}))
        return (frame.samples for frame in simulator.endless())

    def drive(self, start: Pose, goal: Pose) -> Iterator[Pose]:
        """One pose for each frame, of which the last is the goal."""
        for start_m, end_m in itertools.pairwise(self._route_m(start, goal)):
            steps = math.ceil(math.dist(start_m, end_m) / DRIVE_M_S * self.radar.frame_rate_hz)
            heading_rad = math.atan2(*(end_m - start_m)[::-1])
            for x_m, y_m in np.linspace(start_m, end_m, steps).tolist():
                yield Pose(x_m, y_m, heading_rad)
        yield goal

    def _route_m(self, start: Pose, goal: Pose) -> list[np.ndarray]:
        """Backs off the wall, goes round the shorter way, and pulls in."""
        x0, x1, y0, y1 = self._grown(WALL_M + LANE_M)
        # Corner n is at the right-hand end of the side from which a radar faces n quarter turns.
        corners_m = np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])
        first, last = (round(pose.yaw_rad / (math.pi / 2)) for pose in (start, goal))
        turns = (last - first) % 4
        ways = [first + n for n in range(turns)], [first - 1 - n for n in range(4 - turns)]
        routes = [
            [
                start.place_m,
                start.to_map((-LANE_M, 0)),
                *(corners_m[corner % 4] for corner in way),
                goal.to_map((-LANE_M, 0)),
                goal.place_m,
            ]
            for way in ways
        ]
        return min(routes, key=lambda route: sum(map(math.dist, route, route[1:])))
