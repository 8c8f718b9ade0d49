"""No command replaces an input, nor anything else unless asked."""

import shutil

import pytest
from support import person, refusal, scene, twmhar

from twmhar_ros.files import digest


@pytest.fixture(scope="module")
def takes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("takes")
    for name, activity, form in (
        ("monday/take", "walking", "folder"),
        ("tuesday/take", "waving", "folder"),
        ("take", "walking", "sqlite3"),
    ):
        scenario = scene(person(activity, 4, 1), duration_s=2).scenario
        (folder / "scene.yaml").write_text(scenario.to_yaml())
        twmhar("simulate", folder / "scene.yaml", "--format", form, "--output", folder / name)
    return folder


@pytest.mark.parametrize("command", ["align", "label"])
@pytest.mark.parametrize("name", ["take/take.db3", "link/take.db3", "link.db3", "take/../link.db3"])
def test_an_input_is_never_replaced_under_any_of_its_names(takes, tmp_path, capsys, command, name):
    bag = shutil.copytree(takes / "take", tmp_path / "take")
    (tmp_path / "link").symlink_to(bag)
    (tmp_path / "link.db3").symlink_to(bag / "take.db3")
    complaint = refusal(capsys, command, bag, "--output", tmp_path / name, "--overwrite")
    assert "part of the input" in complaint
    assert digest([bag]) == digest([takes / "take"])


def test_a_second_recording_of_the_same_name_keeps_the_first_ones_results(takes, tmp_path, capsys):
    twmhar("analyze", takes / "monday/take", "--output", tmp_path)
    first = (tmp_path / "take.jsonl").read_text()
    assert "--overwrite" in refusal(capsys, "analyze", takes / "tuesday/take", "--output", tmp_path)
    assert (tmp_path / "take.jsonl").read_text() == first
    twmhar("analyze", takes / "tuesday/take", "--output", tmp_path, "--overwrite")
    assert (tmp_path / "take.jsonl").read_text() != first


@pytest.mark.parametrize(
    ("command", "option", "name"),
    [
        ("export", "--output", "mine.onnx"),
        ("render", "--output", "mine.png"),
        ("align", "--output", "mine.json"),
        ("align", "--picture", "mine.png"),
        ("label", "--output", "mine.csv"),
    ],
)
def test_a_file_that_exists_is_left_as_it_is(takes, tmp_path, capsys, command, option, name):
    (tmp_path / name).write_text("mine")
    inputs = [] if command == "export" else [takes / "take"]
    assert "exists already" in refusal(capsys, command, *inputs, option, tmp_path / name)
    assert (tmp_path / name).read_text() == "mine"


def test_training_does_not_take_other_data_for_a_resume(takes, tmp_path, capsys):
    for day in ("monday", "tuesday"):
        output = tmp_path / day / "data"
        twmhar("dataset", takes / day / "take", "--validation", "--workers", 1, "--output", output)
    run = "train", "--steps", 1, "--batch-frames", 10, "--workers", 1, "--output", tmp_path / "run"
    twmhar(*run, "--data", tmp_path / "monday/data")
    weights = (tmp_path / "run/weights.npz").read_bytes()
    assert "--data" in refusal(capsys, *run, "--data", tmp_path / "tuesday/data")
    assert (tmp_path / "run/weights.npz").read_bytes() == weights
    twmhar(*run, "--data", (tmp_path / "monday").rename(tmp_path / "moved") / "data")
