"""These need packages that have no wheels, and skip where they are absent."""

import os
import re
import resource
import shutil
import signal

import numpy as np
import psutil
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import Odometry
from rclpy.time import Time
from support import analysed, is_watching, twmhar

from twmhar_ros import msg
from twmhar_ros.nodes.client import OccupantClient
from twmhar_ros.nodes.conversion import result_from_message
from twmhar_ros.radar.bags.reader import bag_messages, radar_namespaces
from twmhar_ros.radar.frames import seconds

PARENT = """
from launch import LaunchDescription
from launch.actions import *
from launch_ros.actions import *
from ament_index_python import get_package_share_directory

def system(**arguments):
    path = get_package_share_directory("twmhar_ros") + "/launch/system.launch.py"
    return IncludeLaunchDescription(path, launch_arguments=list(arguments.items()))

def generate_launch_description():
    return LaunchDescription([{}])
"""


def ros2_launch(system, *arguments, needs=()):
    for module in ("launch_ros", "ros2launch", *needs):
        pytest.importorskip(module)
    if not shutil.which("ros2"):
        pytest.skip("ros2cli is absent")
    return system.run("ros2", "launch", *arguments)


def launch(system, *arguments, needs=(), namespace=None):
    namespace = f"namespace:={namespace or system.namespace}"
    return ros2_launch(system, "twmhar_ros", "system.launch.py", namespace, *arguments, needs=needs)


def launch_parent(system, folder, actions, *arguments, needs=()):
    (folder / "robot.launch.py").write_text(PARENT.format(actions))
    return ros2_launch(system, folder / "robot.launch.py", *arguments, needs=needs)


def pid_of(name, process):
    return int(re.search(rf"{name}-\d+\]: process started with pid \[(\d+)", process.log())[1])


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
    system.wait(lambda: is_watching(client.latest) and len(client.latest.occupants) == 3 and labels)
    for pid in re.findall(
        r"(?:imaging|composed)-\d\]: process started with pid \[(\d+)", process.log()
    ):
        os.kill(int(pid), signal.SIGKILL)
    system.wait(lambda: client.latest.status == "no_data")
    system.wait(lambda: is_watching(client.latest))


@pytest.mark.parametrize(
    ("argument", "complaint"),
    [
        ("sorce:=dca1000", "is 'source' meant"),
        ("composed:=yes", "true or false"),
        ("params_file:=/no/such.yaml", "No such file"),
        ("params_file:={radar_drivr: {ros__parameters: {source: a}}}", "matches a node"),
        (
            "params_file:={/**: {ros__parameters: {}}, driver: {ros__parameters: {source: a}}}",
            "would run the simulator",
        ),
        ("rviz:=true", "needs the package rviz2"),
    ],
)
def test_launch_starts_nothing_if_it_is_asked_wrongly(system, tmp_path, argument, complaint):
    if "rviz" in argument and shutil.which("rviz2"):
        pytest.skip("RViz is installed")
    if "{" in argument:
        (tmp_path / "mine.yaml").write_text(argument.removeprefix("params_file:="))
        argument = f"params_file:={tmp_path / 'mine.yaml'}"
    process = launch(system, argument)
    assert process.wait(60) == 1
    assert complaint in process.log() and "process started" not in process.log()


@pytest.mark.parametrize(
    ("argument", "complaint"),
    [
        ("source:=/no/such/recording", "neither a recording that exists"),
        ("weights:=/no/such.npz", "cannot read the weights"),
        ("bag:=.", "could not be played"),
    ],
)
def test_launch_fails_and_leaves_nothing_running_if_a_part_cannot_start(
    system, argument, complaint
):
    process = launch(system, argument, "composed:=true", needs=["ros2bag"] * ("bag" in argument))
    assert process.wait(120) == 1
    assert complaint in process.log() and not psutil.pid_exists(pid_of("composed", process))


def test_includes_keep_their_own_arguments_and_record_their_own_topics(system, recording, tmp_path):
    front, rear = (OccupantClient(system.node, name) for name in ("front", "rear"))
    odometry = system.node.create_publisher(Odometry, "wheels", 1)
    actions = f"""
        PushRosNamespace("{system.namespace}"),
        SetRemap("odom", "{system.namespace}/wheels"),
        system(
            namespace="front", source="{recording}", record="{tmp_path}/bag", composed="true",
            frame_id="front", mount_frame="base_link", mount_xyz="0.4 0 -0.15",
            mount_rpy_deg="0 0 90",
        ),
        GroupAction([PushRosNamespace("rear"), system(composed="true")]),
    """
    parents = "namespace:=other", "params_file:=/nav2.yaml"
    process = launch_parent(system, tmp_path, actions, *parents, needs=("ros2bag", "tf2_ros"))
    from tf2_ros import Buffer, TransformListener

    transforms = Buffer()
    TransformListener(transforms, system.node)
    system.wait(lambda: odometry.publish(Odometry()) or len(front.latest.occupants) == 2)
    system.wait(lambda: len(rear.latest.occupants) == 3 and rear.latest.header.frame_id == "radar")
    mount = transforms.lookup_transform("base_link", "front", Time()).transform
    assert (mount.translation.x, mount.rotation.z) == pytest.approx((0.4, 0.5**0.5))
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0
    assert radar_namespaces(tmp_path / "bag") == [f"{system.namespace}/front"]
    for kind in ("tf2_msgs/msg/TFMessage", "nav_msgs/msg/Odometry"):
        assert list(bag_messages(tmp_path / "bag", kind))


def test_a_parents_source_that_is_not_passed_on_does_not_become_the_simulator(system, tmp_path):
    process = launch_parent(system, tmp_path, "system()", "source:=/my/recording")
    assert process.wait(60) == 1 and "does not pass it on" in process.log()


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
    diagnostics = system.collect(DiagnosticArray, "/diagnostics")
    fault(pid_of("record", process))
    (alarm, *_) = system.wait(
        lambda: [s for each in diagnostics for s in each.status if s.name.endswith("alarm")]
    )
    assert alarm.level == DiagnosticStatus.ERROR and "recorder has stopped" in alarm.message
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
