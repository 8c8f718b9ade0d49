"""A damaged file is read into something sound, or refused. It never crashes our parsers."""

import contextlib

import numpy as np
import pytest
from hypothesis import given, settings, strategies
from mocap_files import in_capture_axes, write_motive_csv, write_trc
from support import RADAR, person, scene

from twmhar_ros.errors import InputError
from twmhar_ros.mocap.intervals import with_intervals
from twmhar_ros.mocap.take import Take
from twmhar_ros.radar.dca1000.packets import FrameAssembler
from twmhar_ros.radar.recording import FrameFile
from twmhar_ros.simulation.scenario import DEMO_SCENARIO, Scenario

TOKENS = b'\n \t , ; " : - [ { } ( \x00 \xff nan inf 1e999 9e37 -1 0 99999999999'.split(b" ")
DAMAGE = strategies.lists(
    strategies.tuples(
        strategies.integers(0, 999),
        strategies.sampled_from([0, 1, 1, 3, 20, 10**6]),
        strategies.sampled_from(TOKENS) | strategies.binary(max_size=4),
    ),
    min_size=1,
    max_size=3,
)
many = settings(max_examples=150)


def damaged(path, damage, within=None):
    data = path.read_bytes()
    for place, cut, insertion in damage:
        start = place * (within or len(data)) // 1000
        data = data[:start] + insertion + data[start + cut :]
    (copy := path.with_stem("damaged")).write_bytes(data)
    return copy


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, frames = tmp_path_factory.mktemp("fuzz"), scene(person("walking", 4, 1), duration_s=0.2)
    poses_m = in_capture_axes(np.array([frame.keypoints_m for frame in frames]))
    write_trc(folder / "take.trc", poses_m[:, 0])
    write_motive_csv(folder / "take.csv", poses_m, ("Ann",))
    (folder / "labels.csv").write_text("person,start,end,activity\ntake,0,0.1,a\ntake,0.1,0:01,b\n")
    (folder / "scene.yaml").write_text(DEMO_SCENARIO.read_text())
    np.save(folder / "frames.npy", np.ones((2, *RADAR.frame_shape), np.complex64))
    return folder


@many
@pytest.mark.parametrize("name", ["take.trc", "take.csv"])
@given(damage=DAMAGE)
def test_marker_tables(files, name, damage):
    with contextlib.suppress(InputError):
        take = Take.load(damaged(files / name, damage))
        assert (np.diff(take.times_s) > 0).all()
        assert not np.isinf(take.keypoints_m).any()


@many
@given(damage=DAMAGE)
def test_interval_tables(files, damage):
    take = Take.load(files / "take.trc")
    with contextlib.suppress(InputError):
        activities = with_intervals(take, damaged(files / "labels.csv", damage)).activities
        assert all(len(name) <= 32 and "\n" not in name for name in activities.flat)


@many
@given(damage=DAMAGE)
def test_scenarios(files, damage):
    with contextlib.suppress(InputError):
        scenario = Scenario.load(damaged(files / "scene.yaml", damage))
        assert Scenario.from_yaml(scenario.to_yaml(), "again") == scenario


@many
@given(damage=DAMAGE)
def test_frame_files(files, damage):
    with contextlib.suppress(InputError):
        frames = FrameFile(damaged(files / "frames.npy", damage, within=128), RADAR)
        assert [frame.shape[:3] for frame in frames] == [RADAR.frame_shape] * len(frames)


@many
@given(
    strategies.lists(
        strategies.tuples(
            strategies.integers(0, 3000) | strategies.integers(0, 2**48 - 1),
            strategies.integers(0, 1500),
        )
    )
)
def test_packets_at_any_place_give_only_whole_frames_in_order(packets):
    assembler, numbers = FrameAssembler(512), []
    for start, size in packets:
        for number, frame in assembler.push(bytes(4) + start.to_bytes(6, "little") + b"\1" * size):
            assert frame == b"\1" * 512
            numbers.append(number)
    assert numbers == sorted(set(numbers))
