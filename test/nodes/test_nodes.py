import math
import signal
import sys

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseStamped
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from nav_msgs.msg import Odometry
from PIL import Image as Picture
from ruamel.yaml import YAML
from sensor_msgs.msg import Image
from stand_in_card import StandInCard, packets_of, two_lane_bytes
from support import ROOT, analysed, is_watching, person, scene
from visualization_msgs.msg import Marker, MarkerArray

from twmhar_ros import msg
from twmhar_ros.nodes.client import OccupantClient
from twmhar_ros.nodes.conversion import result_from_message
from twmhar_ros.nodes.parameters import ALL_PARAMETERS


def frames_of(results):
    return [each for each in results if each.status != "no_data"]


def test_separate_nodes_publish_what_analyze_writes_and_then_a_heartbeat(
    system, recording, tmp_path
):
    results, events = (
        system.collect(msg.OccupantArray, "occupants"),
        system.collect(msg.OccupantEvent, "events"),
    )
    markers, diagnostics = (
        system.collect(MarkerArray, "markers"),
        system.collect(DiagnosticArray, "/diagnostics"),
    )
    processes = [system.start("heatmap_imaging"), system.start("rhacnet_inference")]
    system.wait(lambda: results and markers and "heatmap_imaging" in system.node.get_node_names())
    processes.append(system.start("radar_driver", source=recording, frame_id="front_radar"))
    system.wait(
        lambda: (
            frames_of(results)
            and results[-1].status == "no_data"
            and frames_of(results)[-1].sequence == 79
        )
    )
    assert [each.sequence for each in frames_of(results)] == list(range(80))
    for message, line in zip(frames_of(results), analysed(recording, tmp_path), strict=True):
        assert (message.status, message.simulated, message.header.frame_id) == (
            line["status"],
            True,
            "front_radar",
        )
        for ours, theirs in zip(
            result_from_message(message).occupants, line["occupants"], strict=True
        ):
            assert (ours.id, ours.activity) == (theirs["id"], theirs["activity"])
            np.testing.assert_allclose(ours.keypoints_m, theirs["keypoints"], atol=1e-3)
    ids = {found.id for each in results for found in each.occupants}
    assert {event.id for event in events if event.kind == "found"} == ids
    assert {each.id for each in results[-1].occupants if each.unseen_s >= 0.5} == ids
    drawn = [marker for each in markers for marker in each.markers]
    assert {marker.ns for marker in drawn} == {
        "status",
        "people",
        "labels",
        "wall",
        "radar",
        "area",
        "coverage",
        "possible_people",
        "possible_labels",
    }
    assert any(marker.text.startswith("SIMULATED | warming_up: 2 detected") for marker in drawn)
    system.wait(lambda: "CANNOT TELL" in markers[-1].markers[0].text)
    # Nobody was seen to leave, so they stay drawn.
    assert {m.id for m in markers[-1].markers if (m.ns, m.action) == ("people", Marker.ADD)} == ids
    reporters = {
        s.name
        for each in diagnostics
        for s in each.status
        if s.name.startswith(system.namespace) and len(s.values) == 4
    }
    assert len(reporters) == 3
    for process in processes:
        process.send_signal(signal.SIGINT)
        assert (process.wait(20), "Traceback" in process.log()) == (0, False)


def test_a_robot_gets_goals_services_odometry_and_the_lifecycle(system, tmp_path):
    (tmp_path / "scene.yaml").write_text(
        scene(person("waving", 6, 1, enters_s=6), background_frames=0).scenario.to_yaml()
    )
    client, goals = OccupantClient(system.node), system.collect(PoseStamped, "goal_pose")
    assert (client.latest.status, client.nobody_detected) == ("no_data", False)
    composed = system.start(
        "composed",
        scenario=tmp_path / "scene.yaml",
        background_folder=tmp_path,
        background_duration_s=1,
    )
    system.wait(lambda: client.latest.status == "warming_up")
    with pytest.raises(RuntimeError, match="no background"):
        client.save_background()
    client.capture_background()
    with pytest.raises(TimeoutError, match="warming_up: a person who keeps still"):
        client.wait_until_ok(0.3)
    assert np.load(client.save_background()).shape == (1, 4, 16, 128)

    system.run(
        sys.executable,
        ROOT / "examples/most_urgent.py",
        "--ros-args",
        "-r",
        f"__ns:={system.namespace}",
    )
    goal = system.wait(lambda: goals)[0].pose.position
    assert math.dist((goal.x, goal.y), (6, 1)) == pytest.approx(1, abs=0.5)

    def change(transition):
        return system.call(
            ChangeState,
            "radar_driver/change_state",
            ChangeState.Request(transition=Transition(id=transition)),
        )

    assert change(Transition.TRANSITION_DEACTIVATE).success
    system.wait(lambda: client.latest.reasons == ["no heatmaps are arriving"])
    assert change(Transition.TRANSITION_ACTIVATE).success
    system.wait(lambda: is_watching(client.latest))

    odometry, driving = system.node.create_publisher(Odometry, "odom", 1), Odometry()
    driving.twist.twist.linear.x = 0.2
    system.wait(lambda: odometry.publish(driving) or client.latest.status == "sensor_moving")
    system.wait(lambda: client.latest.status == "warming_up" and client.latest.occupants)
    with pytest.raises(RuntimeError, match="no background"):
        client.save_background()
    before = client.latest.occupants[0].id
    client.reset()
    system.wait(lambda: [each.id for each in client.latest.occupants] == [before + 1])
    composed.kill()
    system.wait(lambda: client.latest.status == "no_data", 5)


def test_two_systems_run_side_by_side_and_bad_messages_kill_neither(system, recording):
    left, right = (OccupantClient(system.node, name) for name in ("left", "right"))
    results = system.collect(msg.OccupantArray, "left/occupants")
    first = system.start(
        "composed", f"{system.namespace}/left", source=recording, loop=True, frame_id="left"
    )
    system.start("composed", f"{system.namespace}/right", frame_id="right")
    system.wait(lambda: len(left.latest.occupants) == 2 and len(right.latest.occupants) == 3)
    assert (left.latest.header.frame_id, right.latest.header.frame_id) == ("left", "right")
    for topic, bad, reason in (
        (
            "radar/frames",
            msg.RadarFrame(transmitters=4, receivers=16, samples=128, iq=[1.0]),
            "iq holds 1 values",
        ),
        ("heatmaps", msg.Heatmaps(radar="{"), "not those that this version makes"),
        ("radar/info", msg.RadarInfo(description="sweep: ["), None),
    ):
        from twmhar_ros.nodes import qos

        publisher = system.node.create_publisher(type(bad), f"left/{topic}", qos.LATCHED)
        system.wait(publisher.get_subscription_count)
        publisher.publish(bad)
        system.wait(
            lambda reason=reason: (
                any(reason in str(each.reasons) for each in results)
                if reason
                else "not valid YAML" in first.log()
            )
        )
    results.clear()
    system.wait(lambda: any(is_watching(each) and len(each.occupants) == 2 for each in results))


@pytest.mark.parametrize(
    ("program", "parameters", "complaint"),
    [
        ("radar_driver", {"source": "/no/such/recording"}, "neither a recording that exists"),
        ("radar_driver", {"sorce": "dca1000"}, "is 'source' meant"),
        ("heatmap_imaging", {"method": "magic"}, "method: input should be"),
        ("rhacnet_inference", {"weights": "/no/such.npz"}, "cannot read the weights"),
        ("rhacnet_inference", {"masked_zones_m": [1.0, 2.0]}, "a masked zone is 4 numbers"),
        ("mocap_sync", {"max_gap_s": -1}, "max_gap_s"),
    ],
)
def test_a_bad_set_up_stops_the_node_with_its_cause(system, program, parameters, complaint):
    process = system.start(program, **parameters)
    assert process.wait(60) == 2
    assert complaint in process.log()
    assert "Traceback" not in process.log()


def test_the_simulators_skeletons_become_labels_with_the_frames_stamps(system):
    frames, labels = (
        system.collect(msg.RadarFrame, "radar/frames"),
        system.collect(msg.SkeletonArray, "labels"),
    )
    system.start("mocap_sync")
    system.start("radar_driver", publish_mocap=True, start_timeout_s=0)
    system.wait(lambda: len(labels) > 20 and labels[-1].sequence in [f.sequence for f in frames])
    assert labels[-1].header == next(
        frame.header for frame in frames if frame.sequence == labels[-1].sequence
    )
    assert (labels[-1].simulated, [each.id for each in labels[-1].skeletons]) == (True, [1, 2, 3])
    assert labels[-1].skeletons[0].keypoints[10].z > 0


def test_cv_bridge_decodes_a_preview_that_shows_the_walker(system, recording, tmp_path):
    bridge = pytest.importorskip("cv_bridge").CvBridge()
    previews = system.collect(Image, "heatmaps/dynamic/horizontal")
    system.start("heatmap_imaging")
    system.start("radar_driver", source=recording, loop=True, start_timeout_s=0)
    example = system.run(
        sys.executable,
        ROOT / "examples/save_preview.py",
        tmp_path / "p.png",
        "--ros-args",
        "-r",
        f"__ns:={system.namespace}",
    )
    system.wait(lambda: len(previews) > 90 and example.poll() is not None)
    assert Picture.open(tmp_path / "p.png").size == (768, 320)
    grey = max((bridge.imgmsg_to_cv2(each) for each in previews), key=np.max)
    row, column = np.unravel_index(grey.argmax(), grey.shape)
    walker_m = np.load(recording / "truth.npz")["keypoints"][:, 0, 0, :2]
    assert (
        np.linalg.norm(walker_m - (0.5 + column * 15 / 128, 3 - row * 6 / 32), axis=1).min() < 0.5
    )


def test_a_radar_over_lossy_udp_keeps_its_people_and_reports_the_loss(system, tmp_path):
    simulator = scene(person("walking", 4, 1), person("waving", 8, -1), duration_s=8, radar=None)
    (tmp_path / "radar.yaml").write_text(simulator.radar.to_yaml())
    packets = packets_of(two_lane_bytes(np.array([frame.samples for frame in simulator])))
    results, diagnostics = (
        system.collect(msg.OccupantArray, "occupants"),
        system.collect(DiagnosticArray, "/diagnostics"),
    )
    system.start("heatmap_imaging")
    system.start("rhacnet_inference")
    system.wait(lambda: results and system.node.count_publishers(f"{system.namespace}/heatmaps"))
    lossy = [packet if number % 1000 != 500 else None for number, packet in enumerate(packets)]
    with StandInCard(lossy, packets_per_s=len(packets) / 8) as card:
        options = [f"{key}={value}" for key, value in card.options.items()]
        system.start(
            "radar_driver",
            source="dca1000",
            radar_file=tmp_path / "radar.yaml",
            source_options=options,
        )
        system.wait(
            lambda: (
                frames_of(results)
                and frames_of(results)[-1].sequence == 159
                and results[-1].status == "no_data"
            )
        )
    # A live source does not wait for discovery, which can take seconds on a busy machine.
    first = frames_of(results)[0].sequence
    settled = [each for each in frames_of(results) if each.sequence >= first + 60]
    assert {(each.simulated, *(found.id for found in each.occupants)) for each in settled} == {
        (False, 1, 2)
    }
    reports = [
        s
        for each in diagnostics
        for s in each.status
        if s.name == f"{system.namespace}/radar_driver"
    ]
    assert int(reports[-1].values[1].value) >= 7


def test_the_parameter_file_holds_every_parameter_at_its_default():
    stated = YAML(typ="safe").load(ROOT / "config/system.yaml")["/**"]["ros__parameters"]
    defaults = {
        name: field.default for each in ALL_PARAMETERS for name, field in each.model_fields.items()
    }
    assert stated == {name: default for name, default in defaults.items() if default != ()}
