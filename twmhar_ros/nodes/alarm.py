"""Keeps saying, on /diagnostics and in the log, that something which is not a node has failed."""

from typing import Any

from rclpy.node import Node

from twmhar_ros.nodes.diagnostics import Diagnostics, steady_clock

REPEAT_S = 10.0


class Alarm(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("alarm", **options)
        problem = self.declare_parameter("problem", "").value
        # It counts no frames, so its level is an error.
        self._diagnostics = Diagnostics(self)
        self._diagnostics.notices = (problem,)
        self.create_timer(REPEAT_S, lambda: self.get_logger().error(problem), clock=steady_clock())
