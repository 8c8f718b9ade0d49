"""These need packages that have no wheels, and skip where they are absent."""

import os
import re
import resource
import shutil
import signal

import numpy as np
import pytest
from support import analysed, twmhar

from twmhar_ros import msg
from twmhar_ros.nodes.client import OccupantClient
from twmhar_ros.nodes.conversion import result_from_message
from twmhar_ros.radar.frames import seconds


def launch(system, *arguments, needs=("launch_ros", "ros2launch"), namespace=None):
    for module in needs:
        pytest.importorskip(module)
    if not shutil.which("ros2"):
        pytest.skip("ros2cli is absent")
    return system.run(
        "ros2",
        "launch",
        "twmhar_ros",
        "system.launch.py",
        f"namespace:={namespace or system.namespace}",
        *arguments,
    )


def assert_same_people(message, line):
    occupants = result_from_message(message).occupants
    assert (message.status, [each.activity for each in occupants]) == (
        line["status"],
        [each["activity"] for each in line["occupants"]],
    )
    np.testing.assert_allclose(
        [each.position_m for each in occupants],
        [each["position"] for each in line["occupants"]],
        atol=1e-3,
    )


@pytest.mark.parametrize("composed", ["false", "true"])
def test_launch_runs_the_system_and_starts_a_killed_node_again(system, composed):
    client, labels = OccupantClient(system.node), system.collect(msg.SkeletonArray, "labels")
    process = launch(system, f"composed:={composed}", "mocap:=true")
    system.wait(lambda: client.latest.status == "ok" and labels)
    assert len(client.latest.occupants) == 3
    for pid in re.findall(
        r"(?:imaging|composed)-\d\]: process started with pid \[(\d+)", process.log()
    ):
        os.kill(int(pid), signal.SIGKILL)
    system.wait(lambda: client.latest.status == "no_data")
    system.wait(lambda: client.latest.status == "ok" and client.latest.occupants)


def test_launch_stops_rather_than_simulate_when_the_source_is_wrong(system):
    process = launch(system, "source:=/no/such/recording")
    process.wait(60)
    assert "neither a recording that exists" in process.log()


def test_detections_hold_each_occupant_in_a_box(system, recording):
    kind = pytest.importorskip("vision_msgs.msg").Detection3DArray
    detections = system.collect(kind, "detections")
    system.start("composed", source=recording)
    system.wait(lambda: len(detections) > 45)
    boxes = {each.results[0].hypothesis.class_id: each.bbox for each in detections[-1].detections}
    assert boxes["walking"].size.z > 1.4 > boxes["lying"].size.z


def kill(pid):
    os.kill(pid, signal.SIGKILL)


def fill_the_disk(pid):
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (0, 0))


@pytest.mark.parametrize("fault", [kill, fill_the_disk])
def test_a_bag_from_a_dead_recorder_gives_the_live_result(system, recording, tmp_path, fault):
    results = system.collect(msg.OccupantArray, "occupants")
    process = launch(
        system,
        f"source:={recording}",
        f"record:={tmp_path / 'bag'}",
        needs=("ros2launch", "ros2bag"),
    )
    system.wait(lambda: results and results[-1].sequence >= 75)
    fault(int(re.search(r"record-\d\]: process started with pid \[(\d+)", process.log())[1]))
    system.wait(lambda: re.search(r"record-\d\]: process has died", process.log()))
    so_far = len(results)
    system.wait(lambda: len(results) > so_far)
    live, lines = (
        [each for each in results if each.status != "no_data"],
        analysed(tmp_path / "bag", tmp_path),
    )
    assert len(lines) > 75 - 20
    for message, line in zip(live, lines, strict=False):
        assert_same_people(message, line)


@pytest.mark.parametrize("clock", ["true", "false"])
def test_our_bag_played_in_a_loop_gives_the_same_people_each_time(
    system, recording, tmp_path, clock
):
    twmhar(
        "simulate", recording / "scenario.yaml", "--format", "sqlite3", "--output", tmp_path / "bag"
    )
    results, lines = (
        system.collect(msg.OccupantArray, "/occupants"),
        analysed(tmp_path / "bag", tmp_path),
    )
    launch(
        system,
        f"bag:={tmp_path / 'bag'}",
        "bag_options:=--loop",
        f"use_sim_time:={clock}",
        needs=("ros2launch", "ros2bag"),
        namespace="/",
    )
    system.wait(lambda: sum(each.sequence == 75 for each in results) == 3)
    # On a busy machine, discovery can cost the first pass its start.
    for message in results[[each.sequence for each in results].index(75) + 5 :]:
        if message.status != "no_data":
            assert seconds(message.header.stamp) == pytest.approx(1000 + message.sequence / 20)
            assert_same_people(message, lines[message.sequence])
