"""The search node, live."""

import json
import math
import os
import re
import signal
import urllib.request

import numpy as np
import pytest
from nav_msgs.msg import OccupancyGrid
from search_scenes import SOUTH, WEST, result, seen, yaw
from std_msgs.msg import Header
from support import person, scene, twmhar
from twmhar_ros.srv import MarkPerson
from visualization_msgs.msg import MarkerArray

from twmhar_ros import msg
from twmhar_ros.nodes import conversion, qos
from twmhar_ros.nodes.coverage import coverage_to_message


def radar(system, name, frame_id, heard):
    """Publishes one result over and over."""
    occupants = system.node.create_publisher(msg.OccupantArray, f"{name}/occupants", qos.RESULTS)
    coverage = system.node.create_publisher(OccupancyGrid, f"{name}/coverage", qos.LATCHED)

    def publish():
        header = Header(stamp=system.node.get_clock().now().to_msg(), frame_id=frame_id)
        coverage.publish(coverage_to_message(heard.coverage, header))
        occupants.publish(conversion.result_to_message(heard, header, 0))

    return system.node.create_timer(0.2, publish)


def newest(messages, condition):
    return lambda: messages and condition(messages[-1]) and messages[-1]


def test_the_list_is_published_marked_served_and_survives_a_kill(system, tmp_path):
    lists = system.collect(msg.FoundPersonArray, "search/people")
    grids = system.collect(OccupancyGrid, "search/coverage")
    markers = system.collect(MarkerArray, "search/markers")
    timer = radar(system, "fixed", "map", result(seen(1, WEST, (4, 1), breathing_rate_bpm=14.0)))
    radar(system, "lost", "nowhere", result(seen(1, WEST, (8, 2))))
    radar(system, "broken", "map2", result(seen(1, WEST, (math.nan, 2))))
    options = {"database": tmp_path / "search.sqlite", "page_port": 0}
    search = system.start("search", radars="[fixed,lost,broken]", **options)

    def is_whole(message):
        problems = " ".join(message.problems)
        return (
            message.people and "no transform from map to nowhere" in problems and "NaN" in problems
        )

    (found,) = system.wait(newest(lists, is_whole)).people
    assert (found.position.x, found.position.y, found.breathing_rate_bpm) == (4, 1, 14)
    grid = system.wait(newest(grids, lambda grid: grid.data))
    assert (grid.info.width, grid.info.origin.position.y, set(grid.data)) == (40, -3, {99})
    system.wait(lambda: any("1 lying" in m.text for each in markers for m in each.markers))
    assert not system.call(MarkPerson, "search/mark", MarkPerson.Request(id=5)).success
    request = MarkPerson.Request(id=1, mark="confirmed", note="awake")
    assert system.call(MarkPerson, "search/mark", request).success
    search.kill()
    search.wait()
    timer.cancel()

    search = system.start("search", radars="[fixed]", **options)
    address = system.wait(lambda: re.search(r"http://127.0.0.1:\d+/", search.log()))[0]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(f"{address}people.json") as reply:
        (entry,) = json.load(reply)["people"]
    assert (entry["id"], entry["state"], entry["note"]) == (1, "confirmed", "awake")


def test_two_radars_placed_by_tf2_ros_give_one_list(system, tmp_path):
    tf2_ros = pytest.importorskip("tf2_ros")
    from geometry_msgs.msg import TransformStamped

    def transform(parent, child, x_m, y_m, yaw_deg):
        header = Header(stamp=system.node.get_clock().now().to_msg(), frame_id=parent)
        stamped = TransformStamped(header=header, child_frame_id=child)
        place, turn = stamped.transform.translation, stamped.transform.rotation
        place.x, place.y, turn.z, turn.w = float(x_m), float(y_m), *yaw(yaw_deg)[2:]
        return stamped

    mounts = tf2_ros.StaticTransformBroadcaster(system.node)
    mounts.sendTransform([transform("map", "west", 0, 0, 0), transform("base", "south", 1, 0, 0)])
    broadcaster = tf2_ros.TransformBroadcaster(system.node)

    def localise():
        broadcaster.sendTransform(transform("map", "odom", 5, 0, 0))
        broadcaster.sendTransform(transform("odom", "base", 0, -6, 90))

    timer = system.node.create_timer(0.1, localise)
    radar(system, "west", "west", result(seen(1, WEST, (4, 1)), seen(2, WEST, (9.5, 2))))
    radar(system, "south", "south", result(seen(1, SOUTH, (6, 4.5)), seen(2, SOUTH, (4, 1))))
    lists = system.collect(msg.FoundPersonArray, "search/people")
    system.start("search", database=tmp_path / "search.sqlite", page=False)
    people = system.wait(newest(lists, lambda m: sum(len(p.seen_by) for p in m.people) == 4)).people
    places_m = sorted((each.position.x, each.position.y) for each in people)
    assert np.allclose(places_m, [(4, 1), (6, 4.5), (9.5, 2)])
    timer.cancel()
    system.wait(newest(lists, lambda message: "is stale" in " ".join(message.problems)))


def test_two_launched_radars_give_one_list_and_their_bags_the_same(system, tmp_path):
    pytest.importorskip("tf2_ros")
    pytest.importorskip("ros2launch")
    pytest.importorskip("ros2bag")
    people_m = [(3, 1), (5.5, -1)]
    lists = system.collect(msg.FoundPersonArray, "west/search/people")
    for name, x_m, y_m, yaw_deg in (("west", 0, 0, 0), ("south", 4, -3.35, 90)):
        simulator = scene(
            *(person("standing", *place_m) for place_m in people_m),
            room={"y_m": (-3, 3), "depth_m": 9, "bounce": 0.3},
            radar_pose={"position_m": (x_m, y_m), "yaw_deg": yaw_deg},
        )
        (tmp_path / f"{name}.yaml").write_text(simulator.scenario.to_yaml())
        (tmp_path / "page.yaml").write_text("/**: {ros__parameters: {page_port: 0}}")
        system.run(
            *("ros2", "launch", "twmhar_ros", "system.launch.py", "composed:=true"),
            *(f"namespace:={system.namespace}/{name}", f"scenario:={tmp_path / name}.yaml"),
            *(f"frame_id:={name}", "mount_frame:=map", f"mount_xyz:={x_m} {y_m} 0"),
            *(f"mount_rpy_deg:=0 0 {yaw_deg}", f"record:={tmp_path / name}"),
            *(f"search:={name == 'west'}", f"database:={tmp_path / 'search.sqlite'}"),
            f"params_file:={tmp_path / 'page.yaml'}",
        )

    def seen_by_both(message):
        people = [each for each in message.people if each.state == each.LIKELY]
        return message.simulated and [
            len(each.seen_by) > 1 and each.last_seen.sec - each.first_seen.sec > 12
            for each in people
        ] == [True, True]

    live = system.wait(newest(lists, seen_by_both)).people
    live_m = sorted(
        (each.position.x, each.position.y) for each in live if each.state == each.LIKELY
    )
    assert np.allclose(live_m, people_m, atol=0.3)
    for process in system.processes:
        os.killpg(process.pid, signal.SIGINT)
        process.wait(60)
    (tmp_path / "survey.yaml").write_text("scans: [{recording: west}, {recording: south}]")
    twmhar("survey", tmp_path / "survey.yaml", "--output", tmp_path / "out", "--workers", 1)
    replayed = json.loads((tmp_path / "out/people.json").read_text())["people"]
    assert np.allclose(sorted(each["position"][:2] for each in replayed), live_m, atol=0.2)
