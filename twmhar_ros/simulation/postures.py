"""Resting postures, as joint angles drawn at random."""

import numpy as np

from twmhar_ros.simulation import body as b

Range = tuple[float, float]
# Ranges in degrees. A limb's two sides are drawn apart.
_UPRIGHT = [(b.PITCH, (-4, 7)), (b.BEND, (-5, 18)), (b.LEAN, (-4, 4)), (b.NOD, (-10, 30))]
_FLAT_LEGS = [(b.HIP_FLEX, (-3, 12)), (b.KNEE, (0, 20)), (b.HIP_SPREAD, (0, 20))]
_POSTURES: dict[str, list[tuple[int | slice, Range]]] = {
    "standing": [*_UPRIGHT, (b.HIP_FLEX, (-4, 14)), (b.KNEE, (2, 22)), (b.HIP_SPREAD, (0, 10))],
    "chair": [
        (b.PITCH, (-22, 8)), (b.BEND, (0, 50)), (b.NOD, (-10, 30)), (b.LEAN, (-5, 5)),
        (b.HIP_FLEX, (68, 92)), (b.KNEE, (55, 110)), (b.HIP_SPREAD, (-3, 25)),
    ],
    "stool": [
        (b.PITCH, (-12, 8)), (b.BEND, (0, 40)), (b.NOD, (-10, 30)),
        (b.HIP_FLEX, (45, 80)), (b.KNEE, (50, 105)), (b.HIP_SPREAD, (0, 28)),
    ],
    "legs_out": [
        (b.PITCH, (-30, -15)), (b.BEND, (0, 50)), (b.NOD, (0, 30)),
        (b.HIP_FLEX, (72, 80)), (b.KNEE, (5, 20)), (b.HIP_SPREAD, (0, 25)),
    ],
    "knees_up": [
        (b.PITCH, (-25, -15)), (b.BEND, (10, 50)), (b.NOD, (0, 30)),
        (b.HIP_FLEX, (110, 122)), (b.KNEE, (90, 105)), (b.HIP_SPREAD, (0, 25)),
    ],
    "cross_legged": [
        (b.PITCH, (-12, 0)), (b.BEND, (10, 45)), (b.HIP_FLEX, (88, 100)),
        (b.HIP_SPREAD, (30, 50)), (b.HIP_TURN, (70, 85)), (b.KNEE, (120, 140)),
    ],
    "supine": [(b.PITCH, (-92, -86)), (b.ROLL, (-15, 15)), (b.BEND, (0, 15)), *_FLAT_LEGS],
    "prone": [
        (b.PITCH, (84, 91)), (b.ROLL, (-15, 15)), (b.BEND, (-25, 0)), (b.NOD, (-40, 0)),
        (b.HIP_FLEX, (-6, 4)), (b.KNEE, (0, 25)), (b.HIP_SPREAD, (0, 22)),
    ],
    "side": [
        (b.PITCH, (84, 90)), (b.ROLL, (80, 98)), (b.BEND, (0, 35)),
        (b.HIP_FLEX, (10, 80)), (b.KNEE, (15, 105)), (b.ARM_FLEX, (20, 110)), (b.ELBOW, (20, 120)),
    ],
    "slumped": [
        (b.PITCH, (-50, -25)), (b.BEND, (25, 60)), (b.NOD, (20, 55)), (b.LEAN, (-22, 22)),
        (b.HIP_FLEX, (48, 66)), (b.KNEE, (5, 30)), (b.HIP_SPREAD, (0, 28)),
    ],
    "kneeling": [
        (b.PITCH, (-3, 15)), (b.BEND, (0, 35)), (b.NOD, (0, 35)),
        (b.HIP_FLEX, (62, 76)), (b.KNEE, (150, 158)), (b.HIP_SPREAD, (0, 12)),
    ],
    "curled": [
        (b.PITCH, (84, 90)), (b.ROLL, (82, 98)), (b.BEND, (30, 65)), (b.NOD, (20, 50)),
        (b.HIP_FLEX, (85, 125)), (b.KNEE, (105, 140)), (b.ARM_FLEX, (30, 80)),
        (b.ELBOW, (90, 140)),
    ],
    "hands_and_knees": [
        (b.PITCH, (72, 88)), (b.NOD, (-45, 0)), (b.HIP_FLEX, (78, 95)), (b.KNEE, (95, 105)),
        (b.HIP_SPREAD, (2, 10)), (b.ARM_FLEX, (75, 90)), (b.ELBOW, (5, 25)),
    ],
    "belly": [
        (b.PITCH, (78, 88)), (b.BEND, (-25, -5)), (b.NOD, (-45, -10)), (b.HIP_FLEX, (0, 12)),
        (b.HIP_SPREAD, (20, 40)), (b.HIP_TURN, (55, 80)), (b.KNEE, (35, 65)),
        (b.ARM_FLEX, (100, 135)), (b.ARM_SPREAD, (20, 40)), (b.ARM_TURN, (-60, -30)),
        (b.ELBOW, (60, 90)),
    ],
    "crouch": [
        (b.PITCH, (25, 45)), (b.BEND, (15, 35)), (b.HIP_FLEX, (115, 130)), (b.KNEE, (120, 135)),
        (b.HIP_SPREAD, (5, 15)), (b.ARM_FLEX, (50, 80)), (b.ELBOW, (10, 40)),
    ],
}  # fmt: skip
FLOOR_SEATS = ("legs_out", "knees_up", "cross_legged")
# Flex, spread, turn and elbow: hanging, in the lap, folded, on the hip, at the face, holding.
_ARM_RESTS = (
    ((-8, 12), (3, 15), (-20, 10), (5, 30)),
    ((10, 35), (0, 15), (-45, -5), (35, 75)),
    ((10, 30), (0, 12), (-80, -60), (90, 115)),
    ((-30, -10), (30, 45), (-70, -45), (80, 105)),
    ((20, 55), (0, 25), (-35, -10), (120, 145)),
    ((0, 25), (0, 20), (-40, 10), (70, 105)),
)
_FLAT_ARM = ((-8, 5), (5, 150), (70, 100), (0, 90))
_ARM_COLUMNS = (b.ARM_FLEX, b.ARM_SPREAD, b.ARM_TURN, b.ELBOW)


def draw_posture(rng: np.random.Generator, name: str) -> np.ndarray:
    if name == "floor":
        name = str(rng.choice(FLOOR_SEATS))
    angles = np.zeros(b.ANGLE_COUNT)
    for column, (low, high) in _POSTURES[name]:
        angles[column] = np.radians(rng.uniform(low, high, np.shape(angles[column])))
    if name in ("supine", "prone"):
        for side in (0, 1):
            set_arm(rng, angles, side, _FLAT_ARM)
    elif not angles[b.ARM_FLEX].any():
        # Arms hang more often than not when standing, and rarely when seated.
        chances = (
            [0.55, 0.05, 0.1, 0.1, 0.08, 0.12] if name == "standing" else [0.15, 0.45] + [0.1] * 4
        )
        rests = rng.choice(len(_ARM_RESTS), 2, p=chances)
        for side, rest in enumerate(rests if rng.random() < 0.4 else rests[[0, 0]]):
            set_arm(rng, angles, side, _ARM_RESTS[rest])
    if name in ("side", "curled"):
        angles[b.ROLL] *= rng.choice([-1, 1])
    if name == "stool" and rng.random() < 0.5:
        angles[b.LIFT_M] = rng.uniform(0.05, 0.25)  # feet on a rung
    if name in ("supine", "prone", "side") and rng.random() < 0.12:
        angles[b.LIFT_M] = rng.uniform(0.1, 0.5)  # on a mattress or a bed
    return angles


def set_arm(
    rng: np.random.Generator, angles: np.ndarray, side: int, ranges_deg: tuple[Range, ...]
) -> None:
    for column, (low, high) in zip(_ARM_COLUMNS, ranges_deg, strict=True):
        angles[..., column.start + side] = np.radians(rng.uniform(low, high))
