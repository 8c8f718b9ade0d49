"""Matches motion capture to radar frames, and publishes the result as labels."""

from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from twmhar_ros import msg
from twmhar_ros.mocap.matching import SkeletonMatcher
from twmhar_ros.nodes import conversion, qos
from twmhar_ros.nodes.diagnostics import Diagnostics
from twmhar_ros.nodes.parameters import MocapParameters, declare

# Hears reliable and best-effort publishers alike. The messages are small and come quickly.
ANY_PUBLISHER = QoSProfile(depth=200, reliability=ReliabilityPolicy.BEST_EFFORT)


class MocapSync(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("mocap_sync", **options)
        settings = declare(self, MocapParameters)
        self._matcher: SkeletonMatcher[tuple] = SkeletonMatcher(
            settings.max_gap_s, settings.max_wait_s, settings.clock_offset_s
        )
        self._simulated_mocap = False
        self._diagnostics = Diagnostics(self)
        self._publisher = self.create_publisher(msg.SkeletonArray, "labels", qos.RESULTS)
        self.create_subscription(
            msg.SkeletonArray, "mocap/skeletons", self._on_skeletons, ANY_PUBLISHER
        )
        self.create_subscription(msg.RadarFrame, "radar/frames", self._on_frame, qos.FRAMES)

    def _on_skeletons(self, message: msg.SkeletonArray) -> None:
        self._simulated_mocap = message.simulated
        self._matcher.add_capture(
            conversion.seconds(message.header.stamp), conversion.skeletons_from_message(message)
        )
        self._publish_matches()

    def _on_frame(self, frame: msg.RadarFrame) -> None:
        self._matcher.add_frame(
            conversion.seconds(frame.header.stamp), (frame.header, frame.sequence, frame.simulated)
        )
        self._publish_matches()

    def _publish_matches(self) -> None:
        unmatched = self._matcher.unmatched_frames
        for (header, sequence, simulated), people in self._matcher.matched():
            self._publisher.publish(
                conversion.skeletons_to_message(
                    people, header, simulated or self._simulated_mocap, sequence
                )
            )
            self._diagnostics.count(header, sequence)
        if self._matcher.unmatched_frames > unmatched:
            self._diagnostics.complain(
                f"{self._matcher.unmatched_frames} frames had no motion capture near their time"
            )
