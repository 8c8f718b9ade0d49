"""Files and streams as other tools really write them."""

import time

import numpy as np
import pytest
from stand_in_motive import CLOCK_START_S, StandInMotive
from support import shared

from twmhar_ros.errors import InputError
from twmhar_ros.mocap.mapping import Mapping
from twmhar_ros.mocap.optitrack import MotiveClient
from twmhar_ros.mocap.take import Take
from twmhar_ros.skeleton import JOINTS

CASES = ["plain.bvh", "six-channels.bvh", "one-row-more.bvh", "spaced-names.bvh", "plain.trc"]
CASES += ["spaces.trc", "one-tab-names.trc", "cp1252.trc", "repeated-time.trc"]


@pytest.mark.parametrize("name", CASES)
def test_each_odd_file_gives_the_plain_ones_knee_under_an_upper_case_name(tmp_path, name):
    path = tmp_path / name.upper()
    path.write_bytes(shared(f"cases/files/{name}").read_bytes())
    take = Take.load(path)
    np.testing.assert_allclose(take.times_s, np.arange(10) / (200 if "time" in name else 50))
    knee_m = take.keypoints_m[-1, 0, JOINTS.index("left_knee")]
    np.testing.assert_allclose(knee_m, [0.1, 0.5, 0.21], atol=0.025)


def test_names_with_spaces_can_be_mapped_and_every_form_of_bvh_agrees():
    files = shared("cases/files")
    mapped = Take.load(files / "spaced-names.bvh", Mapping.load(files / "spaced.yaml"))
    plain, six = (Take.load(files / name).keypoints_m for name in CASES[:2])
    knee = JOINTS.index("left_knee")
    np.testing.assert_allclose(mapped.keypoints_m[:, 0, knee], plain[:, 0, knee], atol=0.025)
    np.testing.assert_allclose(six, plain, atol=1e-6)


@pytest.mark.parametrize(
    ("name", "change", "cause"),
    [
        ("plain.bvh", lambda text: text[:-40], "cut short"),
        ("plain.bvh", lambda text: text.replace("Frames: 10", "Frames: 12"), "frame 10 of 12"),
        ("spaces.trc", lambda text: text.replace(" 100.0 500.0 50.0", ""), "line 8: has 50 cells"),
        ("one-tab-names.trc", lambda text: text.replace("\thead", ""), "16 names"),
        ("plain.trc", lambda text: text.replace("\t0.040\t", "\t0.020\t"), "line 9: the time"),
    ],
)
def test_what_cannot_be_read_surely_is_refused_with_the_cause(tmp_path, name, change, cause):
    (tmp_path / name).write_text(change(shared(f"cases/files/{name}").read_text()))
    with pytest.raises(InputError, match=cause):
        Take.load(tmp_path / name)


@pytest.mark.parametrize("version", [(3, 1), (4, 1), (4, 2), (4, 5)])
def test_each_version_of_natnet_gives_motives_times_and_the_skeleton(version):
    pose_m = Take.load(shared("cases/files/plain.trc")).keypoints_m[0, 0]
    captures, deadline_s = [], time.monotonic() + 10
    with StandInMotive(lambda now_s: pose_m + now_s % 1, version) as motive:
        client = MotiveClient("127.0.0.1", "127.0.0.1", Mapping(), command_port=motive.port)
        while len(captures) < 5 and time.monotonic() < deadline_s:
            captures += client.poll()
            time.sleep(0.01)
        client.close()
    times_s = np.array([time_s for _, time_s, _ in captures])
    assert np.all(np.diff(times_s) > 0)
    assert CLOCK_START_S < times_s[4] < CLOCK_START_S + 10
    (skeleton,) = captures[-1][2].values()
    left, right = (JOINTS.index(f"{side}_knee") for side in ("left", "right"))
    np.testing.assert_allclose(
        skeleton.keypoints_m[left] - skeleton.keypoints_m[right], [0.2, 0, 0], atol=1e-4
    )
