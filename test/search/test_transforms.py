"""A radar's pose from TF, or the reason why it has none."""

import math
from types import SimpleNamespace as Fields

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from search_scenes import transform, yaw

from twmhar_ros.errors import InputError
from twmhar_ros.search.transforms import Transforms


def tree(*moving, static=(), namespace="", transforms=None):
    transforms = transforms or Transforms()
    transforms.add(f"{namespace}/tf", Fields(transforms=moving))
    transforms.add(f"{namespace}/tf_static", Fields(transforms=static))
    return transforms


@given(st.integers(0, 1000))
def test_a_chain_through_any_rotations_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    world_map, odom, base = (Rotation.from_quat(rng.normal(size=4)) for _ in range(3))
    level = Rotation.from_euler("z", heading_rad := rng.uniform(-3, 3))
    mount = (odom * base).inv() * world_map * level
    map_m, odom_m, base_m, mount_m = rng.normal(size=(4, 3))
    pose = tree(
        transform("world", "odom", 5, odom_m, odom.as_quat()),
        transform("odom", "base", 5, base_m, base.as_quat()),
        static=[
            transform("world", "map", 0, map_m, world_map.as_quat()),
            transform("base", "radar", 0, mount_m, mount.as_quat()),
        ],
    ).locate("/", "radar", 5, 5)
    expected_m = world_map.inv().apply(odom_m + odom.apply(base_m + base.apply(mount_m)) - map_m)
    assert np.allclose([pose.x_m, pose.y_m, pose.z_m, pose.yaw_rad], [*expected_m, heading_rad])


def test_the_pose_is_that_at_the_frames_stamp_and_not_the_newest():
    transforms = tree(*(transform("map", "radar", 10 + n / 10, (n, 0, 0)) for n in range(20)))
    assert transforms.locate("/", "radar", 10.5, 12).x_m == 5


@pytest.mark.parametrize(
    ("edges", "cause"),
    [
        ([], "no transform from map to radar"),
        ([transform("odom", "radar", 100)], "leads only to odom"),
        ([transform("map", "radar", 90)], "stale, 10 s older"),
        ([transform("map", "radar", s) for s in range(90, 111)], "clocks disagree"),
        ([transform("map", "radar", 100, (math.nan, 0, 0))], "NaN"),
        ([transform("map", "radar", 100, turn=(0, 0, 0, 0))], "quaternion"),
        ([transform("map", "radar", 100, turn=(0.5, -0.5, 0.5, -0.5))], "leans 90 degrees"),
        ([transform("base", "radar", 100), transform("radar", "base", 100)], "loop"),
    ],
)
def test_a_transform_that_cannot_be_trusted_names_the_cause(edges, cause):
    with pytest.raises(InputError, match=cause):
        tree(*edges).locate("/", "radar", 100, 100)


def test_robots_with_their_own_tf_topics_may_use_the_same_frames():
    transforms = tree(transform("map", "radar", 1, (1, 0, 0)), namespace="/one")
    tree(transform("map", "radar", 1, (2, 0, 0), yaw(90)), namespace="/two", transforms=transforms)
    assert transforms.locate("/one/front", "radar", 1, 1).x_m == 1
    assert transforms.locate("/two", "radar", 1, 1).yaw_rad == pytest.approx(math.pi / 2)


def test_two_radars_that_claim_one_frame_are_both_refused():
    transforms = tree(static=[transform("map", "radar", 0)])
    transforms.locate("/left", "radar", 1, 1)
    for radar in ("/right", "/left"):
        with pytest.raises(InputError, match="/left and /right both use the frame radar"):
            transforms.locate(radar, "radar", 2, 2)


def test_a_localisers_jump_is_noticed_and_its_small_corrections_are_not():
    steps_m = 0, 0.1, 0.3, 2.8
    transforms = tree(*(transform("map", "odom", n, (x, 0, 0)) for n, x in enumerate(steps_m)))
    (jump,) = transforms.take_jumps()
    assert "2.5 m" in jump
