"""The shipped close-up, through the whole pipeline."""

import numpy as np
import pytest
from support import person, radar_with, results_of, scene, shipped_weights, without_close_up

from twmhar_ros import skeleton as sk
from twmhar_ros.evaluation.bodies import errors_of
from twmhar_ros.evaluation.scenes import mounted
from twmhar_ros.occupants.results import EventKind
from twmhar_ros.pipeline import Pipeline

QUICK = radar_with(sweep={"samples": 128})


def last_seen(simulator, background=True):
    """The one occupant of the last frame, and their true joints."""
    frames = simulator.background() if background else None
    pipeline = Pipeline(simulator.radar, frames, weights=shipped_weights())
    for frame in simulator:
        result = pipeline.push(frame.samples)
    (occupant,) = result.occupants
    return occupant, frame.keypoints_m[0]


def three_people(activity, **values):
    """One scene each, since about one person in ten is mistaken."""
    scenes = (scene(person(activity, 4.5, 0.5), duration_s=2, seed=n, **values) for n in range(3))
    seen = [last_seen(each) for each in scenes]
    assert [occupant.activity for occupant, _ in seen].count(activity) >= 2
    return seen


@pytest.mark.parametrize("activity", sk.ACTIVITIES)
def test_each_activity_gets_its_name_its_place_and_a_body(activity):
    errors = []
    for occupant, true_m in three_people(activity):
        np.testing.assert_array_equal(occupant.position_m, occupant.keypoints_m[sk.PELVIS])
        off_m = np.linalg.norm(occupant.position_m - true_m[sk.PELVIS])
        errors.append([off_m, *errors_of(occupant.keypoints_m, true_m)[1:]])
    off_m, shape_error_m, bones_off = np.median(errors, axis=0)
    assert off_m < 0.3
    assert shape_error_m < 0.3
    assert bones_off < 0.15


def test_someone_who_lies_still_with_no_background_is_as_long_as_a_person():
    lying = person("lying", 3, 0.5, still=True, breathing_rate_bpm=20, breathing_depth_m=0.012)
    occupant, _ = last_seen(scene(lying, duration_s=8), background=False)
    assert occupant.activity == "lying"
    assert np.linalg.norm(occupant.keypoints_m[sk.HEAD] - occupant.keypoints_m[sk.LEFT_ANKLE]) > 1.1


@pytest.mark.parametrize("heading_deg", [0, 90, 180])
def test_a_walker_heads_where_they_go_and_keeps_one_build(heading_deg):
    walker = person("walking", 7, -1.5, heading_deg=heading_deg)
    occupants = [each.occupants[0] for each in results_of(scene(walker, duration_s=2.5))[35:]]
    last = occupants[-1]
    course = complex(*(last.position_m - occupants[-10].position_m)[:2])
    assert np.cos(last.heading_rad - np.angle(course)) > 0.7
    assert last.heading_confidence > 0.7
    thighs_m = [np.linalg.norm(np.diff(each.keypoints_m[1:3], axis=0)) for each in occupants]
    assert np.ptp(thighs_m) < 0.01
    steps_m = np.diff([each.position_m for each in occupants], axis=0)
    assert 0 < np.linalg.norm(steps_m, axis=1).min() < np.linalg.norm(steps_m, axis=1).max() < 0.2


@pytest.mark.parametrize(
    "radar",
    [
        mounted(QUICK, -0.4),
        mounted(QUICK, 0.4),
        radar_with(sweep={"samples": 128}, area={"x_m": (1, 6), "y_m": (-2, 2)}),
    ],
    ids=["low robot", "tripod", "small area"],
)
def test_another_mount_or_a_smaller_area_keeps_pose_and_activity(radar):
    for occupant, true_m in three_people("waving", radar=radar):
        assert abs(occupant.keypoints_m[sk.HEAD, 2] - true_m[sk.HEAD, 2]) < 0.25


@pytest.mark.parametrize(("then", "falls"), [("falling", 1), ("lying", 0)])
def test_a_fall_is_one_event_and_lying_down_is_none(then, falls):
    script = [{"activity": "standing", "duration_s": 2}, {"activity": then}]
    results = results_of(scene({"script": script, "position_m": (6, 0)}, duration_s=7.5))
    assert [event.kind for each in results for event in each.events].count(EventKind.FELL) == falls
    assert [(each.id, each.activity) for each in results[-1].occupants] == [(1, "lying")]


def test_weights_with_no_close_up_still_give_a_pose_and_no_heading():
    simulator = scene(person("walking", 5, 0), duration_s=2)
    pipeline = Pipeline(simulator.radar, weights=without_close_up())
    (walker,) = [pipeline.push(frame.samples) for frame in simulator][-1].occupants
    assert (walker.activity, walker.keypoints_m.shape, walker.heading_rad) == (
        "walking",
        (17, 3),
        None,
    )
