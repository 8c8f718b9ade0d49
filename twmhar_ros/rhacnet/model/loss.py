"""L1 on joints and cross-entropy on activity, as in the paper, and a loss on the dense peaks."""

import torch
from torch import Tensor
from torch.nn import functional

from twmhar_ros.rhacnet.model.decoder import FloorMap, Poses
from twmhar_ros.rhacnet.model.matching import match, place_m
from twmhar_ros.skeleton import PELVIS

WEIGHTS = {"peaks": 1.0, "presence": 2.2, "activity": 2.5, "joints": 6.0, "position": 0.2}
PEAK_SIGMA_M = (0.2, 0.3)
EARLIER_LAYER_WEIGHT = 0.4


def losses(
    peaks: Tensor, layers: list[Poses], floor: FloorMap, keypoints_m: Tensor, activities: Tensor
) -> dict[str, Tensor]:
    """Each term, per person. A NaN joint was not seen, and a negative activity is unknown."""
    places_m = place_m(keypoints_m)
    people = places_m[..., 0].isfinite().sum().clamp(min=1)
    frame, query, person = match(layers[-1], keypoints_m)
    true_m, activity = keypoints_m[frame, person], activities[frame, person]
    seen = true_m.isfinite()
    is_someone = torch.zeros_like(layers[-1].logits[..., 0])
    is_someone[frame, query] = 1
    terms = dict.fromkeys(WEIGHTS, peaks.new_zeros(()))
    terms["peaks"] = _peak_loss(peaks, floor, places_m)
    for poses in layers:
        error_m = (poses.keypoints_m[frame, query] - true_m.nan_to_num()).abs() * seen
        log_error_m = poses.log_error_m[frame, query].clamp(-4, 1)
        # The likelihood of a Laplace distribution teaches the network its own error.
        surprise = error_m[:, PELVIS, :2] / log_error_m.exp() + log_error_m + 4
        # Cross-entropy over all classes is presence plus activity; apart, either can be unknown.
        someone = poses.logits[..., :-1].logsumexp(-1) - poses.logits[..., -1]
        layer = {
            "presence": functional.binary_cross_entropy_with_logits(
                someone, is_someone, reduction="sum"
            ),
            "activity": functional.cross_entropy(
                poses.logits[frame, query, :-1],
                activity.clamp(min=-1),
                ignore_index=-1,
                reduction="sum",
            ),
            "joints": error_m.mean(dim=(1, 2)).sum(),
            "position": (surprise * seen[:, PELVIS, :2]).sum(),
        }
        share = 1 if poses is layers[-1] else EARLIER_LAYER_WEIGHT
        terms |= {name: terms[name] + share * value for name, value in layer.items()}
    return {name: value / people for name, value in terms.items()}


def total_loss(terms: dict[str, Tensor]) -> Tensor:
    return torch.stack([WEIGHTS[name] * value for name, value in terms.items()]).sum()


def _peak_loss(peaks: Tensor, floor: FloorMap, pelvis_m: Tensor) -> Tensor:
    """Focal loss against a bump at each pelvis."""
    offsets_m = floor.cell_centres_m(*peaks.shape[1:]) - pelvis_m[:, :, None, None]
    scaled = offsets_m / offsets_m.new_tensor(PEAK_SIGMA_M)
    target = (-0.5 * scaled.square().sum(-1)).nan_to_num(-50).clamp(min=-50).exp().amax(dim=1)
    entropy = functional.binary_cross_entropy_with_logits(peaks, target, reduction="none")
    return (entropy * (peaks.sigmoid() - target).square()).sum()
