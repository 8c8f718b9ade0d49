import json

import numpy as np
import pytest
from support import person, scene, twmhar

from twmhar_ros.mocap.sessions import LabelledRecording, Session
from twmhar_ros.mocap.take import ABSENT, Take
from twmhar_ros.mocap.tracked import STEP_S, Track, placed
from twmhar_ros.occupants.results import Occupant
from twmhar_ros.skeleton import ACTIVITIES, PELVIS

STEPS = 200


def table(**columns):
    activities = np.array(
        [np.repeat(names, STEPS // len(names)) for names in columns.values()], object
    )
    joints_m = np.full((STEPS, len(columns), 17, 3), np.nan)
    return Take(np.arange(STEPS) * STEP_S, tuple(columns), joints_m, activities.T)


def track(names, x_m, steps=range(STEPS)):
    occupants = []
    for step in steps:
        name = names[step * len(names) // STEPS]
        place_m = np.array([np.broadcast_to(x_m, STEPS)[step], 0, 1])
        chances = {each: 0.9 if each == name else 0.02 for each in ACTIVITIES}
        pose_m = np.tile(place_m, (17, 1))
        occupants.append(
            Occupant(
                0,
                place_m,
                np.full(3, float(name == "walking")),
                np.eye(3),
                1,
                name,
                chances,
                pose_m,
                None,
                1,
                0,
            )
        )
    return Track(np.array(steps), occupants)


def test_the_table_corrects_the_recogniser_and_teaches_it_a_new_class():
    stated = table(ann=["walking", "sitting"], bo=["waving", "on the floor"])
    take = placed(stated, [track(["waving", "sitting"], 8), track(["walking", "standing"], 3)])
    assert take.keypoints_m[[50, 150], :, PELVIS, 0].tolist() == [[3, 8], [3, 8]]
    assert take.activities[150].tolist() == ["sitting", "on the floor"]
    # A pose of the wrong activity is not learnt.
    assert np.isfinite(take.keypoints_m[[50, 150], 0, :, 0]).sum(axis=1).tolist() == [17, 1]


def test_tracks_that_change_hands_where_people_pass_are_told_apart_again():
    stated = table(
        ann=["sitting", "walking", "walking", "lying"],
        bo=["waving", "walking", "walking", "standing"],
    )
    meeting_m = 3 * np.abs(np.linspace(-1, 1, STEPS))
    one = track(["sitting", "walking", "walking", "standing"], 5 - meeting_m)
    other = track(["waving", "walking", "walking", "lying"], 5 + meeting_m)
    ann_m = placed(stated, [one, other]).keypoints_m[:, 0, PELVIS, 0]
    assert (ann_m[0], ann_m[-1]) == (2, 8)


def test_a_ghost_is_nobody_a_gap_is_bridged_and_a_missed_person_is_never_called_absent():
    stated = table(ann=["lying"], bo=["sitting", ABSENT])
    pieces = [track(["lying"], 4, steps) for steps in (range(60), range(140, STEPS))]
    take = placed(stated, [*pieces, track(["walking"], 9, range(150, 180))])
    assert (take.keypoints_m[:, 0, PELVIS, 0] == 4).all()
    assert np.isnan(take.keypoints_m[:, 1]).all()
    assert take.activities[[50, 160], 1].tolist() == ["sitting", ABSENT]


def test_a_recording_and_a_table_make_a_data_set_with_each_person_in_their_place(tmp_path):
    simulator = scene(person("walking", 7, -1), person("sitting", 3, 1), duration_s=6)
    (tmp_path / "scene.yaml").write_text(simulator.scenario.to_yaml())
    twmhar("simulate", tmp_path / "scene.yaml", "--output", tmp_path / "take")
    true_m = np.load(tmp_path / "take/truth.npz")["keypoints"][100, :, PELVIS, :2]
    (tmp_path / "take/truth.npz").unlink()
    (tmp_path / "take.csv").write_text("Who;From;To;Activity\nZoë;0;6;resting\nBo;0;6;walking\n")
    session = Session(recording=tmp_path / "take", intervals=tmp_path / "take.csv")
    resting, walking = LabelledRecording(session).label(5.0).values()
    assert (resting.activity, walking.activity) == ("resting", "walking")
    found_m = [each.keypoints_m[PELVIS, :2] for each in (walking, resting)]
    assert np.array(found_m) == pytest.approx(true_m, abs=0.4)
    (tmp_path / "lab.yaml").write_text("recordings: [{recording: take, intervals: take.csv}]")
    twmhar("dataset", tmp_path / "lab.yaml", "--output", tmp_path / "data", "--workers", 1)
    classes = json.loads((tmp_path / "data/report.json").read_text())["train"]["classes"]
    assert min(classes["resting"], classes["walking"]) > 8
