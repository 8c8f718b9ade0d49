"""Whether the sensor has moved: from odom, or from radar/movement in a replay."""

import time
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Header

from twmhar_ros.nodes.journal import Journal
from twmhar_ros.nodes.parameters import ImagingParameters
from twmhar_ros.radar.frames import seconds
from twmhar_ros.radar.odometry import Odometer
from twmhar_ros.radar.timeline import NEAR_S

# Best effort hears any publisher, and the queue holds all that comes during a frame's work.
ODOMETRY = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)


class Movement:
    def __init__(self, node: Node, settings: ImagingParameters) -> None:
        self._odometer = Odometer(settings.moved_distance_m, settings.moved_turn_rad)
        self._journal = Journal(
            node, Header, "radar/movement", lambda _: True, settings.replayed_bag, repeats=False
        )
        if not self._journal.recorded:
            node.create_subscription(Odometry, "odom", self._on_odometry, ODOMETRY)

    def before_frame(self, header: Header) -> bool:
        if self._odometer.has_moved():
            self._journal.write(header)
            return True
        return bool(self._journal.take(seconds(header.stamp), within_s=NEAR_S))

    def rewind(self) -> None:
        self._journal.rewind()

    def _on_odometry(self, odometry: Odometry) -> None:
        pose, twist = odometry.pose.pose, odometry.twist.twist
        self._odometer.add(
            seconds(odometry.header.stamp) or time.monotonic(),
            np.array([*_axes(pose.position), *_axes(pose.orientation), pose.orientation.w]),
            np.array([*_axes(twist.linear), *_axes(twist.angular)]),
        )


def _axes(vector: Any) -> tuple[float, float, float]:
    return vector.x, vector.y, vector.z
