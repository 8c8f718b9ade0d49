import csv
import functools

import numpy as np
import pytest
from hypothesis import given, strategies
from mocap_files import MOTIVE_BONES, in_capture_axes, write_c3d, write_motive_csv, write_trc
from support import person, refusal, scene, shared, twmhar

from twmhar_ros import skeleton as sk
from twmhar_ros.errors import InputError
from twmhar_ros.mocap import anatomy
from twmhar_ros.mocap.intervals import with_intervals
from twmhar_ros.mocap.mapping import Mapping
from twmhar_ros.mocap.proposals import propose_intervals
from twmhar_ros.mocap.take import Take
from twmhar_ros.simulation.library import load_segments


@functools.cache
def poses_m():
    people = person("walking", 4, 1, height_m=1.8), person("sitting", 8, -1, height_m=1.6)
    return in_capture_axes(np.array([f.keypoints_m for f in scene(*people, duration_s=2)]))


@pytest.mark.parametrize(
    ("name", "clip", "activity"),
    [
        ("07_01.bvh", "07_01", "walking"),
        ("35_01.bvh", "35_01", "walking"),
        ("Female1_A08_CrouchToLie.bvh", "female1_A08", "lying"),
        ("Male2_A11_Crawl.bvh", "male2_A11", "crawling"),
        ("133_01.c3d", "133_01", "crawling"),
        ("77_02.c3d", "77_02", "standing"),
    ],
)
def test_real_files_give_the_joint_heights_that_another_converter_found(name, clip, activity):
    take = Take.load(shared(f"mocap-files/{name}"))
    ours_m = anatomy.transformed(take.levelling, take.keypoints_m[:, 0])[..., 2]
    theirs_m = np.load(shared(f"motion/clips/{clip}.npz"))["joints"][..., 2]
    assert np.abs(np.median(ours_m, axis=0) - np.median(theirs_m, axis=0)).mean() < 0.07
    assert max(propose_intervals(take), key=lambda i: i.end_s - i.start_s).activity == activity


def test_part_of_a_body_names_its_missing_joints_and_loads_with_a_mapping():
    with pytest.raises(InputError, match=r"missing .*left_knee.*ASISl"):
        Take.load(shared("mocap-files/pyomeca_markers.trc"))
    path = shared("mocap-files/trcreader_test_file_02.trc")
    markers = {
        "hip": ["AS1", "PS1"],
        "knee": ["LFC", "MFC"],
        "ankle": ["LMAL"],
        "shoulder": ["ACR1"],
    }
    joints = {
        f"{side}_{joint}": [side[0] + name for name in names]
        for side in ("left", "right")
        for joint, names in markers.items()
    }
    with pytest.raises(InputError, match=r"missing neck, head, left_elbow, left_wrist, right_e"):
        Take.load(path, Mapping(joints=joints))
    unseen = ["head", "left_elbow", "left_wrist", "right_elbow", "right_wrist"]
    take = Take.load(path, Mapping(joints=joints | dict.fromkeys(unseen)))
    assert anatomy.stature(take.keypoints_m) == pytest.approx(1.75, abs=0.15)
    assert np.isnan(take.keypoints_m[0, 0, :, 0]).sum() == len(unseen) + 1


@given(
    strategies.sampled_from([("mm", 1000), ("cm", 100), ("Meters", 1), ("", 1 / 0.0254)]),
    strategies.sampled_from("\t,;"),
    strategies.integers(0, 2),
    strategies.integers(0, 16),
)
def test_a_trc_in_any_units_and_axes_with_a_gap_gives_the_same_body(
    tmp_path_factory, units, delimiter, roll, hidden
):
    joints_m = np.roll(poses_m()[:, 0], roll, axis=-1)
    joints_m[5, hidden], joints_m[20:30, hidden] = 0, np.nan
    path = tmp_path_factory.mktemp("trc") / "take.trc"
    take = Take.load(write_trc(path, joints_m * units[1], units[0], delimiter=delimiter))
    joints_m[5, hidden] = np.nan
    np.testing.assert_allclose(take.keypoints_m[:, 0], joints_m, atol=2e-4)
    np.testing.assert_array_equal(take.levelling[2], [*np.roll([0, 1, 0], roll), 0])
    assert np.isfinite(take.at(0.25)[0].keypoints_m).all()
    assert np.flatnonzero(np.isnan(take.at(1.21)[0].keypoints_m[:, 0])) == [hidden]


@pytest.mark.parametrize("extra", [(), (",ID,1,1,1", ",Parent,,,")])
def test_motive_csv_gives_each_skeletons_bones(tmp_path, extra):
    take = Take.load(write_motive_csv(tmp_path / "t.csv", poses_m(), ("Ann", "Bo 2"), extra))
    joints = list(MOTIVE_BONES.values())
    assert set(take.people) == {"Ann", "Bo 2"}
    ours_m = take.keypoints_m[:, [take.people.index(name) for name in ("Ann", "Bo 2")]]
    np.testing.assert_allclose(ours_m[:, :, joints], poses_m()[:, :, joints], atol=1e-5)
    np.testing.assert_allclose(ours_m[:, :, sk.PELVIS], poses_m()[:, :, sk.PELVIS], atol=0.01)


def test_a_c3d_may_start_late_and_pass_65535_frames_but_not_be_cut(tmp_path):
    path = write_c3d(tmp_path / "late.c3d", poses_m(), 20, first_frame=100)
    take = Take.load(path)
    assert (take.people, take.times_s[0]) == (("Ann", "Bo"), 5)
    np.testing.assert_allclose(take.keypoints_m, poses_m(), atol=1e-5)
    long_m = np.tile(poses_m()[:, :1], (1650, 1, 1, 1))
    long = Take.load(write_c3d(tmp_path / "long.c3d", long_m, 100))
    np.testing.assert_allclose(long.keypoints_m[:66_000], long_m, atol=1e-5)
    path.write_bytes(path.read_bytes()[:-4000])
    with pytest.raises(InputError, match="cut short"):
        Take.load(path)


def test_wrong_units_and_mirrored_bodies_are_refused_with_their_cure(tmp_path):
    walker_m, path = poses_m()[:, 0], tmp_path / "take.trc"
    with pytest.raises(InputError, match=r"would be 0\.1\d+ m tall.*units: cm"):
        Take.load(write_trc(path, 100 * walker_m, "mm"))
    np.testing.assert_allclose(
        Take.load(path, Mapping(units="cm")).keypoints_m[:, 0], walker_m, atol=1e-5
    )
    for mirrored_m in (walker_m[:, sk.MIRRORED_JOINTS], walker_m * [-1, 1, 1]):
        with pytest.raises(InputError, match=r"mirrored.*flip: x"):
            Take.load(write_trc(path, mirrored_m))
    np.testing.assert_allclose(
        Take.load(path, Mapping(flip="x")).keypoints_m[:, 0], walker_m, atol=1e-4
    )


def labelled(tmp_path, text):
    take = Take(
        np.arange(100.0), ("Zoë", "Bo"), np.zeros((100, 2, 17, 3)), np.full((100, 2), "", object)
    )
    (tmp_path / "labels.csv").write_bytes(text.encode())
    return with_intervals(take, tmp_path / "labels.csv").activities


@pytest.mark.parametrize(
    "text",
    [
        "person,start_s,end_s,activity\nZoë,1.5,70,on floor\nBo,0,3,waving\n",
        "\ufeffTake 3;;;\r\n\r\nLabel;Subject;Start (s);End time;Notes\r\n"
        'On  Floor ;ZOË;1,5;70;"a;b"\r\n;;;;\r\nWaving;Bo;0;3\r\n',
        "Who\tFrom\tTo\tClass\nBo\t0:00\t0:03\twaving\nZoë\t00:00:01.5\t1:10\ton floor",
    ],
)
def test_intervals_read_the_same_however_a_spreadsheet_saves_them(tmp_path, text):
    activities = labelled(tmp_path, text)
    assert activities[:, 0].tolist() == [""] * 2 + ["on floor"] * 69 + [""] * 29
    assert activities[:, 1].tolist() == ["waving"] * 4 + [""] * 96


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("Bo,0,5,a\nBo,4,9,b", "line 3: Bo starts b at 4 s"),
        ("Cy,0,5,a", "'cy' is not one of Zoë, Bo"),
        (",0,5,a", "is not one of"),
        ("Bo,5,2,a", "not a start and later end"),
        ("Bo,0,60000,a", "outside the capture"),
        ('Bo,0,"1,250",a', "decimals or thousands"),
        ("Bo,0,1,5,a", "wider than the header"),
    ],
)
def test_doubtful_intervals_are_refused_with_the_cause(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        labelled(tmp_path, f"person,start,end,activity\n{rows}\n")


def test_label_writes_names_as_text_and_never_over_corrections(tmp_path, capsys):
    path, output = write_c3d(tmp_path / "t.c3d", poses_m(), 20, ("=cmd", "Bo")), tmp_path / "t.csv"
    twmhar("label", path, "--output", output)
    rows = list(csv.reader(output.read_text("utf-8-sig").splitlines()))
    assert [(row[0], row[3]) for row in rows[1:]] == [("'=cmd", "walking"), ("Bo", "sitting")]
    assert with_intervals(Take.load(path), output).activities[20].tolist() == ["walking", "sitting"]
    assert "exists already" in refusal(capsys, "label", path, "--output", output)


def test_proposals_agree_with_the_labels_of_performers_that_the_rules_were_not_written_on():
    agreed_s = total_s = 0
    for each in load_segments(shared("motion")):
        if each.split == "test":
            times_s = np.arange(len(each.joints_m)) / each.rate_hz
            take = Take(
                times_s, ("a",), each.joints_m[:, None], np.full((len(times_s), 1), ""), "z"
            )
            proposed = [i for i in propose_intervals(take) if i.activity == each.activity]
            agreed_s += sum(i.end_s - i.start_s for i in proposed)
            total_s += times_s[-1]
    assert agreed_s / total_s > 0.9
