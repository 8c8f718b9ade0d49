"""A robot that heads for the most urgent occupant. It publishes a PoseStamped on goal_pose.

./run python examples/most_urgent.py
"""

import contextlib
import math

import rclpy
from geometry_msgs.msg import PoseStamped
from rclpy.executors import ExternalShutdownException
from rclpy.node import Node
from twmhar_ros.msg import OccupantEvent, PersonActivity

from twmhar_ros.nodes.client import OccupantClient

URGENCY = {"lying": 4, "waving": 3, "crawling": 3, "unknown": 2, "sitting": 1}
STAND_OFF_M = 1.0


class Rescuer(Node):
    def __init__(self) -> None:
        super().__init__("rescuer")
        self.radar = OccupantClient(self)
        self.fallen: set[int] = set()
        self.radar.on_event(self.on_event)
        self.goals = self.create_publisher(PoseStamped, "goal_pose", 1)
        self.create_timer(1.0, self.choose)

    def on_event(self, event: OccupantEvent) -> None:
        if event.kind == OccupantEvent.FELL:
            self.fallen.add(event.id)

    def urgency(self, person: PersonActivity) -> tuple[bool, int, float]:
        still_down = person.id in self.fallen and person.activity == PersonActivity.LYING
        return still_down, URGENCY.get(person.activity, 0), person.confidence

    def choose(self) -> None:
        latest = self.radar.latest
        if not latest.occupants:
            verdict = (
                "nobody detected" if self.radar.nobody_detected else f"cannot tell: {latest.status}"
            )
            self.get_logger().info(verdict)
            return
        person = max(latest.occupants, key=self.urgency)
        bearing = math.atan2(person.position.y, person.position.x)
        goal = PoseStamped(header=latest.header)
        goal.pose.position.x = person.position.x - STAND_OFF_M * math.cos(bearing)
        goal.pose.position.y = person.position.y - STAND_OFF_M * math.sin(bearing)
        goal.pose.orientation.z, goal.pose.orientation.w = (
            math.sin(bearing / 2),
            math.cos(bearing / 2),
        )
        self.goals.publish(goal)
        self.get_logger().info(
            f"going to {person.id}, {person.activity}" + " (simulated)" * latest.simulated
        )


if __name__ == "__main__":
    rclpy.init()
    with contextlib.suppress(KeyboardInterrupt, ExternalShutdownException):
        rclpy.spin(Rescuer())
