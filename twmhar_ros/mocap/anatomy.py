"""What a body's own shape says about a capture's units, handedness and up axis."""

import numpy as np

from twmhar_ros import skeleton as sk
from twmhar_ros.errors import InputError

# The CMU database's BVH files are in inches divided by 0.45.
METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "cmu": 0.0254 / 0.45}
_SPELLINGS = {"meter": "m", "metre": "m", "centi": "cm", "milli": "mm", "inche": "in", "inch": "in"}
POSSIBLE_HEIGHT_M = (0.9, 2.4)
# Narrow enough that only one of the units can fit.
USUAL_HEIGHT_M = (1.1, 2.3)
# Thigh, shank and trunk are about this share of stature.
LEG_AND_TRUNK_SHARE = 0.78
BENT_SINE = 0.4
MAX_SAMPLES = 2000
LOWEST_JOINT_M = 0.07
AXES = {f"{sign}{name}": (-1 if sign else 1) * np.eye(3)[i]
        for sign in ("", "-") for i, name in enumerate("xyz")}  # fmt: skip


def _sampled(keypoints: np.ndarray) -> np.ndarray:
    """Up to a few thousand of the poses `[..., 17, 3]` in which anything was seen."""
    poses = keypoints.reshape(-1, len(sk.JOINTS), 3)
    seen = np.flatnonzero(np.isfinite(poses[..., 0]).any(axis=1))
    return poses[seen[:: 1 + len(seen) // MAX_SAMPLES]].astype(float)


def _median(values: np.ndarray) -> float:
    values = values[np.isfinite(values)]
    return float(np.median(values)) if len(values) else np.nan


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)


def stature(keypoints: np.ndarray) -> float:
    """From the lengths of bones, so it holds in any posture. In the capture's units."""
    poses, sides = _sampled(keypoints), np.array([sk.RIGHT_HIP, sk.LEFT_HIP])
    bones = [(sides, sides + 1), (sides + 1, sides + 2), (sk.PELVIS, sk.THORAX)]
    lengths = [np.linalg.norm(poses[:, start] - poses[:, end], axis=-1) for start, end in bones]
    return sum(map(_median, lengths)) / LEG_AND_TRUNK_SHARE


def metres_per_unit(keypoints: np.ndarray, units: str | float | None) -> float:
    """Checks stated units against the body's size, or finds them from it."""
    height = stature(keypoints)
    if not np.isfinite(height):
        raise InputError("the legs or the trunk are never seen")
    likely = [
        name
        for name, scale in METRES_PER_UNIT.items()
        if USUAL_HEIGHT_M[0] <= height * scale <= USUAL_HEIGHT_M[1]
    ]
    advice = (
        f"its units are probably {likely[0]}: say `units: {likely[0]}` in a mapping file"
        if likely
        else "give `units` in a mapping file as metres for each unit, and check its `joints`"
    )
    if units is None and not likely:
        raise InputError(f"the body is {height:.4g} units tall, which fits no known unit; {advice}")
    units = likely[0] if units is None else units
    if isinstance(units, str):
        name = _SPELLINGS.get(units.lower()[:5], units.lower())
        if name not in METRES_PER_UNIT:
            raise InputError(f"the units {units!r} are unknown; {advice}")
        units = METRES_PER_UNIT[name]
    if not POSSIBLE_HEIGHT_M[0] <= height * units <= POSSIBLE_HEIGHT_M[1]:
        raise InputError(f"the body would be {height * units:.4g} m tall; {advice}")
    return units


def refuse_mirrored(keypoints: np.ndarray) -> None:
    """Knees bend only one way."""
    poses, hips = _sampled(keypoints), np.array([sk.RIGHT_HIP, sk.LEFT_HIP])
    thighs, shanks = (_unit(poses[:, hips + i + 1] - poses[:, hips + i]) for i in (0, 1))
    left = _unit(poses[:, [sk.LEFT_HIP]] - poses[:, [sk.RIGHT_HIP]])
    bends = (np.cross(thighs, shanks) * left).sum(axis=-1)
    if np.sum(bends < -BENT_SINE) > 3 * np.sum(bends > BENT_SINE) + 0.02 * bends.size:
        raise InputError(
            "the body is mirrored, since its knees bend backwards. Either the axes are "
            "left-handed, so say `flip: x` (a level axis) in a mapping file, or left and right "
            "are swapped"
        )


def up_axis(keypoints_m: np.ndarray) -> np.ndarray:
    """The axis along which something always rests on a floor, and trunks mostly point."""
    poses_m = _sampled(keypoints_m)
    trunks = _unit(poses_m[:, sk.THORAX] - poses_m[:, sk.PELVIS])

    def doubt(axis: np.ndarray) -> float:
        low_m, middle_m, high_m = np.percentile(np.nanmin(poses_m @ axis, axis=1), [10, 50, 90])
        off_floor_m = min(abs(middle_m - LOWEST_JOINT_M), 0.5)
        return float(high_m - low_m + off_floor_m - 0.3 * np.nanmean(trunks @ axis))

    return min(AXES.values(), key=doubt)


def levelling(keypoints_m: np.ndarray, up: np.ndarray) -> np.ndarray:
    """The rigid transform, 4 x 4, after which z is up and the floor is at 0."""
    transform, forward = np.eye(4), np.roll(np.abs(up), 1)
    transform[:3, :3] = forward, np.cross(up, forward), up
    lowest_m = np.median(np.nanmin(_sampled(keypoints_m) @ up, axis=1))
    # A calibrated floor is better than this estimate of it.
    if abs(lowest_m - LOWEST_JOINT_M) > 0.1:
        transform[2, 3] = LOWEST_JOINT_M - lowest_m
    return transform


def transformed(transform: np.ndarray, points_m: np.ndarray) -> np.ndarray:
    return points_m @ transform[:3, :3].T + transform[:3, 3]
