"""The share of a core that the search node takes, with 200 entries and 10 radars. Needs tf2_msgs.

./run python -m twmhar_ros.nodes.bench.search_load --in-sight 3

Each radar is on a robot of its own. It sends 20 results, 20 transforms and one coverage grid a
second. A 100 x 50 m map is published, and the list and the coverage have a subscriber.
"""

import argparse
import array
import dataclasses
import re
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

import numpy as np
import psutil
import rclpy
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import MarkerArray

from twmhar_ros import msg
from twmhar_ros.imaging.coverage import Coverage
from twmhar_ros.nodes import conversion, qos
from twmhar_ros.nodes.coverage import coverage_to_message
from twmhar_ros.occupants.results import Occupant, Result, Status
from twmhar_ros.search.building import BuildingSearch
from twmhar_ros.search.poses import Pose
from twmhar_ros.search.store import Store

RADARS, RATE_HZ = 10, 20
# Fifty rooms, with four people in each.
ROOMS = [Pose(20 * column + 2, 5 * row + 2.5, 0) for column in range(5) for row in range(10)]
PEOPLE_M = [(3, -1), (6, 1), (9, -1), (12, 1)]
SETTLE_S = 15
RUN_NODE = "from twmhar_ros.nodes.main import main; main('search')"


def result(count: int) -> Result:
    occupants = tuple(
        Occupant(
            id, np.array([*place_m, 0.2]), np.zeros(3), 0.01 * np.eye(3), 0.9, "lying",
            {"lying": 0.9, "sitting": 0.1}, np.zeros((17, 3)), 14.0, 0.0, 0.0,
            breath_trace=tuple(np.sin(np.arange(80) / 3).tolist()), breath_step_s=0.25,
        )
        for id, place_m in enumerate(PEOPLE_M[:count])
    )  # fmt: skip
    coverage = Coverage((0.5, -2), 0.25, np.full((60, 16), 0.99), np.zeros((60, 16), bool))
    return Result(Status.OK, (), occupants, coverage=coverage)


def store_rooms(path: Path) -> None:
    search, heard = BuildingSearch(Store(path)), result(len(PEOPLE_M))
    for number, pose in enumerate(ROOMS):
        for second in range(0, 10, 2):
            search.observe(str(number), time.time() - 60 + second, heard, pose)
    search.snapshot(0)
    search.store.close()


def building() -> OccupancyGrid:
    cells = np.zeros((1000, 2000), np.int8)
    for column in range(5):
        cells[:, 400 * column + 42 : 400 * column + 340] = 100
        cells[4:-4, 400 * column + 46 : 400 * column + 336] = -1
    grid = OccupancyGrid(header=Header(frame_id="map"), data=array.array("b", cells.tobytes()))
    grid.info.resolution, grid.info.height, grid.info.width = 0.05, *cells.shape
    return grid


class Robot:
    def __init__(self, node: Node, number: int, in_sight: int) -> None:
        self._node, self._heard, self._frame = node, result(in_sight), f"radar_{number}"
        self._occupants = node.create_publisher(
            msg.OccupantArray, f"robot_{number}/occupants", qos.RESULTS
        )
        self._coverage = node.create_publisher(
            OccupancyGrid, f"robot_{number}/coverage", qos.LATCHED
        )
        self._tf = node.create_publisher(TFMessage, "/tf", 100)
        self._pose = TransformStamped(header=Header(frame_id="map"), child_frame_id=self._frame)
        place, room = self._pose.transform.translation, ROOMS[5 * number]
        place.x, place.y = float(room.x_m), room.y_m + 1
        moved = (
            dataclasses.replace(each, position_m=each.position_m - (0, 1, 0))
            for each in self._heard.occupants
        )
        heard = dataclasses.replace(self._heard, occupants=tuple(moved))
        self._message = conversion.result_to_message(heard, Header(frame_id=self._frame), 0)

    def send(self, frame: int) -> None:
        stamp = self._node.get_clock().now().to_msg()
        self._message.header.stamp = self._pose.header.stamp = stamp
        self._tf.publish(TFMessage(transforms=[self._pose]))
        self._occupants.publish(self._message)
        if self._heard.coverage and not frame % RATE_HZ:
            self._coverage.publish(coverage_to_message(self._heard.coverage, self._message.header))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--in-sight", type=int, default=3, help="people before each radar, to 4")
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--watched", action="store_true", help="with the page and markers open")
    arguments = parser.parse_args()
    rclpy.init()
    node = rclpy.create_node("load")
    robots = [Robot(node, number, arguments.in_sight) for number in range(RADARS)]
    node.create_publisher(OccupancyGrid, "map", qos.LATCHED).publish(building())
    lists: list[msg.FoundPersonArray] = []
    node.create_subscription(msg.FoundPersonArray, "search/people", lists.append, 1)
    node.create_subscription(OccupancyGrid, "search/coverage", lambda _: None, 1)
    if arguments.watched:
        node.create_subscription(MarkerArray, "search/markers", lambda _: None, 1)
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with tempfile.TemporaryDirectory() as folder, open(f"{folder}/log", "w+") as log:
        store_rooms(Path(folder, "search.sqlite"))
        options = ["--ros-args", "-p", f"database:={folder}/search.sqlite", "-p", "page_port:=0"]
        search = psutil.Popen([sys.executable, "-c", RUN_NODE, *options], stderr=log)
        try:
            while not (address := re.search(r"http://\S+", Path(log.name).read_text())):
                assert search.poll() is None, Path(log.name).read_text()
                time.sleep(0.2)
            due_s = time.monotonic()
            for frame in range((SETTLE_S + arguments.seconds) * RATE_HZ):
                if frame == SETTLE_S * RATE_HZ:
                    start_s, used_s = time.monotonic(), sum(search.cpu_times()[:2])
                for robot in robots:
                    robot.send(frame)
                if arguments.watched and not frame % RATE_HZ:
                    opener.open(f"{address[0]}view").read()
                rclpy.spin_once(node, timeout_sec=0)
                due_s += 1 / RATE_HZ
                time.sleep(max(0, due_s - time.monotonic()))
            took_s = time.monotonic() - start_s
            share = (sum(search.cpu_times()[:2]) - used_s) / took_s
            memory_mb = search.memory_info().rss / 1e6
        finally:
            search.terminate()
            search.wait()
    people = lists[-1].people
    print(
        f"{share:.1%} of a core and {memory_mb:.0f} MB, with {len(people)} entries, "
        f"{sum(len(each.seen_by) > 1 for each in people)} in sight, "
        f"{arguments.seconds * RATE_HZ / took_s:.1f} results a second from each radar, and "
        f"{len(lists[-1].problems)} problems"
    )


if __name__ == "__main__":
    main()
