"""Listens to a running system for a minute: rate, and delay from a frame's stamp to its arrival.

./run python benchmarks/latency.py
"""

import time

import numpy as np
import rclpy
from twmhar_ros.msg import OccupantArray
from visualization_msgs.msg import MarkerArray

from twmhar_ros.nodes.client import OccupantClient
from twmhar_ros.radar.frames import seconds

LISTEN_S = 60

if __name__ == "__main__":
    rclpy.init()
    node = rclpy.create_node("latency")
    OccupantClient(node).wait_until_ok(120)
    delays_s: dict[str, list[float]] = {"occupants": [], "markers": []}

    def note(topic: str, message: OccupantArray) -> None:
        delays_s[topic].append(time.time() - seconds(message.header.stamp))

    node.create_subscription(OccupantArray, "occupants", lambda m: note("occupants", m), 10)
    node.create_subscription(MarkerArray, "markers", lambda m: note("markers", m.markers[0]), 10)
    end_s = time.monotonic() + LISTEN_S
    while time.monotonic() < end_s:
        rclpy.spin_once(node, timeout_sec=0.1)
    for topic, delays in delays_s.items():
        median_ms, tail_ms = 1e3 * np.percentile(delays, [50, 99])
        rate_hz = len(delays) / LISTEN_S
        print(f"{topic}: {rate_hz:.1f} Hz, median {median_ms:.1f} ms, 99% in {tail_ms:.1f} ms")
