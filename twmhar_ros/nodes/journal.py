"""Topics that hold what was done to a running system, so that a bag replays as it ran."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, Generic

from rclpy.node import Node

from twmhar_ros.errors import InputError
from twmhar_ros.nodes import qos
from twmhar_ros.nodes.diagnostics import steady_clock
from twmhar_ros.radar.frames import seconds
from twmhar_ros.radar.timeline import Timeline, Value

REPEAT_S = 1.0


class Journal(Generic[Value]):
    """One such topic. A message has the stamp of the frame before which it takes effect."""

    def __init__(
        self,
        node: Node,
        kind: type,
        topic: str,
        read: Callable[[Any], Value],
        replayed_bag: str,
        repeats: bool = True,
    ) -> None:
        self._node, self._topic, self._read = node, topic, read
        self.recorded = self._read_ahead(replayed_bag) if replayed_bag else {}
        self._timeline = Timeline(self.recorded)
        self._own: Any = None
        self._publisher = node.create_publisher(kind, topic, qos.JOURNAL)
        node.create_subscription(kind, topic, self._on_message, qos.RESULTS)
        if repeats:
            # For a bag that is played from the middle.
            node.create_timer(REPEAT_S, self._repeat, clock=steady_clock())

    def take(self, frame_s: float, within_s: float = math.inf) -> Value | None:
        change = self._timeline.take(frame_s, within_s)
        if change is not None:
            self._own = None
        return change

    def write(self, message: Any) -> None:
        self._timeline.supersede(_time_s(message))
        self._own = message
        self._repeat()

    def rewind(self) -> None:
        self._timeline.rewind()
        self._own = None

    def _repeat(self) -> None:
        if self._own:
            self._publisher.publish(self._own)

    def _on_message(self, message: Any) -> None:
        try:
            self._timeline.add(_time_s(message), self._read(message))
        except InputError as error:
            self._node.get_logger().error(f"{self._topic}: {error}", throttle_duration_sec=10)

    def _read_ahead(self, bag: str) -> dict[float, Value]:
        """A player sends each change just after its frame, as it was recorded, which is late."""
        from twmhar_ros.radar.bags.reader import topic_messages

        topic = self._node.resolve_topic_name(self._topic)
        try:
            messages = topic_messages(Path(bag).expanduser(), topic)
            return {_time_s(message): self._read(message) for message in messages}
        except InputError as error:
            self._node.get_logger().warning(f"{topic} may take effect a frame late: {error}")
            return {}


def _time_s(message: Any) -> float:
    return seconds(getattr(message, "header", message).stamp)
