import numpy as np
import pytest
import torch

from twmhar_ros import skeleton as sk
from twmhar_ros.evaluation.bodies import errors_of
from twmhar_ros.rhacnet.model.close_up_loss import shape_error_m, true_heading_rad
from twmhar_ros.simulation import body
from twmhar_ros.simulation.postures import draw_posture


def body_in(posture, seed, yaw_rad=0.0):
    rng = np.random.default_rng(seed)
    angles = draw_posture(rng, posture)
    angles[body.YAW] = yaw_rad
    return body.joints_from_angles(angles[None], body.draw_bone_lengths_m(rng, 1.7))[0]


@pytest.mark.parametrize("posture", ["standing", "chair", "supine"])
def test_turning_and_moving_a_body_changes_neither_its_shape_nor_its_bones(posture):
    true_m = body_in(posture, 0)
    joints_m, shape_m, bones = errors_of(body_in(posture, 0, 2.0) + np.array([1, 2, 0]), true_m)
    assert joints_m > 1.5
    assert (shape_m, bones) == pytest.approx((0, 0), abs=1e-9)
    assert errors_of(true_m + np.array([0, 0, 0.1]), true_m) == pytest.approx((0.1, 0.1, 0))
    assert errors_of(1.2 * true_m, true_m)[2] == pytest.approx(0.2)


@pytest.mark.parametrize("seed", range(3))
def test_training_and_scoring_mean_the_same_by_shape(seed):
    found_m, true_m = body_in("kneeling", seed, seed), body_in("side", seed + 9)
    trained_m = shape_error_m(torch.from_numpy(found_m), torch.from_numpy(true_m))
    assert float(trained_m) == pytest.approx(errors_of(found_m, true_m)[1], abs=1e-3)


@pytest.mark.parametrize(
    ("posture", "turn_rad"), [("standing", 0), ("chair", 0), ("prone", 0), ("supine", np.pi)]
)
def test_the_heading_is_where_someone_faces_or_where_the_head_of_one_who_lies_is(posture, turn_rad):
    joints_m = torch.from_numpy(body_in(posture, 1, yaw_rad=1.0))
    assert np.cos(float(true_heading_rad(joints_m)) - 1.0 - turn_rad) > 0.97


def test_chains_add_each_bone_to_its_parent():
    bones_m = np.random.default_rng(0).normal(size=(len(sk.JOINTS), 3))
    bones_m[sk.PELVIS] = 0
    joints_m = sk.CHAINS @ bones_m
    np.testing.assert_allclose(joints_m - joints_m[list(sk.PARENTS)], bones_m, atol=1e-12)
