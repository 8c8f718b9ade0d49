import json
import os
import socket
import struct
import subprocess

import numpy as np
import pytest
import torch
from mocap_files import write_c3d
from support import person, radar_with, refusal, scene, shipped_weights, twmhar
from tensorboardX.proto.event_pb2 import Event

from twmhar_ros.display.report import report_files
from twmhar_ros.evaluation.scoring import SceneScore
from twmhar_ros.evaluation.splits import assign_splits
from twmhar_ros.evaluation.summary import summarise
from twmhar_ros.learning.shards import INFO_FILE, DataSetInfo, open_shards
from twmhar_ros.mocap.sessions import NO_CAPTURE, UNTRACKED
from twmhar_ros.occupants.results import Result, Status
from twmhar_ros.rhacnet.model.checkpoints import network_from, starting_network
from twmhar_ros.rhacnet.weights import Weights
from twmhar_ros.simulation.export import write_bag, write_simulation
from twmhar_ros.skeleton import Skeleton

SMALL = radar_with(sweep={"samples": 48}, area={"x_m": (0.5, 5)})


def simulation(seed=0):
    return scene(
        person("walking", 3, 1), person("sitting", 2, -1), duration_s=6, radar=SMALL, seed=seed
    )


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    write_simulation(folder / "first", simulator := simulation(), simulator)
    write_bag(folder / "second", "bag", "mcap", simulator := simulation(1), simulator)
    twmhar(
        "dataset", folder / "first", folder / "second", "--output", folder / "data", "--workers", 1
    )
    return folder


def labels_of(data, split):
    shards = open_shards(data / split, DataSetInfo.load(data / INFO_FILE))
    return np.concatenate([shard.read(slice(None))[2] for shard in shards])


def test_a_folder_and_a_bag_give_their_truth_every_eighth_frame(lab):
    report = json.loads((lab / "data/report.json").read_text())
    assert (report["train"]["recordings"], report["validation"]["recordings"]) == (
        ["first"],
        ["second"],
    )
    assert report["validation"]["classes"] == {"walking": 15, "sitting": 15}
    for split, name in (("train", "first"), ("validation", "second")):
        true_m = np.load(lab / name / "truth.npz")["keypoints"]
        np.testing.assert_allclose(
            labels_of(lab / "data", split)["keypoints_m"][:, :2], true_m[7::8], atol=1e-5
        )


def test_an_untracked_person_is_not_an_absent_one_and_hidden_joints_stay_masked(
    lab, tmp_path, capsys
):
    poses_m = np.load(lab / "first/truth.npz")["keypoints"][:100]
    poses_m[20:60, 1], poses_m[70:90, 0, 0] = np.nan, np.nan
    write_c3d(tmp_path / "take.c3d", poses_m, 20)
    (tmp_path / "labels.csv").write_text(
        "person,start,end,activity\nBo,1.9,3.1,absent\nAnn,0,5,Pacing\n"
    )
    (tmp_path / "aligned.json").write_text("{}")
    files = "mocap: take.c3d, alignment: aligned.json, intervals: labels.csv"
    (tmp_path / "lab.yaml").write_text(f"recordings: [{{recording: {lab / 'first'}, {files}}}]")
    twmhar("dataset", tmp_path / "lab.yaml", "--output", tmp_path / "data")
    report = json.loads((tmp_path / "data/report.json").read_text())["train"]
    assert report["rejected"] == {UNTRACKED: 2, NO_CAPTURE: 3}
    assert report["classes"] == {"pacing": 10, "unknown": 7}
    labels = labels_of(tmp_path / "data", "train")
    assert np.flatnonzero(labels["starts_scene"]).tolist() == [0, 2]
    assert np.isnan(labels["keypoints_m"][:, 0, :, 0]).sum(axis=0).tolist() == [3] + [0] * 16
    write_c3d(tmp_path / "take.c3d", poses_m[..., [1, 2, 0]], 20)
    assert "in the radar's area" in refusal(
        capsys, "dataset", tmp_path / "lab.yaml", "--output", tmp_path / "b"
    )


def test_nobody_is_in_two_splits():
    takes = [{"ann"}, {"ann", "bo"}, {"bo", "cy"}, {"cy"}, {"di"}, set()]
    splits = assign_splits(takes, [None] * 6, ["di"], ["cy"])
    assert splits == ["train", "train", None, "test", "validation", "train"]


def test_fine_tuning_to_other_classes_keeps_what_the_weights_knew():
    start = shipped_weights()
    card = start.card.model_copy(update={"activities": ("lying", "kneeling", "walking")})
    features = torch.randn(5, card.architecture.decoder_width)
    before, after = (
        n.decoder.head(features) for n in (network_from(start), starting_network(card, start, 0))
    )
    torch.testing.assert_close(
        after[:, [*range(52), 53, -3, -2, -1]], before[:, [*range(51), 54, 52, -3, -2, -1]]
    )


def last_losses(folder):
    return json.loads((folder / "losses.jsonl").read_text().splitlines()[-1])


def test_two_torchrun_processes_reach_the_loss_of_one_and_log_it_to_tensorboard(lab, tmp_path):
    train = ["train", "--data", lab / "data", "--init", "shipped", "--steps", 30, "--device", "cpu"]
    train += ["--batch-frames", 20, "--workers", 1, "--output"]
    twmhar(*train, tmp_path / "one")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = [
        "torchrun",
        "--nproc-per-node",
        2,
        "--master-addr",
        "127.0.0.1",
        "--master-port",
        port,
    ]
    command = list(map(str, [*torchrun, "--no-python", "twmhar", *train, tmp_path / "two"]))
    subprocess.run(command, check=True, env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"})
    one, two = last_losses(tmp_path / "one"), last_losses(tmp_path / "two")
    assert two["step"] == 30
    for name in ("joints", "position", "validation/joints"):
        assert two[name] == pytest.approx(one[name], rel=0.1)
    records, logged = max((tmp_path / "two/tensorboard").iterdir()).read_bytes(), {}
    while records:
        (size,) = struct.unpack_from("<Q", records)
        logged |= {
            v.tag: v.simple_value for v in Event.FromString(records[12 : 12 + size]).summary.value
        }
        records = records[16 + size :]
    assert logged["validation/joints"] == pytest.approx(two["validation/joints"])
    assert Weights.load(tmp_path / "two/weights.npz").card.activities == ("walking", "sitting")


def test_the_report_keeps_a_class_name_as_text():
    score, name = SceneScore(0), "<script>$x^$"
    score.add(0, Result(Status.OK), {0: Skeleton(np.ones((17, 3)), name)})
    score.features = [(name, row) for row in np.eye(4)]
    page = report_files({"data": name} | summarise([score], 20))["report.html"].decode()
    assert "<script>" not in page
    assert "&lt;script&gt;" in page
    assert 'src="data:image/png' in page
