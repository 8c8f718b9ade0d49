"""`twmhar survey`, from simulated echoes to the files that it writes."""

import json
import math
import shutil

import numpy as np
import pytest
from search_scenes import SOUTH, WEST, Robot, occupant, result, yaw
from support import person, refusal, scene, twmhar

from twmhar_ros.occupants.results import Result, Status
from twmhar_ros.radar.bags import types
from twmhar_ros.radar.bags.writer import START_S, BagWriter
from twmhar_ros.radar.frames import mean_frame
from twmhar_ros.search.building import BuildingSearch
from twmhar_ros.search.store import Store
from twmhar_ros.search.survey import replay, while_parked
from twmhar_ros.simulation.export import write_simulation

PEOPLE_M = [(3, 1), (5.5, -1)]


def room(position_m, yaw_deg):
    return scene(
        *(person("standing", *place_m) for place_m in PEOPLE_M),
        duration_s=6,
        room={"y_m": (-3, 3), "depth_m": 9, "bounce": 0.3},
        radar_pose={"position_m": position_m, "yaw_deg": yaw_deg},
    )


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    folder = tmp_path_factory.mktemp("survey")
    for name, simulator in (("west", room((0, 0), 0)), ("2", room((4, -3.35), 90))):
        write_simulation(folder / name, simulator, simulator)
    return folder


def surveyed(survey, output):
    twmhar("survey", survey, "--output", output, "--workers", 1)
    return json.loads((output / "people.json").read_text())


def assert_found(people, places_m):
    found_m = sorted(each["position"][:2] for each in people)
    assert len(found_m) == len(places_m)
    assert max(map(math.dist, found_m, sorted(places_m))) < 0.35


def test_scans_from_two_sides_list_each_person_once_on_the_map(scans, tmp_path, capsys):
    # The map has the room 100 m along its x.
    (scans / "survey.yaml").write_text(
        "scans:\n- {recording: west, position_m: [100, 0], yaw_deg: 0, start_s: 0}\n"
        "- {recording: 2, position_m: [104, -3.35], yaw_deg: 90, start_s: 60}\n"
    )
    listed = surveyed(scans / "survey.yaml", tmp_path)
    assert_found(listed["people"], [(100 + x_m, y_m) for x_m, y_m in PEOPLE_M])
    assert [each["seen_by"] for each in listed["people"]] == [[1, 2]] * 2
    assert listed["simulated"]
    assert capsys.readouterr().out.startswith("SIMULATED | 2 people")
    report = (tmp_path / "report.html").read_bytes()
    assert "exists already" in refusal(
        capsys, "survey", scans / "survey.yaml", "--output", tmp_path
    )
    assert (tmp_path / "report.html").read_bytes() == report


def write_bag(path, transforms_until_s):
    """The radar faces the robot's left, and the robot stands at (10, 20), facing west."""
    simulator, store = room((0, 0), 0), types.typestore()

    def new(name, *fields):
        return store.types[name.replace("/", "/msg/")](*fields)

    def send(topic, time_s, parent, child, place_m, turn):
        time_ns = round((START_S + time_s) * 1e9)
        stamp = new("builtin_interfaces/Time", *divmod(time_ns, 10**9))
        move = new("geometry_msgs/Vector3", *place_m), new("geometry_msgs/Quaternion", *turn)
        fields = new("std_msgs/Header", stamp, parent), child, new("geometry_msgs/Transform", *move)
        message = new("tf2_msgs/TFMessage", [new("geometry_msgs/TransformStamped", *fields)])
        bag.write(topic, time_ns, store.serialize_cdr(message, topic.msgtype))

    background = mean_frame(simulator.background(), simulator.radar)
    with BagWriter(path, "sqlite3", simulator.radar, background, simulated=True) as bag:
        moving, static = (
            bag.add_connection(name, "tf2_msgs/msg/TFMessage", typestore=store)
            for name in ("/tf", "/tf_static")
        )
        send(static, -9, "base_link", "radar", (0, 0.5, 0), yaw(90))
        for sequence, frame in enumerate(simulator):
            time_s = min(frame.time_s, transforms_until_s)
            send(moving, time_s, "map", "base_link", (10, 20, 0), yaw(180))
            bag.write_frame(sequence, frame.time_s, frame.samples)


def test_a_bag_with_transforms_needs_no_other_file(tmp_path):
    write_bag(tmp_path / "bag", math.inf)
    listed = surveyed(tmp_path / "bag", tmp_path / "out")
    assert_found(listed["people"], [(10 + y_m, 19.5 - x_m) for x_m, y_m in PEOPLE_M])
    assert listed["problems"] == []


def test_a_bag_whose_transforms_are_stale_places_nobody_and_says_so(tmp_path, capsys):
    write_bag(tmp_path / "bag", -60)
    assert "is stale" in refusal(capsys, "survey", tmp_path / "bag", "--output", tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_a_stored_search_is_exported_with_its_marks(tmp_path):
    robot = Robot(BuildingSearch(Store(tmp_path / "search.sqlite")))
    robot.scan(SOUTH, (4, 1))
    robot.search.mark(1, "confirmed", "awake")
    robot.search.store.close()
    (entry,) = surveyed(tmp_path / "search.sqlite", tmp_path / "out")["people"]
    assert (entry["position"][:2], entry["note"]) == ([4, 1], "awake")


def test_a_stated_pose_holds_only_until_the_radar_is_moved():
    results = [Result(Status.SENSOR_MOVING)] * 2 + [result(occupant(1, (4, 1)))] * 8
    results += [Result(Status.SENSOR_MOVING)] + [result(occupant(2, (7, -2)))] * 8
    snapshot = replay(BuildingSearch(), [while_parked("hall", enumerate(results), WEST)])
    assert np.allclose([entry.position_m[:2] for entry in snapshot.entries], [(4, 1)])
    assert "moved from its stated pose at 10 s" in snapshot.problems[0]


WEST_SCAN = "{recording: west, position_m: [0, 0], yaw_deg: 0}"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "expected the keys"),
        ("scans: []", "scans: tuple should have at least 1"),
        ("scans: [{recording: west, position_m: [0, 0]}]", "position_m and yaw_deg go together"),
        ("scans: [{recording: west, position_m: [0, 0], yaw: 0}]", "yaw: unknown key"),
        ("scans: [{recording: west, position_m: [4,5, 2,5], yaw_deg: 0}]", "scans.0.position_m"),
        ("scans: [{recording: west, position_m: [0, .nan], yaw_deg: 0}]", "finite"),
        ("scans: [{recording: west}]", "only a bag can hold its own pose"),
        ("scans: [{recording: north, position_m: [0, 0], yaw_deg: 0}]", "no such recording"),
        (f"scans: [{WEST_SCAN}, {WEST_SCAN}]", "listed twice"),
        (f"scans: [{WEST_SCAN}]\narea_m: [5, 0, 0, 5]", "area_m: expected x low"),
        (f"scans: [{WEST_SCAN}]\nmap: absent.yaml", "absent.yaml: No such file"),
    ],
)
def test_a_bad_survey_file_names_the_cause(scans, tmp_path, capsys, text, cause):
    (scans / "bad.yaml").write_text(text)
    assert cause in refusal(capsys, "survey", scans / "bad.yaml", "--output", tmp_path)


def test_simulated_and_real_recordings_never_join(scans, tmp_path, capsys):
    shutil.copytree(scans / "2", scans / "real", ignore=shutil.ignore_patterns("scenario.yaml"))
    (scans / "mixed.yaml").write_text(f"scans: [{WEST_SCAN}, {WEST_SCAN.replace('west', 'real')}]")
    assert "never join" in refusal(capsys, "survey", scans / "mixed.yaml", "--output", tmp_path)
