"""Turns heatmaps into occupants, and says so when none come."""

import dataclasses
import time
from typing import Any

from rclpy.node import Node
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from twmhar_ros import msg
from twmhar_ros.errors import InputError
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.nodes import conversion, qos
from twmhar_ros.nodes.coverage import CoverageTopic
from twmhar_ros.nodes.diagnostics import Diagnostics, steady_clock
from twmhar_ros.nodes.markers import Markers
from twmhar_ros.nodes.masks import Masks
from twmhar_ros.nodes.parameters import InferenceParameters, declare
from twmhar_ros.nodes.scan_action import ScanAction
from twmhar_ros.occupants.pacing import Pacer
from twmhar_ros.occupants.perception import Perception
from twmhar_ros.occupants.results import Result, Status
from twmhar_ros.pipeline import DetectorChoice
from twmhar_ros.radar.description import Radar
from twmhar_ros.rhacnet.weights import SHIPPED_WEIGHTS, Weights

HEARTBEAT_S = 0.2


class RhacnetInference(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("rhacnet_inference", **options)
        settings = self._settings = declare(self, InferenceParameters)
        self._masks = Masks(self, settings)
        weights = Weights.load(settings.weights or SHIPPED_WEIGHTS)
        self._choice = DetectorChoice(weights, settings.device)
        self._choice.warm_up()
        self._perception = Perception()
        self.get_logger().info(f"the weights were trained on {weights.card.training_data}")
        self._radar: Radar | None = None
        self._grid: Grid | None = None
        self._frame_id, self._simulated, self._heard_s = settings.frame_id, False, -float("inf")
        self._diagnostics, self._drawing, self._pacer = Diagnostics(self), Markers(), Pacer()
        self._occupants = self.create_publisher(msg.OccupantArray, "occupants", qos.RESULTS)
        self._events = self.create_publisher(msg.OccupantEvent, "events", qos.EVENTS)
        self._markers = self.create_publisher(MarkerArray, "markers", qos.RESULTS)
        self._coverage, self._scans = CoverageTopic(self), ScanAction(self)
        self._detections = None
        try:
            from twmhar_ros.nodes import detections
        except ModuleNotFoundError as error:
            self.get_logger().warning(f"the detections topic is off, and nothing else: {error}")
        else:
            self._detections = self.create_publisher(
                detections.Detection3DArray, "detections", qos.RESULTS
            )
            self._detections_message = detections.detections_message
        self.create_subscription(msg.Heatmaps, "heatmaps", self._on_heatmaps, qos.FRAMES)
        self.create_timer(HEARTBEAT_S, self._heartbeat, clock=steady_clock())

    def _on_heatmaps(self, message: msg.Heatmaps) -> None:
        self._frame_id, self._simulated = message.header.frame_id, message.simulated
        try:
            result = self._perceive(message)
        except InputError as error:
            result = self._perception.blind(Status.DEGRADED, str(error))
        if result is None:
            return
        self._publish(result, message.header, message.sequence)
        self._diagnostics.count(message.header, message.sequence)
        if result.status == Status.DEGRADED:
            self._diagnostics.complain("; ".join(result.reasons))
        self._heard_s = time.monotonic()
        # The slowest work is done now, while no result waits for it.
        if self._radar:
            self._perception.watch.catch_up()

    def _perceive(self, message: msg.Heatmaps) -> Result | None:
        heatmaps = conversion.heatmaps_from_message(message)
        radar = conversion.parse_radar(message.radar)
        self._follow(radar, heatmaps.grid)
        if (zones := self._masks.before_frame(message.header)) is not None:
            self._perception.set_masked_zones(zones)
        if self._pacer.skips(heatmaps):
            self._perception.listen(heatmaps)
            self._diagnostics.complain(
                f"inference is slow, and takes 1 frame in {self._pacer.every}"
            )
            return None
        if self._pacer.too_slow:
            faults = *heatmaps.faults, "inference is too slow to follow people"
            heatmaps = dataclasses.replace(heatmaps, faults=faults)
        start_s = time.monotonic()
        result = self._perception.push(heatmaps)
        self._pacer.record(time.monotonic() - start_s, radar.frame_rate_hz)
        return result

    def _follow(self, radar: Radar, grid: Grid) -> None:
        if radar is not self._radar or grid != self._grid:
            notice = self._choice.set_up(self._perception, radar, grid)
            self._radar, self._grid = radar, grid
            if notice:
                self.get_logger().warning(notice)

    def _heartbeat(self) -> None:
        silent_s = time.monotonic() - self._heard_s
        if silent_s > self._settings.no_data_after_s:
            header = Header(stamp=self.get_clock().now().to_msg(), frame_id=self._frame_id)
            result = self._perception.blind(Status.NO_DATA, "no heatmaps are arriving", silent_s)
            self._publish(result, header, 0)

    def _publish(self, result: Result, header: Header, sequence: int) -> None:
        result = dataclasses.replace(result, simulated=self._simulated)
        self._diagnostics.notices = result.notices
        occupants = conversion.result_to_message(result, header, sequence)
        coverage = self._coverage.publish(result.coverage, header)
        self._occupants.publish(occupants)
        self._scans.update(result, occupants, coverage)
        for event in result.events:
            self._events.publish(conversion.event_to_message(event, header, result.simulated))
        # This type has no status, so it lists nobody only when that is so, and only what is seen.
        if (
            self._detections
            and self._detections.get_subscription_count()
            and result.status not in (Status.NO_DATA, Status.SENSOR_MOVING)
            and (result.occupants or result.status == Status.OK)
        ):
            self._detections.publish(self._detections_message(result, header))
        if self._markers.get_subscription_count():
            self._markers.publish(self._drawing.draw(result, self._radar, header))
