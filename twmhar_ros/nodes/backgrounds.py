"""The imaging node's background: what it starts with, its services, and radar/background."""

import datetime
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from std_srvs.srv import Trigger

from twmhar_ros import msg
from twmhar_ros.files import atomically
from twmhar_ros.imaging.backgrounds import Capture, DroppedBackground
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.nodes import conversion
from twmhar_ros.nodes.diagnostics import steady_clock
from twmhar_ros.nodes.journal import Journal
from twmhar_ros.nodes.parameters import ImagingParameters
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import BackgroundChange, mean_frame, seconds
from twmhar_ros.radar.recording import FrameFile, open_array

CAPTURE_GRACE_S = 5.0
NO_RADAR = "no radar has been described on radar/info"
DROP = BackgroundChange(None)


def _reply(success: bool, message: str) -> Trigger.Response:
    return Trigger.Response(success=success, message=message)


class Backgrounds:
    """Every change waits for the next frame, and is published with its stamp for replays."""

    def __init__(self, node: Node, settings: ImagingParameters) -> None:
        self._node, self._settings = node, settings
        self._file = Path(settings.background_file).expanduser()
        if settings.background_file:
            open_array(self._file)
        self._folder = Path(settings.background_folder).expanduser()
        name = os.environ.get("ROS_DOMAIN_ID", "0") + node.get_fully_qualified_name()
        home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
        note = home / "twmhar_dropped_backgrounds" / f"{name.replace('/', '.')}.yaml"
        self._dropped = DroppedBackground(note, settings.run_id)
        self._journal = Journal(
            node,
            msg.RadarFrame,
            "radar/background",
            conversion.background_from_message,
            settings.replayed_bag,
        )
        self._radar: Radar | None = None
        self._in_use: np.ndarray | None = None
        self._wanted: BackgroundChange | None = None
        self._starting, self._sequence = False, 0
        self._capturing: tuple[Capture, Future, float] | None = None
        # A capture waits for frames, so it must not block their callback.
        node.create_service(
            Trigger, "capture_background", self._capture, callback_group=ReentrantCallbackGroup()
        )
        node.create_service(Trigger, "save_background", self._save)
        node.create_service(Trigger, "reset", self._reset)
        node.create_timer(1.0, self._end_late_capture, clock=steady_clock())

    def start(self, radar: Radar, offered: list[np.ndarray] | None) -> None:
        """For a new stream, which has the source's background until the first change."""
        chosen: Any = offered if self._settings.use_background else None
        if self._settings.background_file:
            chosen = FrameFile(self._file, radar)
        self._in_use = None if chosen is None else mean_frame(chosen, radar)
        if self._radar and radar != self._radar:
            # It was taken through another wall.
            self._note(self._dropped.drop)
        self._radar, self._starting, self._is_offered = radar, True, chosen is offered
        self._end_capture(False)

    def rewind(self, is_loop: bool) -> None:
        self._journal.rewind()
        if is_loop:
            self._dropped.forget()

    def before_frame(self, frame: msg.RadarFrame) -> BackgroundChange | None:
        self._sequence = frame.sequence
        first = self._first_change() if self._starting else None
        wanted, self._wanted, self._starting = self._wanted, None, False
        if change := wanted or first:
            self._journal.write(conversion.background_to_message(change, frame.header))
        else:
            change = self._journal.take(seconds(frame.header.stamp))
        if change and change is not first:
            self._note(self._dropped.drop)
        self._note(self._dropped.follow)
        return change

    def after_frame(
        self, samples: np.ndarray, heatmaps: Heatmaps, in_use: np.ndarray | None, changed: bool
    ) -> None:
        if heatmaps.sensor_moving:
            self._note(self._dropped.drop)
        if in_use is None and self._in_use is not None and not changed:
            # The stream gave it up by itself. A bag played from later on must learn that too.
            self._wanted = DROP
        self._in_use = in_use
        if self._capturing and (mean := self._capturing[0].add(samples, heatmaps)) is not None:
            self._want(mean)
            self._end_capture(True)

    def _first_change(self) -> BackgroundChange | None:
        if self._in_use is not None and not self._dropped.allows(self._in_use, self._sequence):
            self._node.get_logger().info("the starting background was dropped, and stays so")
            return DROP
        if self._is_offered:
            return None
        return DROP if self._in_use is None else BackgroundChange([self._in_use])

    def _want(self, background: np.ndarray | None) -> None:
        self._wanted = DROP if background is None else BackgroundChange([background])
        self._note(self._dropped.drop)

    def _note(self, write: Callable[[int], None]) -> None:
        try:
            write(self._sequence)
        except OSError as error:
            self._node.get_logger().error(
                f"a restart would bring the dropped background back: {error}",
                throttle_duration_sec=60,
            )

    async def _capture(self, *_: Any) -> Trigger.Response:
        if not self._radar or self._capturing:
            return _reply(False, "a capture is under way" if self._radar else NO_RADAR)
        duration_s, done = (
            self._settings.background_duration_s,
            Future(executor=self._node.executor),
        )
        deadline_s = time.monotonic() + duration_s + CAPTURE_GRACE_S
        self._capturing = Capture(self._radar, duration_s), done, deadline_s
        if not await done:
            return _reply(False, "too few good frames came from a sensor at rest")
        return _reply(True, "the background is in use")

    def _end_late_capture(self) -> None:
        if self._capturing and time.monotonic() > self._capturing[2]:
            self._end_capture(False)

    def _end_capture(self, success: bool) -> None:
        if self._capturing:
            self._capturing[1].set_result(success)
            self._capturing = None

    def _save(self, *_: Any) -> Trigger.Response:
        frames = self._wanted.frames if self._wanted else [self._in_use]
        if not frames or frames[0] is None:
            return _reply(False, "no background is in use")
        path = self._folder / f"background-{datetime.datetime.now():%Y%m%d-%H%M%S-%f}.npy"
        try:
            with atomically(path) as partial:
                np.save(partial, frames[0][None])
        except OSError as error:
            return _reply(False, str(error))
        return _reply(True, str(path))

    def _reset(self, *_: Any) -> Trigger.Response:
        if not self._radar:
            return _reply(False, NO_RADAR)
        self._want(None)
        return _reply(True, "starting afresh, with no background")
