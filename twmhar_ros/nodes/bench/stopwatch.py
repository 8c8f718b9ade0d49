"""Times the system from outside, as a subscribing robot sees it."""

import contextlib
import os
import shutil
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import psutil
import rclpy
from ament_index_python import get_package_prefix
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from visualization_msgs.msg import MarkerArray

from twmhar_ros.bench import Rows
from twmhar_ros.detection.history import WINDOW_S
from twmhar_ros.msg import OccupantArray
from twmhar_ros.nodes import qos
from twmhar_ros.nodes.main import COMPOSED
from twmhar_ros.radar.frames import seconds

START_TIMEOUT_S = 120.0
REPORT_EVERY_S = 600.0


def rows(duration_s: float) -> Rows:
    yield (
        *("Nodes", "First result, s", "Rate, Hz", "`occupants` median and 99%, ms"),
        *("`markers` 99%, ms", "Cores", "Memory: RSS and PSS, MB"),
    )
    # A background job ignores Ctrl-C, and so would the nodes that it starts.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        yield from _layout_rows("separate", COMPOSED, duration_s)
        yield from _layout_rows("composed", ("composed",), min(duration_s, 60))
    finally:
        rclpy.shutdown()


def _layout_rows(name: str, programs: tuple[str, ...], duration_s: float) -> Rows:
    node = rclpy.create_node("stopwatch", namespace=f"bench_{os.getpid()}_{name}")
    results_ms: list[float] = []
    markers_ms: list[float] = []

    def on_result(message: OccupantArray) -> None:
        if message.status != OccupantArray.NO_DATA:
            results_ms.append(1e3 * (time.time() - seconds(message.header.stamp)))

    def on_markers(message: MarkerArray) -> None:
        markers_ms.append(1e3 * (time.time() - seconds(message.markers[0].header.stamp)))

    node.create_subscription(OccupantArray, "occupants", on_result, qos.RESULTS)
    node.create_subscription(MarkerArray, "markers", on_markers, qos.RESULTS)
    start_s = time.monotonic()
    with _running(programs, node.get_namespace()):
        spin(node, START_TIMEOUT_S, until=lambda: bool(results_ms))
        if not results_ms:
            raise TimeoutError(f"the {name} nodes gave no result in {START_TIMEOUT_S:g} s")
        first_s = time.monotonic() - start_s
        counted = _processing_nodes()
        # Only then does the search for breaths cost all that it will.
        spin(node, WINDOW_S)
        spans = max(1, round(duration_s / REPORT_EVERY_S))
        for _ in range(spans):
            del results_ms[:], markers_ms[:]
            for each in counted:
                each.cpu_percent()
            spin(node, duration_s / spans)
            memory = [each.memory_full_info() for each in counted]
            yield (
                name,
                f"{first_s:.1f}",
                f"{len(results_ms) * spans / duration_s:.1f}",
                "{:.1f}, {:.1f}".format(*np.percentile(results_ms, [50, 99])),
                f"{np.percentile(markers_ms, 99):.1f}",
                f"{sum(each.cpu_percent() for each in counted) / 100:.2f}",
                f"{sum(m.rss for m in memory) >> 20}, {sum(m.pss for m in memory) >> 20}",
            )
    node.destroy_node()


@contextlib.contextmanager
def _running(programs: tuple[str, ...], namespace: str) -> Iterator[None]:
    """Under `ros2 launch` where there is one, and otherwise as it would start them."""
    folder = Path(get_package_prefix("twmhar_ros")) / "lib/twmhar_ros"
    commands = [[str(folder / each), "--ros-args", "-r", f"__ns:={namespace}"] for each in programs]
    if shutil.which("ros2"):
        settings = f"namespace:={namespace}", f"composed:={str(len(programs) == 1).lower()}"
        commands = [["ros2", "launch", "twmhar_ros", "system.launch.py", *settings]]
    with contextlib.ExitStack() as clean_up:
        for command in commands:
            process = subprocess.Popen(
                command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            )
            clean_up.enter_context(process)
            clean_up.callback(process.send_signal, signal.SIGINT)
        yield


def _processing_nodes() -> list[psutil.Process]:
    """A driver of its own is left out, since its time and memory are the simulator's."""
    names = {*COMPOSED, "composed"} - {"radar_driver"}
    children = psutil.Process().children(recursive=True)
    return [each for each in children if names & {Path(word).name for word in each.cmdline()[:2]}]


def spin(node: Node, limit_s: float, until: Callable[[], bool] = bool) -> float:
    """Returns the time that it took."""
    start_s = time.monotonic()
    while time.monotonic() < start_s + limit_s and not until():
        rclpy.spin_once(node, timeout_sec=0.02)
    return time.monotonic() - start_s
