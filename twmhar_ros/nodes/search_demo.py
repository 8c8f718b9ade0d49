"""The simulated search, with its results on topics in a namespace that no real search follows."""

from typing import Any

from rclpy.node import Node
from std_msgs.msg import Header

from twmhar_ros import msg
from twmhar_ros.display.search_demo import DemoView
from twmhar_ros.nodes import conversion, qos
from twmhar_ros.nodes.diagnostics import steady_clock
from twmhar_ros.nodes.search import DEMO_NAMESPACE
from twmhar_ros.nodes.search_outputs import SearchOutputs


class SearchDemo(Node):
    def __init__(self, **options: Any) -> None:
        super().__init__("search_demo", namespace=DEMO_NAMESPACE, **options)
        self._outputs = SearchOutputs(self, "map")
        self._occupants = self.create_publisher(msg.OccupantArray, "occupants", qos.RESULTS)
        self._view, self._sequence = DemoView().__enter__(), 0
        self._published = self._view.demo.snapshot
        self.create_timer(1 / self._view.demo.radar.frame_rate_hz, self._step, clock=steady_clock())

    def _step(self) -> None:
        result, snapshot = self._view.step(), self._view.demo.snapshot
        header = Header(stamp=self.get_clock().now().to_msg(), frame_id="radar")
        self._occupants.publish(conversion.result_to_message(result, header, self._sequence))
        self._sequence += 1
        if snapshot is not self._published:
            self._outputs.publish(snapshot)
            self._published = snapshot

    def destroy_node(self) -> None:
        self._view.__exit__()
        super().destroy_node()
