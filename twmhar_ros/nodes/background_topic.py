"""Shares changes of background on radar/background, so that a bag holds them and replays them."""

from collections.abc import Callable

import numpy as np
from rclpy.node import Node
from std_msgs.msg import Header

from twmhar_ros import msg
from twmhar_ros.errors import InputError
from twmhar_ros.imaging.stream import HeatmapStream
from twmhar_ros.nodes import conversion, qos
from twmhar_ros.nodes.diagnostics import steady_clock
from twmhar_ros.radar.frames import seconds

REPEAT_S = 1.0


class BackgroundTopic:
    """A change is known by its stamp. It is repeated, for a bag that is played from the middle."""

    def __init__(self, node: Node, stream: Callable[[], HeatmapStream | None]) -> None:
        self._node, self._stream = node, stream
        self._publisher = node.create_publisher(msg.RadarFrame, "radar/background", qos.RESULTS)
        node.create_subscription(msg.RadarFrame, "radar/background", self._adopt, qos.RESULTS)
        node.create_timer(REPEAT_S, self._repeat, clock=steady_clock())
        self.forget(None)

    def forget(self, in_use: np.ndarray | None) -> None:
        """`in_use` came on radar/info, so it needs no sharing."""
        self._shared, self._rewinds = in_use, 0
        self._own: msg.RadarFrame | None = None
        self._applied_s: float | None = None

    def after_frame(self, stream: HeatmapStream, header: Header) -> None:
        background = stream.imager.background
        if stream.rewinds != self._rewinds:
            self.forget(background)
            self._rewinds = stream.rewinds
        elif background is not self._shared:
            self._shared, self._applied_s = background, seconds(header.stamp)
            samples = np.zeros((0, 0, 0), np.complex64) if background is None else background
            self._own = conversion.frame_to_message(samples, 0, header, simulated=False)
            self._repeat()

    def _repeat(self) -> None:
        if self._own:
            self._publisher.publish(self._own)

    def _adopt(self, message: msg.RadarFrame) -> None:
        stream, time_s = self._stream(), seconds(message.header.stamp)
        if not stream or (self._applied_s is not None and time_s <= self._applied_s):
            return
        self._applied_s, self._own = time_s, None
        try:
            stream.set_background([conversion.frame_from_message(message)] if message.iq else None)
        except InputError as error:
            self._node.get_logger().error(f"radar/background: {error}")
        self._shared = stream.imager.background
