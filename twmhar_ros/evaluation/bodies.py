"""How far a skeleton is from the true one."""

import numpy as np

from twmhar_ros import skeleton as sk

# Thighs, shins, upper arms, forearms, the trunk and the shoulder line.
_STARTS, _ENDS = np.transpose([
    *((joint, joint + 1) for joint in (sk.RIGHT_HIP, sk.LEFT_HIP, sk.RIGHT_KNEE, sk.LEFT_KNEE)),
    *((top, top + 1) for top in (sk.RIGHT_SHOULDER, sk.LEFT_SHOULDER)),
    *((elbow, elbow + 1) for elbow in (sk.RIGHT_ELBOW, sk.LEFT_ELBOW)),
    (sk.PELVIS, sk.THORAX),
    (sk.RIGHT_SHOULDER, sk.LEFT_SHOULDER),
])  # fmt: skip


def errors_of(found_m: np.ndarray, true_m: np.ndarray) -> tuple[float, float, float]:
    """The joint error and the shape error in metres, and the share by which bones are off.

    The last two are NaN unless every true joint is known.
    """
    joint_error_m = np.nanmean(np.linalg.norm(found_m - true_m, axis=1))
    found, true = ((each - each[sk.PELVIS])[:, :2] @ [1, 1j] for each in (found_m, true_m))
    turned = found * np.exp(1j * np.angle(np.vdot(found, true)))
    shape_error_m = np.hypot(np.abs(turned - true), found_m[:, 2] - true_m[:, 2]).mean()
    found_bones_m, true_bones_m = (
        np.linalg.norm(each[_ENDS] - each[_STARTS], axis=1) for each in (found_m, true_m)
    )
    bones_off = np.abs(found_bones_m / np.maximum(true_bones_m, 1e-3) - 1).mean()
    return float(joint_error_m), float(shape_error_m), float(bones_off)
