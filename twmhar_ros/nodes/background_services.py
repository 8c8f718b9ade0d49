"""The imaging node's services: capture a background, save it, and reset."""

import datetime
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from std_srvs.srv import Trigger

from twmhar_ros.files import atomically
from twmhar_ros.imaging.stream import HeatmapStream
from twmhar_ros.nodes.diagnostics import steady_clock
from twmhar_ros.nodes.parameters import ImagingParameters

CAPTURE_GRACE_S = 5.0
NO_RADAR = "no radar has been described on radar/info"


def _reply(success: bool, message: str) -> Trigger.Response:
    return Trigger.Response(success=success, message=message)


class BackgroundServices:
    def __init__(
        self, node: Node, settings: ImagingParameters, stream: Callable[[], HeatmapStream | None]
    ) -> None:
        self._node, self._settings, self._stream = node, settings, stream
        self._capture_done: Future | None = None
        self._deadline_s = 0.0
        # A capture waits for frames, so it must not block their callback.
        node.create_service(
            Trigger, "capture_background", self._capture, callback_group=ReentrantCallbackGroup()
        )
        node.create_service(Trigger, "save_background", self._save)
        node.create_service(Trigger, "reset", self._reset)
        node.create_timer(1.0, self.after_frame, clock=steady_clock())

    def after_frame(self) -> None:
        stream = self._stream()
        if self._capture_done and (
            not stream or not stream.frames_to_capture or time.monotonic() > self._deadline_s
        ):
            done, self._capture_done = self._capture_done, None
            done.set_result(True)

    async def _capture(self, *_: Any) -> Trigger.Response:
        stream = self._stream()
        if not stream or self._capture_done:
            return _reply(False, "a capture is under way" if stream else NO_RADAR)
        before = stream.imager.background
        stream.capture_background(self._settings.background_duration_s)
        self._deadline_s = time.monotonic() + self._settings.background_duration_s + CAPTURE_GRACE_S
        self._capture_done = Future(executor=self._node.executor)
        await self._capture_done
        stream.frames_to_capture = 0
        if stream.imager.background is None or stream.imager.background is before:
            return _reply(False, "too few good frames came from a sensor at rest")
        return _reply(True, "the background is in use")

    def _save(self, *_: Any) -> Trigger.Response:
        stream = self._stream()
        if not stream or stream.imager.background is None:
            return _reply(False, "no background is in use")
        name = f"background-{datetime.datetime.now():%Y%m%d-%H%M%S-%f}.npy"
        path = Path(self._settings.background_folder).expanduser() / name
        try:
            with atomically(path) as partial:
                np.save(partial, stream.imager.background[None])
        except OSError as error:
            return _reply(False, str(error))
        return _reply(True, str(path))

    def _reset(self, *_: Any) -> Trigger.Response:
        stream = self._stream()
        if not stream:
            return _reply(False, NO_RADAR)
        stream.set_background(None)
        return _reply(True, "starting afresh, with no background")
