"""What the close-up is taught: activity, place, heading, shape, build, falls and ghosts."""

import torch
from torch import Tensor
from torch.nn import functional

from twmhar_ros import skeleton as sk
from twmhar_ros.rhacnet.looks import HEADINGS
from twmhar_ros.rhacnet.model.close_up import Reading
from twmhar_ros.rhacnet.model.matching import place_m

WEIGHTS = {
    "class": 2.5, "person": 1.5, "fall": 8.0, "heading": 0.25, "place": 4.0, "doubt": 0.1,
    "shape": 7.0, "bones": 2.0,
}  # fmt: skip
LABEL_SMOOTHING = 0.01
# A trunk that rises by less than this share of its length heads where the head points.
LEVEL_TRUNK = 0.45
HEADING_SHARPNESS = 12.0
# Left and right are often not to be told apart. Asking for the nearer of a body and its mirror
# image makes the network choose one, where it would otherwise give their mean, which is no body.
EITHER_SIDE_SHARE, FACING_SHARE = 0.4, 0.15


def close_up_losses(
    reading: Reading,
    joints_m: Tensor,
    keypoints_m: Tensor,
    activities: Tensor,
    is_person: Tensor,
    fell: Tensor,
) -> dict[str, Tensor]:
    """`keypoints_m` is `[looks, KEYS, 17, 3]`. NaN, and a negative label, mean not known."""
    true_place_m = place_m(keypoints_m)
    placed, whole = true_place_m.isfinite().all(-1), keypoints_m.isfinite().flatten(2).all(-1)
    error_m = reading.place_m - true_place_m.nan_to_num()
    log_error_m = reading.log_error_m.clamp(-4.5, 0)
    true_m = (keypoints_m - functional.pad(true_place_m, (0, 1))[:, :, None]).nan_to_num()
    heading_rad = true_heading_rad(true_m[:, 0])
    bins_rad = 2 * torch.pi / HEADINGS * torch.arange(HEADINGS, device=true_m.device)
    wanted = (HEADING_SHARPNESS * (bins_rad - heading_rad[:, None]).cos()).softmax(-1)
    facing_m = _turned(true_m, -heading_rad[:, None])
    mirrored_m = facing_m[:, :, sk.MIRRORED_JOINTS] * facing_m.new_tensor([1, -1, 1])
    shape_m = shape_error_m(joints_m, facing_m)
    either_m = torch.minimum(shape_m.mean(1), shape_error_m(joints_m, mirrored_m).mean(1))
    shape_m = (1 - EITHER_SIDE_SHARE - FACING_SHARE) * shape_m + EITHER_SIDE_SHARE * either_m[
        :, None
    ]
    shape_m = shape_m + FACING_SHARE * _distance_m(joints_m - facing_m).mean(-1)
    lengths_m = (true_m[:, 0, 1:] - true_m[:, 0, sk.PARENTS[1:]]).norm(dim=-1)
    entropy = functional.cross_entropy(
        reading.activity_logits,
        activities.clamp(min=0),
        reduction="none",
        label_smoothing=LABEL_SMOOTHING,
    )
    surprise = error_m[:, 0].detach().abs() / log_error_m.exp() + log_error_m + 4.5
    heading = functional.cross_entropy(reading.heading_logits, wanted, reduction="none")
    bones = (reading.lengths_m[:, 1:] - lengths_m).abs().sum(-1) / (lengths_m.sum(-1) + 1e-6)
    return {
        "class": _mean(entropy, activities >= 0),
        "person": _mean(_binary(reading.person_logit, is_person), is_person >= 0),
        "fall": _mean(_binary(reading.fall_logit, fell), fell >= 0),
        "heading": _mean(heading, whole[:, 0]),
        "place": _mean(_distance_m(error_m), placed),
        "doubt": _mean(surprise.sum(-1), placed[:, 0]),
        "shape": _mean(shape_m, whole),
        "bones": _mean(bones, whole[:, 0]),
        "wrong": _mean((reading.activity_logits.argmax(-1) != activities).float(), activities >= 0),
    }


def true_heading_rad(joints_m: Tensor) -> Tensor:
    trunk_m = joints_m[..., sk.NECK, :] - joints_m[..., sk.PELVIS, :]
    left_m = joints_m[..., [sk.LEFT_HIP, sk.LEFT_SHOULDER], :].sum(-2)
    left_m = left_m - joints_m[..., [sk.RIGHT_HIP, sk.RIGHT_SHOULDER], :].sum(-2)
    return torch.where(
        trunk_m[..., 2] < LEVEL_TRUNK * trunk_m.norm(dim=-1),
        torch.atan2(trunk_m[..., 1], trunk_m[..., 0]),
        torch.atan2(-left_m[..., 0], left_m[..., 1]),
    )


def shape_error_m(joints_m: Tensor, true_m: Tensor) -> Tensor:
    """The mean joint error once the truth is turned about the vertical to fit best."""
    with torch.no_grad():
        along = (joints_m[..., :2] * true_m[..., :2]).sum(dim=(-1, -2))
        across = (joints_m[..., 1] * true_m[..., 0] - joints_m[..., 0] * true_m[..., 1]).sum(-1)
    return _distance_m(joints_m - _turned(true_m, torch.atan2(across, along))).mean(-1)


def _turned(joints_m: Tensor, angle_rad: Tensor) -> Tensor:
    cos, sin = angle_rad.cos()[..., None], angle_rad.sin()[..., None]
    x_m, y_m, z_m = joints_m.unbind(-1)
    return torch.stack([cos * x_m - sin * y_m, sin * x_m + cos * y_m, z_m], dim=-1)


def _distance_m(offsets_m: Tensor) -> Tensor:
    return (offsets_m.square().sum(-1) + 1e-6).sqrt()


def _binary(logits: Tensor, labels: Tensor) -> Tensor:
    return functional.binary_cross_entropy_with_logits(
        logits, labels.clamp(min=0).float(), reduction="none"
    )


def _mean(values: Tensor, known: Tensor) -> Tensor:
    return (values * known).sum() / known.sum().clamp(min=1)
