"""Matches motion capture to radar frames, and publishes the result as labels."""

import dataclasses
import time
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from twmhar_ros import msg
from twmhar_ros.errors import InputError
from twmhar_ros.mocap.alignment import Alignment
from twmhar_ros.mocap.intervals import class_name
from twmhar_ros.mocap.matching import SkeletonMatcher
from twmhar_ros.mocap.recorded import skeletons_from_message
from twmhar_ros.nodes import conversion, qos
from twmhar_ros.nodes.diagnostics import Diagnostics
from twmhar_ros.nodes.parameters import MocapParameters, declare
from twmhar_ros.radar.frames import seconds
from twmhar_ros.srv import SetActivity

# Hears reliable and best-effort publishers alike. The messages are small and come quickly.
ANY_PUBLISHER = QoSProfile(depth=200, reliability=ReliabilityPolicy.BEST_EFFORT)


class MocapSync(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("mocap_sync", **options)
        settings = declare(self, MocapParameters)
        self._alignment = (
            Alignment.load(settings.alignment_file) if settings.alignment_file else Alignment()
        )
        self._matcher: SkeletonMatcher[tuple] = SkeletonMatcher(
            settings.max_gap_s, settings.max_wait_s, settings.mocap_clock, settings.clock_offset_s
        )
        self._simulated_mocap = False
        self._activities: dict[int, str] = {}
        self._diagnostics = Diagnostics(self)
        self._publisher = self.create_publisher(msg.SkeletonArray, "labels", qos.EVENTS)
        self.create_subscription(
            msg.SkeletonArray, "mocap/skeletons", self._on_skeletons, ANY_PUBLISHER
        )
        self.create_subscription(msg.RadarFrame, "radar/frames", self._on_frame, qos.FRAMES)
        self.create_service(SetActivity, "set_activity", self._set_activity)

    def _on_skeletons(self, message: msg.SkeletonArray) -> None:
        self._simulated_mocap = message.simulated
        people = self._alignment.in_radar_axes(skeletons_from_message(message))
        self._matcher.add_capture(seconds(message.header.stamp), people, time.monotonic())
        self._publish_matches()

    def _on_frame(self, frame: msg.RadarFrame) -> None:
        # A frame keeps the activities of its own time, however long it waits for captures.
        tag = frame.header, frame.sequence, frame.simulated, self._activities
        self._matcher.add_frame(seconds(frame.header.stamp), tag, time.monotonic())
        self._publish_matches()
        clock = self._matcher.clock
        self._diagnostics.extras = {
            "clock_offset_s": f"{clock.offset_s(seconds(frame.header.stamp)):.4f}",
            "clock_drift_ppm": f"{1e6 * clock.drift:.1f}",
            "clock_residual_ms": f"{1e3 * clock.residual_s:.2f}",
            "unmatched_frames": str(self._matcher.unmatched_frames),
        }

    def _set_activity(self, request: Any, response: Any) -> Any:
        try:
            self._activities = self._activities | {request.id: class_name(request.activity)}
            response.success = True
        except InputError as error:
            response.message = str(error)
        return response

    def _publish_matches(self) -> None:
        unmatched = self._matcher.unmatched_frames
        for (header, sequence, simulated, activities), people in self._matcher.matched():
            named = {
                person: dataclasses.replace(each, activity=activities.get(person) or each.activity)
                for person, each in people.items()
            }
            simulated |= self._simulated_mocap
            self._publisher.publish(
                conversion.skeletons_to_message(named, header, simulated, sequence)
            )
            self._diagnostics.count(header, sequence)
        if self._matcher.unmatched_frames > unmatched:
            self._diagnostics.complain("some frames have no motion capture near their time")
