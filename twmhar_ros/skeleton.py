"""The joints and activities that every part of the system shares."""

from dataclasses import dataclass

import numpy as np

JOINTS = (
    "pelvis", "right_hip", "right_knee", "right_ankle", "left_hip", "left_knee", "left_ankle",
    "spine", "thorax", "neck", "head",
    "left_shoulder", "left_elbow", "left_wrist", "right_shoulder", "right_elbow", "right_wrist",
)  # fmt: skip
(
    PELVIS, RIGHT_HIP, RIGHT_KNEE, RIGHT_ANKLE, LEFT_HIP, LEFT_KNEE, LEFT_ANKLE,
    SPINE, THORAX, NECK, HEAD,
    LEFT_SHOULDER, LEFT_ELBOW, LEFT_WRIST, RIGHT_SHOULDER, RIGHT_ELBOW, RIGHT_WRIST,
) = range(len(JOINTS))  # fmt: skip

# A parent always comes before its children.
PARENTS = (0, 0, 1, 2, 0, 4, 5, 0, 7, 8, 9, 8, 11, 12, 8, 14, 15)
BONES = tuple((parent, child) for child, parent in enumerate(PARENTS) if child != PELVIS)
# The length of the bone that ends at each joint, as a share of stature.
BONE_SHARES = np.array(
    [0, *[0.055, 0.24, 0.24] * 2, 0.135, 0.15, 0.05, 0.06, *[0.1, 0.17, 0.145] * 2]
)
USUAL_HEIGHT_M = 1.72
# CHAINS @ bones gives joints about the pelvis: a row marks the bones that lead to its joint.
CHAINS = np.linalg.inv(
    np.eye(len(JOINTS)) - np.eye(len(JOINTS))[list(PARENTS)] * (BONE_SHARES > 0)[:, None]
)
MIRRORED_JOINTS = (0, 4, 5, 6, 1, 2, 3, 7, 8, 9, 10, 14, 15, 16, 11, 12, 13)

ACTIVITIES = ("standing", "walking", "sitting", "lying", "crawling", "waving")
UNKNOWN = "unknown"
MAX_CLASSES = 100


@dataclass(frozen=True)
class Skeleton:
    keypoints_m: np.ndarray  # [17, 3], NaN where a joint was not seen
    activity: str = ""


People = dict[int, Skeleton]


def mirrored(keypoints_m: np.ndarray) -> np.ndarray:
    """Bodies `[..., 17, 3]` reflected in y = 0, which swaps left and right."""
    return keypoints_m[..., MIRRORED_JOINTS, :] * [1, -1, 1]


def floor_place_m(keypoints_m: np.ndarray) -> np.ndarray:
    """The pelvis or, where it was not seen, the mean of the joints that were."""
    pelvis_m = keypoints_m[PELVIS]
    return pelvis_m if np.isfinite(pelvis_m[0]) else np.nanmean(keypoints_m, axis=0)
