"""Scans, changes while running, and what a robot is told."""

import math
import xml.etree.ElementTree as ET

import numpy as np
import pytest
from ament_index_python import get_package_share_directory
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from nav_msgs.msg import Odometry
from sensor_msgs.msg import PointCloud2
from support import person, scene

from twmhar_ros import msg
from twmhar_ros.nodes.client import OccupantClient
from twmhar_ros.nodes.coverage import coverage_from_message


@pytest.fixture
def scenario(tmp_path):
    (tmp_path / "scene.yaml").write_text(scene(person("waving", 4, 1)).scenario.to_yaml())
    return tmp_path / "scene.yaml"


def test_a_scan_reports_as_it_goes_and_ends_covered_late_or_moved(system, scenario):
    client, feedback = OccupantClient(system.node), []
    system.start("composed", scenario=scenario)
    system.wait(lambda: client.latest.status == "warming_up")
    assert client.scan(timeout_s=0.3).outcome == "timed_out"
    with pytest.raises(RuntimeError, match="refused"):
        client.scan(timeout_s=math.nan)
    result = client.scan(min_duration_s=4, on_feedback=feedback.append)
    (found,) = result.occupants.occupants
    assert (result.outcome, client.wait_until_ok(1).status) == ("covered", "ok")
    assert (found.position.x, found.position.y) == pytest.approx((4, 1), abs=0.4)
    assert feedback[0].occupants.covered_share < 0.5 < result.occupants.covered_share
    share = coverage_from_message(result.coverage).share
    assert share == pytest.approx(result.occupants.covered_share, abs=0.01)

    odometry, message = system.node.create_publisher(Odometry, "odom", 1), Odometry()

    def drive_off(progress):
        message.pose.pose.position.x += 0.1 * (progress.elapsed_s > 3.5)
        odometry.publish(message)

    result = client.scan(min_duration_s=60, on_feedback=drive_off)
    assert (result.outcome, len(result.occupants.occupants)) == ("moved", 1)


def test_masks_the_area_and_the_wall_change_while_running(system, scenario):
    client, heatmaps = OccupantClient(system.node), system.collect(msg.Heatmaps, "heatmaps")
    clouds = system.collect(PointCloud2, "heatmaps/dynamic/points")
    diagnostics = system.collect(DiagnosticArray, "/diagnostics")
    system.start("composed", scenario=scenario)
    system.wait(lambda: client.latest.occupants and client.coverage and len(clouds) > 20)
    points = np.frombuffer(clouds[-1].data, "<f4").reshape(clouds[-1].width, 4)
    assert points[points[:, 3].argmax(), :3] == pytest.approx((4, 1, 1.2), abs=0.7)

    client.set_masked_zones((7, 9, -3, 0))
    system.wait(lambda: -1 in client.coverage.data)
    assert coverage_from_message(client.coverage).masked.mean() == pytest.approx(6 / 90, rel=0.3)
    with pytest.raises(RuntimeError, match="past the end of area"):
        client.set_wall(20, 0.3, 5)
    with pytest.raises(RuntimeError, match="x low, x high"):
        client.set_masked_zones((9, 7, 0, 1))
    client.set_wall(0.1, 0.25, 4.5)
    system.wait(lambda: "thickness_m: 0.25" in heatmaps[-1].radar)
    assert not heatmaps[-1].has_background

    client.set_area((0.5, 8), (-3, 3))
    system.wait(lambda: client.coverage.info.width * client.coverage.info.resolution < 8)
    system.wait(lambda: [each for each in client.latest.occupants if each.activity != "unknown"])
    assert not client.latest.notices
    client.set_area((0.5, 8), (-4, 3))
    system.wait(lambda: client.latest.notices and client.latest.occupants)
    assert "weights do not fit" in client.latest.notices[0]
    (report, *_) = system.wait(
        lambda: [s for each in diagnostics for s in each.status if "do not fit" in s.message]
    )
    assert report.level == DiagnosticStatus.WARN


def test_a_second_driver_is_named_and_never_reads_as_clear(system, scenario):
    client, results = OccupantClient(system.node), system.collect(msg.OccupantArray, "occupants")
    system.start("composed", scenario=scenario)
    system.wait(lambda: client.latest.occupants)
    rival = system.start("radar_driver", scenario=scenario)
    system.wait(lambda: "another driver" in str(client.latest.reasons))
    assert client.latest.status == "degraded"
    rival.kill()
    system.wait(lambda: client.latest.status == "warming_up" and client.latest.occupants)
    assert all(each.occupants for each in results if each.status == "ok")


def test_the_macro_hangs_the_radars_frame_on_the_robot(tmp_path):
    xacro = pytest.importorskip("xacro")
    macro = f"{get_package_share_directory('twmhar_ros')}/urdf/radar.urdf.xacro"
    (tmp_path / "robot.xacro").write_text(f"""
        <robot name="robot" xmlns:xacro="http://www.ros.org/wiki/xacro">
          <xacro:include filename="{macro}"/>
          <link name="base_link"/>
          <xacro:twmhar_radar parent="base_link" name="left">
            <origin xyz="0.4 0 -0.15"/>
          </xacro:twmhar_radar>
        </robot>""")
    robot = ET.fromstring(xacro.process_file(str(tmp_path / "robot.xacro")).toxml())
    assert [each.attrib for each in robot.find("joint")] == [
        {"link": "base_link"},
        {"link": "left"},
        {"xyz": "0.4 0 -0.15"},
    ]
    assert [link.get("name") for link in robot.findall("link")] == ["base_link", "left"]
