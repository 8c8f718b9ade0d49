import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from support import ROOT, analysed, radar_with, refusal, twmhar

from twmhar_ros.cli.evaluate_arguments import CASE_NAMES
from twmhar_ros.evaluation.cases import CASES
from twmhar_ros.learning import training
from twmhar_ros.rhacnet.weights import Weights

SCENARIO = """
duration_s: 3
people:
  - {position_m: [5, 1], script: [{activity: walking}]}
"""


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    folder = tmp_path_factory.mktemp("simulated")
    (folder / "scenario.yaml").write_text(SCENARIO)
    twmhar("simulate", folder / "scenario.yaml", "--output", folder / "walk")
    return folder / "walk"


def test_analyze_finds_whom_simulate_put_there(recording, tmp_path):
    lines, truth = analysed(recording, tmp_path), np.load(recording / "truth.npz")
    assert [line["frame"] for line in lines] == list(range(60))
    assert [lines[40][key] for key in ("time_s", "status", "simulated")] == [2, "warming_up", True]
    (occupant,) = lines[-1]["occupants"]
    assert occupant["activity"] == truth["activity"][-1, 0] == "walking"
    assert occupant["position"] == occupant["keypoints"][0]
    assert np.linalg.norm(occupant["keypoints"] - truth["keypoints"][-1, 0], axis=1).mean() < 0.35


def test_a_line_depends_on_earlier_frames_only(recording, tmp_path):
    shorter = shutil.copytree(recording, tmp_path / "shorter")
    np.save(shorter / "frames.npy", np.load(recording / "frames.npy")[:45])
    assert analysed(shorter, tmp_path) == analysed(recording, tmp_path)[:45]


def test_a_recording_holds_the_scenario_that_makes_it_again(recording, tmp_path, capsys):
    twmhar("simulate", recording / "scenario.yaml", "--output", tmp_path / "again")
    assert (tmp_path / "again/frames.npy").read_bytes() == (recording / "frames.npy").read_bytes()
    assert "exists already" in refusal(capsys, "simulate", "--output", tmp_path / "again")


def test_a_cut_recording_is_refused_and_the_others_are_still_analysed(recording, tmp_path, capsys):
    cut = shutil.copytree(recording, tmp_path / "cut")
    (cut / "frames.npy").write_bytes((recording / "frames.npy").read_bytes()[:-5000])
    assert "not a whole .npy" in refusal(
        capsys, "analyze", cut, recording, "--output", tmp_path / "out"
    )
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["walk.jsonl"]
    assert "named walk" in refusal(capsys, "analyze", recording, recording, "--output", tmp_path)
    assert "cannot read the weights" in refusal(
        capsys, "analyze", recording, "--output", tmp_path, "--weights", "absent"
    )


def test_render_draws_a_walker_in_the_walkers_colour(recording, tmp_path):
    twmhar("render", recording, "--output", tmp_path / "still.png")
    twmhar("render", recording, "--output", tmp_path / "moving.gif", "--start", 1)
    assert (np.array(Image.open(tmp_path / "still.png")) == (0, 0x9E, 0x73)).all(axis=-1).sum() > 50
    with Image.open(tmp_path / "moving.gif") as animation:
        assert animation.n_frames >= 10


def test_evaluate_scores_scenes_and_recordings(recording, tmp_path):
    assert tuple(CASES) == CASE_NAMES
    for name, arguments in (("scenes", ("--scenes", 3)), ("recording", (recording,))):
        output = tmp_path / name
        twmhar("evaluate", *arguments, "--workers", 1, "--output", output)
        assert json.loads((output / "figures.json").read_text())["found"] > 0.8


def test_the_installed_command_runs_on_several_workers():
    command = ["twmhar", "evaluate", "--scenes", "2", "--workers", "2"]
    assert "person_frames                240" in subprocess.check_output(command, text=True)


def test_training_for_another_radar_learns_and_resumes_exactly_after_an_interruption(
    tmp_path, monkeypatch, capsys
):
    small = radar_with(sweep={"samples": 48}, area={"x_m": (0.5, 5)}, antennas={"tx": [[0, 0, 1]]})
    (tmp_path / "radar.yaml").write_text(small.to_yaml())
    train = (
        "train",
        "--radar",
        tmp_path / "radar.yaml",
        "--scenes",
        4,
        "--steps",
        20,
        "--batch-frames",
        15,
        "--workers",
        1,
        "--device",
        "cpu",
        "--output",
    )
    monkeypatch.setattr(training, "CHECKPOINT_EVERY_S", 0)
    twmhar(*train, tmp_path / "whole")
    step = training.Optimiser.step

    def interrupted(self, number, steps):
        if number == 9:
            raise KeyboardInterrupt
        step(self, number, steps)

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(training.Optimiser, "step", interrupted)
        twmhar(*train, tmp_path / "resumed")
    twmhar(*train, tmp_path / "resumed")
    whole, resumed = (
        Weights.load(tmp_path / name / "weights.npz") for name in ("whole", "resumed")
    )
    assert (resumed.card.radar, resumed.card.training_steps) == (small, 20)
    assert all(np.array_equal(whole.arrays[name], array) for name, array in resumed.arrays.items())
    log = [json.loads(line) for line in (tmp_path / "whole/losses.jsonl").read_text().splitlines()]
    assert log[-1]["presence"] < log[0]["presence"] / 2
    assert "another seed" in refusal(capsys, *train, tmp_path / "whole", "--seed", 2)


def test_help_imports_nothing_heavy_and_all_but_the_nodes_import_with_no_ros():
    script = """
import importlib, pathlib, sys
from twmhar_ros.cli.main import build_parser
build_parser().format_help()
assert not {"numpy", "torch"} & set(sys.modules)
for path in pathlib.Path("twmhar_ros").rglob("*.py"):
    if "nodes" not in path.parts and path.stem != "__init__":
        importlib.import_module(".".join(path.with_suffix("").parts))
assert not [name for name in sys.modules if name.startswith("rcl") or name.endswith("_msgs")]
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0
