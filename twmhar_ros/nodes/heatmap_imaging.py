"""Turns radar frames into heatmaps."""

import dataclasses
from collections import deque
from typing import Any

from rclpy.node import Node

from twmhar_ros import msg
from twmhar_ros.errors import InputError
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.imaging.stream import HeatmapStream, warm_up
from twmhar_ros.nodes import conversion, qos
from twmhar_ros.nodes.backgrounds import Backgrounds
from twmhar_ros.nodes.diagnostics import Diagnostics
from twmhar_ros.nodes.movement import Movement
from twmhar_ros.nodes.parameters import ImagingParameters, declare
from twmhar_ros.nodes.previews import Previews
from twmhar_ros.nodes.rivals import Rivals
from twmhar_ros.radar.frames import Frame, seconds
from twmhar_ros.radar.timeline import NEAR_S, takes_effect

# A bag played from the middle gives frames for up to a second before their description.
MAX_EARLY_FRAMES = 40


class HeatmapImaging(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("heatmap_imaging", **options)
        settings = self._settings = declare(self, ImagingParameters)
        self._backgrounds, self._movement = Backgrounds(self, settings), Movement(self, settings)
        warm_up()
        self._stream: HeatmapStream | None = None
        self._info = self._newest_info = msg.RadarInfo()
        self._resets = self._scenes = 0
        self._first_s = self._last_s = 0.0
        self._early: deque[msg.RadarFrame] = deque(maxlen=MAX_EARLY_FRAMES)
        self._unusable = "no description has come on radar/info"
        self._diagnostics, self._previews = Diagnostics(self), Previews(self)
        self._rivals = Rivals(self)
        self._publisher = self.create_publisher(msg.Heatmaps, "heatmaps", qos.FRAMES)
        self.create_subscription(msg.RadarInfo, "radar/info", self._on_info, qos.LATCHED)
        self.create_subscription(msg.RadarFrame, "radar/frames", self._on_frame, qos.FRAMES)

    def _on_info(self, info: msg.RadarInfo) -> None:
        newest = self._newest_info
        if (info.description, info.background_iq) != (newest.description, newest.background_iq):
            self._newest_info = info
            if not self._stream or takes_effect(seconds(info.header.stamp), self._last_s):
                self._start()
        while self._stream and self._early:
            self._on_frame(self._early.popleft())

    def _start(self) -> None:
        self._info, self._stream = self._newest_info, None
        try:
            radar = conversion.parse_radar(self._info.description)
            offered = conversion.background_from_info(self._info, radar)
            stream = HeatmapStream(
                radar, offered, self._settings.method, self._resets, self._scenes
            )
            self._backgrounds.start(radar, offered)
            self._stream = stream
        except InputError as error:
            self._unusable = str(error)
            self.get_logger().error(self._unusable)

    def _on_frame(self, frame: msg.RadarFrame) -> None:
        samples, problem = None, self._rivals.check(frame)
        try:
            samples = conversion.frame_from_message(frame)
        except InputError as error:
            problem = str(error)
        if not problem:
            self._follow_source(frame)
        if not self._stream:
            self._early.append(frame)
            self._diagnostics.complain(self._unusable)
            return
        if problem:
            heatmaps = self._stream.reject(problem, frame.sequence if samples is None else None)
        else:
            heatmaps = self._image(self._stream, frame, samples)
        self._resets, self._scenes = heatmaps.resets + 1, heatmaps.scenes
        self._publisher.publish(
            conversion.heatmaps_to_message(heatmaps, self._info.description, frame)
        )
        self._previews.publish(heatmaps, frame.header)
        self._diagnostics.count(frame.header, frame.sequence)
        if heatmaps.faults:
            self._diagnostics.complain("; ".join(heatmaps.faults))

    def _follow_source(self, frame: msg.RadarFrame) -> None:
        """Starts afresh when the description changes, or time jumps back as in a looping bag."""
        time_s, newest = seconds(frame.header.stamp), self._newest_info
        if time_s < self._last_s - NEAR_S and self._stream:
            # A clock that is put back, or one stray stamp, must bring no background back.
            is_loop = bool(self._settings.replayed_bag) or abs(time_s - self._first_s) < NEAR_S
            self._backgrounds.rewind(is_loop)
            self._movement.rewind()
            self._scenes += 1
            self._start()
        elif newest is not self._info and takes_effect(seconds(newest.header.stamp), time_s):
            self._start()
        self._first_s, self._last_s = self._first_s or time_s, time_s

    def _image(self, stream: HeatmapStream, message: msg.RadarFrame, samples: Any) -> Heatmaps:
        frame = Frame(
            message.sequence,
            samples,
            time_s=seconds(message.header.stamp),
            background=self._backgrounds.before_frame(message),
            moved=self._movement.before_frame(message.header),
        )
        try:
            heatmaps = stream.process(frame)
        except InputError as error:
            self.get_logger().error(f"radar/background: {error}")
            heatmaps = stream.process(dataclasses.replace(frame, background=None))
        self._backgrounds.after_frame(
            frame.samples, heatmaps, stream.imager.background, changed=bool(frame.background)
        )
        return heatmaps
