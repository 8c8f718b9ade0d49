"""Searches a building: scan, drive to where the search proposes, and again until all is seen.

It sends goals on goal_pose, which nav2 follows. To try it with no robot:

ros2 run twmhar_ros composed rhacnet_inference heatmap_imaging simulated_robot
ros2 run twmhar_ros search --ros-args -p database:=/tmp/flat.sqlite
python3 examples/search_building.py
"""

import contextlib
import math
import time

import rclpy
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from rclpy.time import Time
from tf2_ros import Buffer, TransformException, TransformListener

from twmhar_ros.nodes.client import OccupantClient, SearchClient

# As nav2's goal checker.
ARRIVED_M = ARRIVED_RAD = 0.25


def yaw_rad(turn: Quaternion) -> float:
    return math.atan2(2 * (turn.w * turn.z + turn.x * turn.y), 1 - 2 * (turn.y**2 + turn.z**2))


class Searcher(Node):
    def __init__(self) -> None:
        super().__init__("searcher")
        self.base_frame = self.declare_parameter("base_frame", "base_link").value
        self.max_scans = self.declare_parameter("max_scans", 50).value
        self.scan_timeout_s = self.declare_parameter("scan_timeout_s", 60.0).value
        self.drive_timeout_s = self.declare_parameter("drive_timeout_s", 300.0).value
        self.radar, self.search = OccupantClient(self), SearchClient(self)
        self.goals = self.create_publisher(PoseStamped, "goal_pose", 1)
        self.transforms = Buffer()
        self.listener = TransformListener(self.transforms, self)

    def run(self) -> None:
        for number in range(1, self.max_scans + 1):
            scan = self.radar.scan(self.scan_timeout_s)
            seen = scan.occupants
            print(f"scan {number}: {scan.outcome}, {len(seen.occupants)} detected", flush=True)
            goal = self.search.next_pose()
            if goal is None or number == self.max_scans:
                return
            self.drive(self.base_goal(goal, seen.header.frame_id))

    def base_goal(self, goal: PoseStamped, radar_frame: str) -> PoseStamped:
        """The search proposes a pose for the radar, and a robot is steered by its base."""
        base = self.transforms.lookup_transform(radar_frame, self.base_frame, Time()).transform
        radar_rad, offset = yaw_rad(goal.pose.orientation), base.translation
        cosine, sine = math.cos(radar_rad), math.sin(radar_rad)
        place = Point(
            x=goal.pose.position.x + cosine * offset.x - sine * offset.y,
            y=goal.pose.position.y + sine * offset.x + cosine * offset.y,
        )
        half_rad = (radar_rad + yaw_rad(base.rotation)) / 2
        heading = Quaternion(z=math.sin(half_rad), w=math.cos(half_rad))
        return PoseStamped(header=goal.header, pose=Pose(position=place, orientation=heading))

    def drive(self, goal: PoseStamped) -> None:
        self.goals.publish(goal)
        deadline_s = time.monotonic() + self.drive_timeout_s
        while not self.is_at(goal):
            if time.monotonic() > deadline_s:
                raise TimeoutError("the robot did not reach its goal")
            rclpy.spin_once(self, timeout_sec=0.1)

    def is_at(self, goal: PoseStamped) -> bool:
        frame, wanted = goal.header.frame_id, goal.pose
        now = self.transforms.lookup_transform(frame, self.base_frame, Time()).transform
        off_m = math.hypot(
            now.translation.x - wanted.position.x, now.translation.y - wanted.position.y
        )
        off_rad = math.remainder(yaw_rad(now.rotation) - yaw_rad(wanted.orientation), math.tau)
        return off_m < ARRIVED_M and abs(off_rad) < ARRIVED_RAD

    def report(self) -> None:
        if found := self.search.latest:
            print(f"{'SIMULATED | ' * found.simulated}{found.covered_share:.0%} covered")
            for each in found.people:
                place = f"({each.position.x:.1f}, {each.position.y:.1f})"
                print(f"person {each.id}: {each.state}, {each.activity} at {place}")


if __name__ == "__main__":
    rclpy.init()
    searcher = Searcher()
    try:
        with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
            searcher.run()
    except (TimeoutError, RuntimeError, TransformException) as error:
        raise SystemExit(f"the search is not finished: {error}") from error
    finally:
        searcher.report()
