"""Plays a recording or the simulator for the driver: its frames, and all that they carry."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Any

from rclpy.node import Node
from rclpy.time import Time
from std_msgs.msg import Header

from twmhar_ros import msg
from twmhar_ros.nodes import conversion, qos
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import BackgroundChange, Frame, mean_frame
from twmhar_ros.radar.sources import Source

# Enough to catch up after a late tick, and too few to overflow a queue.
MAX_FRAMES_A_TICK = 2


class Playback:
    """A frame with a time of its own keeps its distance from the others, gaps included."""

    def __init__(
        self,
        node: Node,
        source: Source,
        loops: bool,
        frame_id: str,
        describe: Callable[[Radar, Header], None],
    ) -> None:
        self._node, self._source, self._loops = node, source, loops
        self._frame_id, self._describe = frame_id, describe
        self._period_ns = round(1e9 / source.radar.frame_rate_hz)
        self._publishers: dict[str, Any] = {
            topic: node.create_publisher(kind, f"radar/{topic}", qos.JOURNAL)
            for topic, kind in (
                ("background", msg.RadarFrame),
                ("movement", Header),
                ("masked_zones", msg.MaskedZones),
            )
        }
        self._frames = self._passes()
        self._next = next(self._frames, None)
        self._due_ns: int | None = None

    def pause(self) -> None:
        self._due_ns = None

    def take_due(self) -> Iterator[tuple[Frame, Header]]:
        """Call at the frame rate."""
        now_ns = self._node.get_clock().now().nanoseconds
        if self._next and self._due_ns is None:
            self._due_ns = now_ns + self._period_ns // 2
            self._announce(self._next, self._due_ns)
        for _ in range(MAX_FRAMES_A_TICK):
            frame, due_ns = self._next, self._due_ns
            if frame is None or due_ns is None or due_ns > now_ns:
                return
            if frame.time_s is None:
                due_ns = now_ns
            yield frame, self._header(due_ns)
            following = self._next = next(self._frames, None)
            if following is None:
                self._node.get_logger().info("the recording has ended")
                return
            if frame.time_s is None or following.time_s is None:
                self._due_ns = due_ns + 1
                return
            step_ns = round((following.time_s - frame.time_s) * 1e9)
            self._due_ns = due_ns + (step_ns if step_ns > 0 else self._period_ns)
            if self._announce(following, self._due_ns):
                return

    def _passes(self) -> Iterator[Frame]:
        """A later pass first undoes what the one before it changed."""
        source: Any = self._source
        undo: dict[str, Any] = {}
        while True:
            for index, frame in enumerate(filter(None, source)):
                if not index and undo:
                    unset = {k: v for k, v in undo.items() if getattr(frame, k) is None}
                    frame = dataclasses.replace(frame, **unset)
                if frame.background:
                    undo["background"] = BackgroundChange(source.background)
                if frame.radar:
                    undo["radar"] = source.radar
                if frame.masked_zones_m:
                    undo["masked_zones_m"] = ()
                yield frame
            if not self._loops:
                return

    def _announce(self, frame: Frame, due_ns: int) -> bool:
        """A tick before the frame, since other topics keep no order with its own."""
        header, messages = self._header(due_ns), {}
        if frame.radar:
            self._describe(frame.radar, header)
        if frame.background:
            frames = frame.background.frames
            mean = None if frames is None else [mean_frame(frames, self._source.radar)]
            messages["background"] = conversion.background_to_message(
                BackgroundChange(mean), header
            )
        if frame.moved:
            messages["movement"] = header
        if frame.masked_zones_m is not None:
            messages["masked_zones"] = msg.MaskedZones(header=header, zones_m=frame.masked_zones_m)
        for topic, message in messages.items():
            self._publishers[topic].publish(message)
        return bool(messages or frame.radar)

    def _header(self, time_ns: int) -> Header:
        return Header(stamp=Time(nanoseconds=time_ns).to_msg(), frame_id=self._frame_id)
