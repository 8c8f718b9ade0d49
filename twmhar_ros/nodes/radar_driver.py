"""Publishes a source's frames. It is a lifecycle node, so a robot can switch the radar off."""

import time
from typing import Any

from rclpy.duration import Duration
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from std_msgs.msg import Header

from twmhar_ros import msg
from twmhar_ros.errors import InputError
from twmhar_ros.nodes import conversion, qos
from twmhar_ros.nodes.diagnostics import Diagnostics, steady_clock
from twmhar_ros.nodes.parameters import DriverParameters, declare, on_change
from twmhar_ros.nodes.playback import Playback
from twmhar_ros.nodes.wait_for_system import SETTLE_S, system_listens
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import Frame, as_complex, mean_frame
from twmhar_ros.radar.reader import LiveReader
from twmhar_ros.radar.sources import SourceSettings, parse_options
from twmhar_ros.sources import open_source

INFO_PERIOD_S = 1.0
# A new description is stamped this far ahead, so that all who listen change at the same frame.
NOTICE = Duration(seconds=0.2)


class RadarDriver(LifecycleNode):
    def __init__(self, **options: Any) -> None:
        super().__init__("radar_driver", **options)
        self._settings = declare(self, DriverParameters)
        self._frames = self.create_publisher(msg.RadarFrame, "radar/frames", qos.FRAMES)
        self._infos = self.create_publisher(msg.RadarInfo, "radar/info", qos.LATCHED)
        if self._settings.publish_mocap:
            self._skeletons = self.create_publisher(
                msg.SkeletonArray, "mocap/skeletons", qos.RESULTS
            )
        self._diagnostics = Diagnostics(self)
        self._arrived = self.create_guard_condition(self._publish_arrivals)
        self._reader: LiveReader | None = None
        self._playback: Playback | None = None
        self._radar: Radar | None = None
        self._own_timers: list[Any] = []
        on_change(self, DriverParameters, self._change_place)
        self._publish_mount()
        self._error: Exception | None = None
        if self._settings.autostart:
            if self.trigger_configure() != TransitionCallbackReturn.SUCCESS:
                raise self._error or InputError("the source could not be opened")
            self.trigger_activate()

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        settings = self._settings
        try:
            options = parse_options(settings.source_options) | (
                {"scenario": settings.scenario} if settings.scenario else {}
            )
            radar = Radar.load(settings.radar_file) if settings.radar_file else None
            source = self._source = open_source(settings.source, SourceSettings(radar, options))
            self._radar = source.radar
            self._info = msg.RadarInfo(
                simulated=source.simulated, description=_placed(source.radar, settings).to_yaml()
            )
            if (background := source.background) is not None:
                self._info.background_iq = conversion.floats(mean_frame(background, source.radar))
            if not source.live:
                self._playback = Playback(
                    self, source, settings.loop, settings.frame_id, self._describe
                )
        except Exception as error:  # rclpy would swallow it, and a plug-in may raise anything
            return self._fail(error)
        self.get_logger().info(
            f"source: {settings.source}" + " (SIMULATED data)" * source.simulated
        )
        return TransitionCallbackReturn.SUCCESS

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        self._publish_info()
        self._own_timers = [
            self.create_timer(INFO_PERIOD_S, self._publish_info, clock=steady_clock())
        ]
        if self._source.live:
            self._reader = LiveReader(self._source, self._stamp, self._arrived.trigger)
        else:
            self._start_s, self._waiting = time.monotonic() + self._settings.start_timeout_s, True
            self._own_timers.append(
                self.create_timer(1 / self._source.radar.frame_rate_hz, self._publish_stored)
            )
        return super().on_activate(state)

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        self._stop()
        return super().on_deactivate(state)

    def on_shutdown(self, state: Any) -> TransitionCallbackReturn:
        self._stop()
        return super().on_shutdown(state)

    def destroy_node(self) -> None:
        self._stop()
        super().destroy_node()

    def _fail(self, error: Exception) -> TransitionCallbackReturn:
        self._error = error
        if not self._settings.autostart:
            self.get_logger().error(str(error))
        return TransitionCallbackReturn.FAILURE

    def _stop(self) -> None:
        while self._own_timers:
            self.destroy_timer(self._own_timers.pop())
        if self._reader:
            self._reader.close()
            self._reader = None
        if self._playback:
            self._playback.pause()

    def _publish_mount(self) -> None:
        settings = self._settings
        if settings.mount_frame:
            from twmhar_ros.nodes.mounting import publish_mount

            publish_mount(self, settings)
        elif settings.mount_xyz_m or settings.mount_rpy_deg:
            raise InputError("a mount needs mount_frame, the robot's frame that holds the radar")

    def _change_place(self, settings: DriverParameters) -> None:
        if self._radar:
            _placed(self._radar, settings)
        self._settings = settings
        if self._radar:
            stamp = (self.get_clock().now() + NOTICE).to_msg()
            self._describe(self._radar, Header(stamp=stamp, frame_id=settings.frame_id))

    def _describe(self, radar: Radar, header: Header) -> None:
        self._info.description = _placed(radar, self._settings).to_yaml()
        self._radar, self._info.header = radar, header
        self._infos.publish(self._info)

    def _stamp(self) -> Header:
        return Header(stamp=self.get_clock().now().to_msg(), frame_id=self._settings.frame_id)

    def _publish_info(self) -> None:
        self._info.header = self._stamp()
        self._infos.publish(self._info)

    def _publish_arrivals(self) -> None:
        for arrival in self._reader.take() if self._reader else ():
            if isinstance(arrival, Exception):
                self._diagnostics.complain(f"the source failed: {arrival}")
            else:
                self._publish(*arrival)

    def _publish_stored(self) -> None:
        # Stored frames can wait, so that none is played to a system that is still starting.
        if self._waiting and system_listens(self):
            self._start_s, self._waiting = min(self._start_s, time.monotonic() + SETTLE_S), False
        if not self._playback or time.monotonic() < self._start_s:
            return
        for frame, header in self._playback.take_due():
            self._publish(frame, header)

    def _publish(self, frame: Frame, header: Header) -> None:
        source = self._source
        try:
            samples = as_complex(frame.samples, source.radar)
        except InputError as error:
            self._diagnostics.complain(str(error))
            return
        self._frames.publish(
            conversion.frame_to_message(samples, frame.sequence, header, source.simulated)
        )
        if self._settings.publish_mocap and (truth := getattr(frame, "truth", None)):
            people = {index + 1: each for index, each in truth.people.items()}
            self._skeletons.publish(conversion.skeletons_to_message(people, header, True, 0))
        self._diagnostics.count(header, frame.sequence)


def _placed(radar: Radar, settings: DriverParameters) -> Radar:
    """With the wall and the area of the parameters, where they are set."""
    values = radar.model_dump()
    if settings.wall:
        wall = dict(zip(("distance_m", "thickness_m", "permittivity"), settings.wall, strict=True))
        values["wall"] = wall if wall["thickness_m"] else None
    if area_m := settings.radar_area_m:
        values["area"] = {"x_m": area_m[:2], "y_m": area_m[2:4], "z_m": area_m[4:]}
    return Radar.from_values(values, "the parameters wall and radar_area_m")
