"""A body's build, and where its joints are for given joint angles."""

import numpy as np

from twmhar_ros import skeleton as sk

# Columns of an angle array, in radians. Limbs list the right side, then the left.
PITCH, ROLL, LEAN, YAW, BEND, TWIST, NOD, LIFT_M = range(8)
HIP_FLEX, HIP_SPREAD, HIP_TURN, KNEE, ARM_FLEX, ARM_SPREAD, ARM_TURN, ELBOW = (
    slice(first, first + 2) for first in range(8, 24, 2)
)
ANGLE_COUNT = 24

# How far the flesh around each joint keeps it off the floor.
CLEARANCE_M = np.array(
    [0.1, *[0.08, 0.06, 0.075] * 2, 0.1, 0.1, 0.08, 0.09, *[0.06, 0.04, 0.03] * 2]
)
_UP, _LEFT = np.array([0.0, 0.0, 1.0]), np.array([0.0, 1.0, 0.0])


def draw_bone_lengths_m(rng: np.random.Generator, height_m: float) -> np.ndarray:
    variation = rng.normal(1, 0.045, len(sk.JOINTS))
    variation[sk.LEFT_SHOULDER] = rng.uniform(0.7, 1.25)
    variation[[sk.LEFT_HIP, sk.LEFT_KNEE, sk.LEFT_ANKLE]] = variation[sk.RIGHT_HIP : sk.LEFT_HIP]
    variation[sk.RIGHT_SHOULDER :] = variation[sk.LEFT_SHOULDER : sk.RIGHT_SHOULDER]
    return height_m * sk.BONE_SHARES * variation


def rotation(axis: int, angle: np.ndarray) -> np.ndarray:
    """Matrices `[n, 3, 3]` that turn about x, y or z."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    matrices = np.zeros((len(angle), 3, 3))
    matrices[:, axis, axis] = 1
    matrices[:, first, first] = matrices[:, second, second] = np.cos(angle)
    matrices[:, second, first] = np.sin(angle)
    matrices[:, first, second] = -matrices[:, second, first]
    return matrices


def leftward(joints_m: np.ndarray) -> complex:
    """The direction on the floor from a body's right side to its left."""
    left_m = joints_m[[sk.LEFT_HIP, sk.LEFT_SHOULDER]] - joints_m[[sk.RIGHT_HIP, sk.RIGHT_SHOULDER]]
    return complex(*left_m[:, :2].sum(axis=0))


def joints_from_directions(directions: np.ndarray, lengths_m: np.ndarray) -> np.ndarray:
    """Joints `[n, 17, 3]` about the pelvis, from the direction of the bone that ends at each."""
    return sk.CHAINS @ (directions * lengths_m[:, None])


def joints_from_angles(angles: np.ndarray, lengths_m: np.ndarray) -> np.ndarray:
    """A body that faces +x, resting on the floor, with its pelvis above the origin."""
    root = rotation(2, angles[:, YAW]) @ rotation(1, angles[:, PITCH])
    root = root @ rotation(2, angles[:, ROLL]) @ rotation(0, angles[:, LEAN])
    half_bend = rotation(1, angles[:, BEND] / 2)
    chest = root @ half_bend @ half_bend @ rotation(2, angles[:, TWIST])
    directions = np.zeros((len(angles), len(sk.JOINTS), 3))
    directions[:, sk.SPINE] = root @ half_bend @ _UP
    directions[:, sk.THORAX] = directions[:, sk.NECK] = chest @ _UP
    directions[:, sk.HEAD] = chest @ rotation(1, angles[:, NOD]) @ _UP
    limbs = (
        (root, (sk.RIGHT_HIP, sk.LEFT_HIP), (HIP_FLEX, HIP_SPREAD, HIP_TURN, KNEE), 1),
        (chest, (sk.RIGHT_SHOULDER, sk.LEFT_SHOULDER), (ARM_FLEX, ARM_SPREAD, ARM_TURN, ELBOW), -1),
    )
    for base, sockets, columns, hinge_sign in limbs:
        for side, (socket, outward) in enumerate(zip(sockets, (-1, 1), strict=True)):
            flex, spread, turn, hinge = (angles[:, column][:, side] for column in columns)
            upper = base @ rotation(1, -flex) @ rotation(0, outward * spread)
            lower = upper @ rotation(2, outward * turn) @ rotation(1, hinge_sign * hinge)
            directions[:, socket] = base @ _LEFT * outward
            directions[:, socket + 1] = -upper @ _UP
            directions[:, socket + 2] = -lower @ _UP
    joints = joints_from_directions(directions, lengths_m)
    # Arms give way to the floor; they never hold the body off it.
    joints[..., 2] -= (joints[..., 2] - CLEARANCE_M)[:, : sk.HEAD + 1].min(axis=1, keepdims=True)
    joints[..., 2] = np.maximum(joints[..., 2], CLEARANCE_M) + angles[:, [LIFT_M]]
    return joints
