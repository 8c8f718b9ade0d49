"""What was done to a live system is in its bag, and a restart undoes none of it."""

import itertools
import json

import numpy as np
import pytest
from nav_msgs.msg import Odometry
from rosbags.rosbag2 import Writer
from std_msgs.msg import Header
from support import analysed, person, scene

from twmhar_ros import msg
from twmhar_ros.nodes import conversion
from twmhar_ros.nodes.client import OccupantClient
from twmhar_ros.radar.bags.types import typestore

RECORDED = {
    "radar/frames": msg.RadarFrame,
    "radar/info": msg.RadarInfo,
    "radar/background": msg.RadarFrame,
    "radar/movement": Header,
    "radar/masked_zones": msg.MaskedZones,
}


@pytest.fixture
def scenario(tmp_path):
    people = person("walking", 4, 1), person("waving", 8, -1)
    (tmp_path / "scene.yaml").write_text(scene(*people).scenario.to_yaml())
    return tmp_path / "scene.yaml"


def write_bag(path, arrivals):
    with Writer(path, version=8) as writer:
        connections = {
            topic: writer.add_connection(
                f"/{topic}",
                f"{kind.__module__.split('.')[0]}/msg/{kind.__name__}",
                typestore=typestore(),
            )
            for topic, kind in RECORDED.items()
        }
        for time_ns, topic, data in arrivals:
            writer.write(connections[topic], time_ns, data)


def gist(line):
    people = [(each["activity"], np.round(each["position"], 3)) for each in line["occupants"]]
    return line["status"], round(line["covered_share"], 2), people


def gists(messages):
    return {
        each.sequence: gist(json.loads(conversion.result_from_message(each).to_json(0, 0)))
        for each in messages
        if each.status != "no_data"
    }


def assert_same(replayed, live):
    assert replayed.keys() >= live.keys()
    for sequence, (status, share, people) in live.items():
        other_status, other_share, others = replayed[sequence]
        assert (sequence, status, len(people)) == (sequence, other_status, len(others))
        assert share == pytest.approx(other_share, abs=0.011)
        for (activity, place_m), (other, other_m) in zip(people, others, strict=True):
            assert activity == other and place_m == pytest.approx(other_m, abs=2e-3)


def do_everything(system, results):
    """Drives, captures, resets, and changes the masks and the wall."""
    client, odometry = (
        OccupantClient(system.node),
        system.node.create_publisher(Odometry, "odom", 9),
    )

    def watch(frames):
        first = len(gists(results))
        system.wait(lambda: sum(each.status != "no_data" for each in results) > first + frames)

    system.wait(lambda: results and results[-1].occupants)
    client.set_masked_zones((7, 9, -2, 0))
    watch(10)
    message, steps = Odometry(), itertools.count()
    while client.latest.status != "sensor_moving":
        message.pose.pose.position.x = 0.01 * next(steps)
        odometry.publish(message)
        watch(0)
    client.capture_background()
    watch(20)
    client.set_masked_zones()
    client.reset()
    watch(10)
    client.set_wall(0.1, 0.3, 6)
    watch(40)


@pytest.mark.parametrize("start", ["use_background", "background_file"])
def test_a_replay_equals_the_live_run(system, scenario, tmp_path, start):
    np.save(tmp_path / "room.npy", list(scene(person("lying", 6, 2)).background())[:5])
    arrivals, results = [], system.collect(msg.OccupantArray, "occupants")
    for topic, kind in RECORDED.items():

        def record(data, topic=topic):
            arrivals.append((system.node.get_clock().now().nanoseconds, topic, data))

        system.node.create_subscription(kind, topic, record, 500, raw=True)
    setting = {"use_background": False, "background_file": tmp_path / "room.npy"}[start]
    process = system.start(
        "composed",
        scenario=scenario,
        background_folder=tmp_path,
        background_duration_s=0.5,
        **{start: setting},
    )
    if start == "use_background":
        do_everything(system, results)
    system.wait(lambda: len(results) > 60 and len(results[-1].occupants) >= 2)
    live = gists(results)
    system.wait(lambda: results[-1].sequence > max(live) + 5)
    process.kill()
    write_bag(tmp_path / "bag", arrivals)
    assert_same(dict(enumerate(map(gist, analysed(tmp_path / "bag", tmp_path)))), live)
    replayed = system.collect(msg.OccupantArray, "again/occupants")
    again = f"{system.namespace}/again"
    system.start("heatmap_imaging", again, background_folder=tmp_path)
    system.start("rhacnet_inference", again)
    # Once `no_data` has been heard, no result can be lost to discovery.
    system.wait(lambda: replayed)
    system.start("radar_driver", again, source=tmp_path / "bag")
    system.wait(lambda: replayed and replayed[-1].sequence >= max(live))
    assert_same(gists(replayed), live)


def test_a_restart_does_not_bring_a_dropped_background_back(system, scenario, tmp_path):
    heatmaps, client = system.collect(msg.Heatmaps, "heatmaps"), OccupantClient(system.node)
    imaging = system.start("heatmap_imaging", background_folder=tmp_path)
    system.start("radar_driver", scenario=scenario, start_timeout_s=0)
    system.wait(lambda: len(heatmaps) > 5)
    assert heatmaps[-1].has_background
    client.reset()
    system.wait(lambda: not heatmaps[-1].has_background)
    imaging.kill()
    heatmaps.clear()
    system.start("heatmap_imaging", background_folder=tmp_path)
    # More than the dead node can have left on their way.
    system.wait(lambda: len(heatmaps) > 25)
    assert not any(each.has_background for each in heatmaps)
