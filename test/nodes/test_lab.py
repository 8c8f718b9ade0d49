import importlib.util
import json
import re
import shlex

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray
from mocap_files import TO_RADAR, in_capture_axes, write_c3d
from stand_in_motive import SKELETON_ID, StandInMotive
from support import ROOT, person, scene, twmhar
from twmhar_ros.srv import SetActivity

from twmhar_ros import msg
from twmhar_ros.mocap.alignment import Alignment
from twmhar_ros.radar.frames import seconds
from twmhar_ros.simulation.export import write_bag
from twmhar_ros.skeleton import HEAD


def test_the_lab_page_leads_from_bags_and_capture_files_to_weights_in_the_node(
    system, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    walker = person("walking", 5, 1, scattering="ellipsoids")
    for name, people in (("walk", [walker]), ("take1", [walker, person("sitting", 8, -1)])):
        simulator = scene(*people, duration_s=12, lab_seed=0, seed=len(people) - 1)
        write_bag(tmp_path / name, "bag", "sqlite3", simulator, simulator)
        write_c3d(
            f"{name}.c3d", in_capture_axes(np.load(f"{name}/truth.npz")["keypoints"][20:]), 20
        )
    page = (ROOT / "docs/lab.md").read_text()
    (tmp_path / "lab.yaml").write_text(re.search(r"```yaml\n(.*?)```", page, re.S)[1])
    *commands, launch = map(
        shlex.split, "".join(re.findall(r"```bash\n(.*?)```", page, re.S)).splitlines()
    )
    small = {"train": ["--steps", 40, "--batch-frames", 10, "--learning-rate", 3e-3]}
    for _, command, *arguments in commands:
        one_core = ["--workers", 1] * (command in ("dataset", "train", "evaluate"))
        twmhar(command, *arguments, *small.get(command, ()), *one_core)
        if command == "label":
            labels = tmp_path / "take1.csv"
            labels.write_bytes(labels.read_bytes().replace(b"walking", b"Pacing"))
    assert json.loads((tmp_path / "report/figures.json").read_text())["found"] > 0.9
    results = system.collect(msg.OccupantArray, "occupants")
    if importlib.util.find_spec("ros2launch"):
        system.run(*launch, f"namespace:={system.namespace}")
    else:
        system.start(
            "composed",
            **dict(each.replace("radar:", "radar_file:").split(":=") for each in launch[4:]),
        )
    system.wait(lambda: results and results[-1].sequence > 80)
    assert sorted(each.activity for each in results[-1].occupants) == ["pacing", "sitting"]


def test_natnet_skeletons_become_labels_on_the_radars_clock_and_axes(system, tmp_path):
    standing_m = next(iter(scene(person("standing", 5, 0)))).keypoints_m[0]
    (tmp_path / "aligned.json").write_text(Alignment(mocap_to_radar=TO_RADAR.tolist()).to_json())
    labels = system.collect(msg.SkeletonArray, "labels")
    diagnostics = system.collect(DiagnosticArray, "/diagnostics")

    def pose_at(time_s):
        return standing_m + np.array([np.sin(time_s), 0, 0])

    def head_m(label):
        (skeleton,) = label.skeletons
        return np.array([getattr(skeleton.keypoints[HEAD], axis) for axis in "xyz"])

    with StandInMotive(lambda time_s: in_capture_axes(pose_at(time_s))) as motive:
        system.start("mocap_sync", alignment_file=tmp_path / "aligned.json")
        system.start("radar_driver", start_timeout_s=0)
        loopback = {"natnet_server": "127.0.0.1", "natnet_local_address": "127.0.0.1"}
        system.start("natnet_client", natnet_command_port=motive.port, **loopback)
        system.wait(lambda: len(labels) > 40)
        motive.send(b"\x07\x00\x02\x00\xff\xff")
        request = SetActivity.Request(id=SKELETON_ID, activity="Swaying")
        assert system.call(SetActivity, "set_activity", request).success
        system.wait(lambda: labels[-1].skeletons[0].activity == "swaying")
        misses_m = [
            head_m(each) - pose_at(seconds(each.header.stamp))[HEAD] for each in labels[-20:]
        ]
        assert np.abs(misses_m).max() < 0.05
        motive.tracked = False
        system.wait(lambda: np.isnan(head_m(labels[-1])).all())
    reports = [
        s for each in diagnostics for s in each.status if s.name == f"{system.namespace}/mocap_sync"
    ]
    values = {pair.key: float(pair.value) for pair in reports[-1].values}
    assert values["clock_offset_s"] == pytest.approx(motive.offset_s, abs=0.05)
    system.wait(lambda: any("does not answer" in s.message for s in diagnostics[-1].status))
