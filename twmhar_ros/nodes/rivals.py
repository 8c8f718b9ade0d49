"""Notices a second driver on the same topics."""

from collections import deque

from rclpy.node import Node

from twmhar_ros import msg

WINDOW_FRAMES = 20
# One step back is a restart or a loop.
STEPS_BACK = 2


class Rivals:
    """Goes by frames that take turns, since a killed driver stays in the graph for a while."""

    def __init__(self, node: Node) -> None:
        self._node, self._topic = node, node.resolve_topic_name("radar/frames")
        self._sequence = -1
        self._went_back: deque[bool] = deque(maxlen=WINDOW_FRAMES)

    def check(self, frame: msg.RadarFrame) -> str | None:
        """The fault, while there is one."""
        self._went_back.append(frame.sequence <= self._sequence)
        self._sequence = frame.sequence
        if sum(self._went_back) < STEPS_BACK or self._node.count_publishers(self._topic) < 2:
            return None
        return f"another driver publishes on {self._topic}: stop it, or give each a namespace"
