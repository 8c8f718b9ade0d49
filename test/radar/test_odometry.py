import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from twmhar_ros.radar.odometry import Odometer

RATE_HZ = 50


def moves_s(twists, with_pose, pose_noise=0.0):
    """When a robot with these twists, `[messages, 6]`, is said to have moved."""
    odometer, found = Odometer(0.02, 0.02), []
    path = np.cumsum(twists, axis=0) / RATE_HZ * with_pose
    path += pose_noise * np.random.default_rng(0).standard_normal(path.shape)
    poses = np.hstack([path[:, :3], Rotation.from_rotvec(path[:, 3:]).as_quat()])
    for index, (pose, twist) in enumerate(zip(poses, twists, strict=True)):
        odometer.add(index / RATE_HZ, pose, twist)
        if not index % 5 and odometer.has_moved():
            found.append(index / RATE_HZ)
    return found


def parked(duration_s):
    return np.zeros((duration_s * RATE_HZ, 6))


@pytest.mark.parametrize("with_pose", [True, False])
def test_one_odd_message_and_jitter_are_no_movement(with_pose):
    twists = parked(2)
    twists[50, 5] = 0.021
    assert moves_s(twists, with_pose) == []
    jitter = np.random.default_rng(1).normal(0, 0.03, parked(60).shape)
    assert moves_s(jitter, with_pose) == []


def test_a_noisy_pose_and_a_gyros_bias_are_no_movement():
    twists = parked(40)
    twists[:, 5] = 0.001
    assert moves_s(twists, True, pose_noise=0.004) == []


@pytest.mark.parametrize("with_pose", [True, False])
@pytest.mark.parametrize(("axis", "speed"), [(0, 0.3), (1, -0.002), (5, 0.5), (5, -0.01)])
def test_a_move_counts_once_it_has_gone_the_distance_however_slowly(with_pose, axis, speed):
    twists = parked(14)
    twists[RATE_HZ:, axis] = speed
    assert moves_s(twists, with_pose)[0] == pytest.approx(1 + 0.02 / abs(speed), abs=0.15)


@pytest.mark.parametrize("with_pose", [True, False])
def test_driving_shows_through_jitter_and_stops_with_the_robot(with_pose):
    twists = np.random.default_rng(2).normal(0, 0.03, parked(10).shape)
    twists[2 * RATE_HZ : 5 * RATE_HZ, 0] += 0.2
    found = moves_s(twists, with_pose)
    assert (found[0], found[-1]) == pytest.approx((2.1, 5), abs=0.25)
    assert np.diff(found).max() < 0.5


def test_nan_and_a_quaternion_that_changes_sign_are_no_movement():
    odometer = Odometer(0.02, 0.02)
    for index, w in enumerate([1, -1, np.nan, 1, -1, 1]):
        odometer.add(index, np.array([5, 5, 0, 0, 0, 0.6 * w, 0.8 * w]), np.zeros(6))
        assert not odometer.has_moved()
