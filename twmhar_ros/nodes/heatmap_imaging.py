"""Turns radar frames into heatmaps."""

import math
from collections import deque
from pathlib import Path
from typing import Any

from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from twmhar_ros import msg
from twmhar_ros.errors import InputError
from twmhar_ros.imaging.stream import HeatmapStream, warm_up
from twmhar_ros.nodes import conversion, qos
from twmhar_ros.nodes.background_services import BackgroundServices
from twmhar_ros.nodes.background_topic import BackgroundTopic
from twmhar_ros.nodes.diagnostics import Diagnostics
from twmhar_ros.nodes.parameters import ImagingParameters, declare
from twmhar_ros.nodes.previews import Previews
from twmhar_ros.radar.frames import seconds
from twmhar_ros.radar.recording import FrameFile, open_array

# A bag played from the middle gives frames for up to a second before their description.
MAX_EARLY_FRAMES = 40


class HeatmapImaging(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("heatmap_imaging", **options)
        self._settings = declare(self, ImagingParameters)
        self._background_file = Path(self._settings.background_file).expanduser()
        if self._settings.background_file:
            open_array(self._background_file)
        warm_up()
        self._stream: HeatmapStream | None = None
        self._info = msg.RadarInfo()
        self._early: deque[msg.RadarFrame] = deque(maxlen=MAX_EARLY_FRAMES)
        self._unusable = "no description has come on radar/info"
        self._diagnostics, self._previews = Diagnostics(self), Previews(self)
        self._backgrounds = BackgroundServices(self, self._settings, lambda: self._stream)
        self._sharing = BackgroundTopic(self, lambda: self._stream)
        self._publisher = self.create_publisher(msg.Heatmaps, "heatmaps", qos.FRAMES)
        self.create_subscription(msg.RadarInfo, "radar/info", self._on_info, qos.LATCHED)
        self.create_subscription(msg.RadarFrame, "radar/frames", self._on_frame, qos.FRAMES)
        self.create_subscription(Odometry, "odom", self._on_odometry, qos_profile_sensor_data)

    def _on_info(self, info: msg.RadarInfo) -> None:
        previous, self._info = self._info, info
        if (info.description, info.background_iq) == (previous.description, previous.background_iq):
            return
        old, self._stream = self._stream, None
        try:
            radar = conversion.parse_radar(info.description)
            background: Any = (
                conversion.background_from_info(info, radar)
                if self._settings.use_background
                else None
            )
            if self._settings.background_file:
                background = FrameFile(self._background_file, radar)
            self._stream = HeatmapStream(
                radar, background, self._settings.method, resets=old.resets + 1 if old else 0
            )
            self._sharing.forget(
                None if self._settings.background_file else self._stream.imager.background
            )
        except InputError as error:
            self._unusable = str(error)
            self.get_logger().error(self._unusable)
        while self._stream and self._early:
            self._on_frame(self._early.popleft())

    def _on_frame(self, frame: msg.RadarFrame) -> None:
        if not self._stream:
            self._early.append(frame)
            self._diagnostics.complain(self._unusable)
            return
        try:
            samples = conversion.frame_from_message(frame)
        except InputError as error:
            heatmaps = self._stream.reject(str(error), frame.sequence)
        else:
            heatmaps = self._stream.push(samples, frame.sequence, seconds(frame.header.stamp))
        self._publisher.publish(
            conversion.heatmaps_to_message(heatmaps, self._info.description, frame)
        )
        self._previews.publish(heatmaps, frame.header)
        self._backgrounds.after_frame()
        self._sharing.after_frame(self._stream, frame.header)
        self._diagnostics.count(frame.header, frame.sequence)
        if heatmaps.faults:
            self._diagnostics.complain("; ".join(heatmaps.faults))

    def _on_odometry(self, odometry: Odometry) -> None:
        linear, angular = odometry.twist.twist.linear, odometry.twist.twist.angular
        if self._stream and (
            math.hypot(linear.x, linear.y, linear.z) > self._settings.moving_speed_m_s
            or math.hypot(angular.x, angular.y, angular.z) > self._settings.moving_turn_rad_s
        ):
            self._stream.report_movement()
