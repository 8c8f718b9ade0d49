"""A driver, the processing and a robot on three machines, made of network namespaces.

Needs root, `ip` and `nft`. The namespaces are joined only to each other.

./run python -m twmhar_ros.nodes.bench.network
"""

import contextlib
import functools
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from ament_index_python import get_package_prefix
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.serialization import serialize_message
from sensor_msgs.msg import Image
from visualization_msgs.msg import MarkerArray

from twmhar_ros import msg
from twmhar_ros.nodes.bench.stopwatch import spin
from twmhar_ros.nodes.client import OccupantClient
from twmhar_ros.radar.frames import seconds

ADDRESSES = {"processing": "192.0.2.1", "driver": "192.0.2.2", "robot": "192.0.2.3"}
TOPICS = {
    "radar/frames": msg.RadarFrame,
    "radar/info": msg.RadarInfo,
    "heatmaps": msg.Heatmaps,
    "heatmaps/dynamic/horizontal": Image,
    "occupants": msg.OccupantArray,
    "markers": MarkerArray,
    "/diagnostics": DiagnosticArray,
}
LISTEN_S = 20
PARTITIONS_S = (5, 30)


def shell(command: str) -> None:
    subprocess.run(command.split(), check=True)


def drop(percent: int) -> None:
    """Of the packets into and out of this namespace."""
    rule = f"numgen random mod 100 <= {percent - 1} drop;" * bool(percent)
    chains = "".join(
        f"chain {hook} {{ type filter hook {hook} priority 0; {rule} }}\n"
        for hook in ("prerouting", "postrouting")
    )
    rules = f"flush ruleset\ntable ip link {{\n{chains}}}\n"
    subprocess.run(["nft", "-f", "-"], input=rules, text=True, check=True)


def bandwidth() -> None:
    node, sizes = rclpy.create_node("bandwidth"), Counter[str]()

    def count(topic: str, message: Any) -> None:
        sizes[topic] += len(serialize_message(message))

    for topic, kind in TOPICS.items():
        node.create_subscription(kind, topic, functools.partial(count, topic), 10)
    spin(node, 120, lambda: len(sizes) == len(TOPICS))
    sizes.clear()
    spin(node, LISTEN_S)
    for topic in TOPICS:
        print(f"{topic}: {sizes[topic] / LISTEN_S / 1000:.0f} kB/s")


def robot() -> None:
    node, delays_s = rclpy.create_node("robot"), []
    client = OccupantClient(node)

    def note_delay(message: msg.OccupantArray) -> None:
        delays_s.append(time.time() - seconds(message.header.stamp))

    node.create_subscription(msg.OccupantArray, "occupants", note_delay, 10)
    client.wait_until_ok(60)
    for percent in (0, 5):
        drop(percent)
        spin(node, 1)
        delays_s.clear()
        spin(node, LISTEN_S)
        median_ms, tail_ms = 1e3 * np.percentile(delays_s, [50, 99])
        rate_hz = len(delays_s) / LISTEN_S
        print(f"{percent}% loss: {rate_hz:.1f} Hz, median {median_ms:.0f}, 99% {tail_ms:.0f} ms")

    def is_fresh() -> bool:
        return client.latest.status == "ok" and delays_s[-1] < 0.2

    for partition_s in PARTITIONS_S:
        drop(100)
        noticed_s = spin(node, partition_s, lambda: client.latest.status == "no_data")
        spin(node, partition_s - noticed_s)
        drop(5)
        back_s = spin(node, 60, is_fresh)
        print(f"{partition_s} s cut: no_data after {noticed_s:.1f} s, back in {back_s:.1f} s")


def main() -> None:
    spaces = {machine: f"twmhar{os.getpid()}{machine}" for machine in ADDRESSES}
    hub, programs = spaces["processing"], Path(get_package_prefix("twmhar_ros")) / "lib/twmhar_ros"
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ["ROS_STATIC_PEERS"] = ";".join(ADDRESSES.values())
    with contextlib.ExitStack() as clean_up:
        for machine, space in spaces.items():
            shell(f"ip netns add {space}")
            clean_up.callback(shell, f"ip netns delete {space}")
            if space == hub:
                shell(f"ip -n {hub} link add name eth0 type bridge")
            else:
                shell(f"ip -n {space} link add name eth0 type veth peer name {machine} netns {hub}")
                shell(f"ip -n {hub} link set dev {machine} master eth0 up")
            shell(f"ip -n {space} address add {ADDRESSES[machine]}/24 dev eth0")
            for device in ("lo", "eth0"):
                shell(f"ip -n {space} link set dev {device} up")

        def start(machine: str, *command: object) -> subprocess.Popen:
            process = subprocess.Popen(["ip", "netns", "exec", spaces[machine], *map(str, command)])
            clean_up.enter_context(process)
            clean_up.callback(process.terminate)
            return process

        start("driver", programs / "radar_driver")
        start("processing", programs / "heatmap_imaging")
        start("processing", programs / "rhacnet_inference")
        start("processing", sys.executable, __file__, "bandwidth").wait()
        start("robot", sys.executable, __file__, "robot").wait()


if __name__ == "__main__":
    if sys.argv[1:]:
        rclpy.init()
        {"bandwidth": bandwidth, "robot": robot}[sys.argv[1]]()
    else:
        main()
