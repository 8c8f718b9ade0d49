"""The search's subscriptions. They are polled, since waking for every message of ten radars and
their transforms would cost many times what the search does."""

import dataclasses
import posixpath
import struct
from collections.abc import Iterator
from typing import Any

from nav_msgs.msg import OccupancyGrid
from rclpy.callback_groups import CallbackGroup
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from twmhar_ros import msg
from twmhar_ros.errors import InputError
from twmhar_ros.imaging.coverage import Coverage
from twmhar_ros.nodes import conversion, qos
from twmhar_ros.nodes.coverage import coverage_from_message
from twmhar_ros.occupants.results import Result, Status
from twmhar_ros.radar.frames import seconds
from twmhar_ros.search.scanner import SILENT_AFTER_S
from twmhar_ros.search.transforms import Transforms

# Best effort, so that a search behind a poor link never stalls a robot.
NEWEST_IF_ANY = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)
TRANSFORMS = QoSProfile(depth=2000, reliability=ReliabilityPolicy.BEST_EFFORT)
STATIC_TRANSFORMS = QoSProfile(depth=200, durability=DurabilityPolicy.TRANSIENT_LOCAL)
# In a serialised TFMessage, after the encoding, the count and the first stamp.
_FIRST_FRAME_AT = 16


class _NeverRun(CallbackGroup):
    """Keeps a subscription out of the executor's wait."""

    def can_execute(self, entity: Any) -> bool:
        return False


class Mailbox:
    def __init__(self, node: Node, kind: Any, topic: str, profile: QoSProfile) -> None:
        self.kind, self._depth = kind, profile.depth
        self._subscription = node.create_subscription(
            kind, topic, lambda _: None, profile, callback_group=_NeverRun()
        )

    def take(self, raw: bool = False) -> Any:
        """The oldest waiting message, or None."""
        with self._subscription.handle:
            taken = self._subscription.handle.take_message(self.kind, raw)
        return taken and taken[0]

    def take_all(self, raw: bool = False) -> Iterator[Any]:
        for _ in range(self._depth):
            if (message := self.take(raw)) is None:
                return
            yield message


class TransformInput:
    def __init__(self, node: Node, topic: str) -> None:
        from tf2_msgs.msg import TFMessage

        self._topic, self._static = topic, topic.endswith("/tf_static")
        profile = STATIC_TRANSFORMS if self._static else TRANSFORMS
        self._mailbox = Mailbox(node, TFMessage, topic, profile)

    def feed(self, transforms: Transforms) -> None:
        """Of each sender's moving transforms, only the newest is worth decoding."""
        messages: Any = self._mailbox.take_all(raw=True)
        if not self._static:
            messages = {_sender(raw): raw for raw in messages}.values()
        for raw in messages:
            transforms.add(self._topic, deserialize_message(raw, self._mailbox.kind))


def _sender(raw: bytes) -> tuple[int, bytes]:
    """A message's length, and the two frames of its first transform."""
    end, order = _FIRST_FRAME_AT, "<I" if raw[1] & 1 else ">I"
    for _ in range(2):
        end += -end % 4
        if end + 4 <= len(raw):
            end += 4 + struct.unpack_from(order, raw, end)[0]
    return len(raw), raw[_FIRST_FRAME_AT:end]


class RadarInput:
    def __init__(self, node: Node, namespace: str) -> None:
        occupants, coverage = (
            posixpath.join(namespace, name) for name in ("occupants", "coverage")
        )
        self._occupants = Mailbox(node, msg.OccupantArray, occupants, NEWEST_IF_ANY)
        self._grids = Mailbox(node, OccupancyGrid, coverage, qos.LATCHED)
        self._coverage: Coverage | None = None
        self._coverage_s = 0.0

    def take(self) -> tuple[Result, str, float] | None:
        """The newest result, with its frame and stamp, if there is a new one."""
        if grid := self._grids.take():
            self._coverage = None
            self._coverage, self._coverage_s = (
                coverage_from_message(grid),
                seconds(grid.header.stamp),
            )
        if (message := self._occupants.take()) is None:
            return None
        for occupant in message.occupants:
            occupant.keypoints = []  # slow to convert, and of no use here
        try:
            result = conversion.result_from_message(message)
        except ValueError as error:
            raise InputError(f"its occupants cannot be read: {error}") from error
        stamp_s = seconds(message.header.stamp)
        # What was covered from one pose must never be drawn at the next.
        if (
            result.status == Status.SENSOR_MOVING
            or abs(stamp_s - self._coverage_s) > SILENT_AFTER_S
        ):
            self._coverage = None
        return (
            dataclasses.replace(result, coverage=self._coverage),
            message.header.frame_id,
            stamp_s,
        )
