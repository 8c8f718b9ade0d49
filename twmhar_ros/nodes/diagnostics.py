"""Each node's rate, loss and latency on /diagnostics."""

import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from std_msgs.msg import Header

from twmhar_ros.nodes import qos
from twmhar_ros.radar.frames import seconds

PERIOD_S = 1.0


def steady_clock() -> Clock:
    """Keeps ticking when /clock stops, as it does when a bag is paused."""
    return Clock(clock_type=ClockType.STEADY_TIME)


class Diagnostics:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", qos.RESULTS)
        node.create_timer(PERIOD_S, self._publish, clock=steady_clock())
        self._latencies_s: list[float] = []
        self._since_s = time.monotonic()
        self._sequence: int | None = None
        self._lost = self._lost_before = 0
        self._problem = self._logged_problem = ""
        self.extras: dict[str, str] = {}
        # Lasting limits, which make the level a warning.
        self.notices: tuple[str, ...] = ()

    def count(self, header: Header, sequence: int) -> None:
        """Call when a frame's work is done."""
        self._latencies_s.append(
            self._node.get_clock().now().nanoseconds * 1e-9 - seconds(header.stamp)
        )
        if self._sequence is not None:
            self._lost += max(0, sequence - self._sequence - 1)
        self._sequence = sequence

    def complain(self, problem: str) -> None:
        self._problem = problem

    def _publish(self) -> None:
        now_s, latencies_s = time.monotonic(), self._latencies_s
        values = {
            "rate_hz": f"{len(latencies_s) / (now_s - self._since_s):.1f}",
            "lost_frames": str(self._lost),
            **self.extras,
        }
        if latencies_s:
            values["latency_mean_ms"] = f"{1e3 * sum(latencies_s) / len(latencies_s):.1f}"
            values["latency_max_ms"] = f"{1e3 * max(latencies_s):.1f}"
        if self._problem and not self._logged_problem:
            self._node.get_logger().warning(self._problem)
        problem = self._problem or "frames were lost" * (self._lost > self._lost_before)
        problem = "; ".join(filter(None, (problem, *self.notices)))
        level = DiagnosticStatus.WARN if problem else DiagnosticStatus.OK
        status = DiagnosticStatus(
            level=level if latencies_s else DiagnosticStatus.ERROR,
            name=self._node.get_fully_qualified_name(),
            message=problem or ("ok" if latencies_s else "no frames"),
            hardware_id=self._node.get_namespace(),
            values=[KeyValue(key=key, value=value) for key, value in values.items()],
        )
        header = Header(stamp=self._node.get_clock().now().to_msg())
        self._publisher.publish(DiagnosticArray(header=header, status=[status]))
        self._latencies_s, self._since_s, self._lost_before = [], now_s, self._lost
        self._logged_problem, self._problem = self._problem, ""
