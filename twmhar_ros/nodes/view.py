"""Shows occupants live in the terminal."""

import contextlib
import dataclasses
from typing import Any

from rclpy.node import Node

from twmhar_ros import msg
from twmhar_ros.display.terminal import REDRAW_S, TerminalView
from twmhar_ros.nodes import conversion, qos
from twmhar_ros.nodes.client import OccupantClient
from twmhar_ros.nodes.coverage import coverage_from_message
from twmhar_ros.nodes.diagnostics import steady_clock
from twmhar_ros.radar.description import Area


class View(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("view", **options)
        self._client, self._view = OccupantClient(self), TerminalView().__enter__()
        self._area: Area | None = None
        self.create_subscription(msg.RadarInfo, "radar/info", self._on_info, qos.LATCHED)
        self.create_timer(1.1 * REDRAW_S, self._redraw, clock=steady_clock())

    def _on_info(self, info: msg.RadarInfo) -> None:
        with contextlib.suppress(ValueError):
            self._area = conversion.parse_radar(info.description).area

    def _redraw(self) -> None:
        with contextlib.suppress(ValueError):
            result = conversion.result_from_message(self._client.latest)
            if grid := self._client.coverage:
                result = dataclasses.replace(result, coverage=coverage_from_message(grid))
            self._view.show(result, self._area)

    def destroy_node(self) -> None:
        self._view.__exit__()
        super().destroy_node()
