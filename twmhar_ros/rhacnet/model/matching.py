"""Hungarian matching of queries to the true people."""

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor

from twmhar_ros.rhacnet.model.decoder import Poses
from twmhar_ros.skeleton import PELVIS

# A person with no query this near went unseen, and must not drag a distant query about.
MAX_MATCH_M = 1.0
CONFIDENCE_COST_M = 0.5


def place_m(keypoints_m: Tensor) -> Tensor:
    """On the floor: the pelvis or, where it was not seen, the mean of the joints that were."""
    pelvis_m = keypoints_m[..., PELVIS, :2]
    return torch.where(pelvis_m.isnan(), keypoints_m[..., :2].nanmean(dim=-2), pelvis_m)


@torch.no_grad()
def match(poses: Poses, keypoints_m: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Indices of frame, query and person for each pair. Absent people are NaN in `keypoints_m`."""
    distance_m = place_m(poses.keypoints_m[:, :, None] - keypoints_m[:, None]).norm(dim=-1)
    allowed = distance_m < MAX_MATCH_M
    cost = distance_m + CONFIDENCE_COST_M * poses.logits.softmax(-1)[..., -1:]
    costs = torch.where(allowed, cost, MAX_MATCH_M + CONFIDENCE_COST_M).cpu().numpy()
    pairs = torch.from_numpy(np.array([linear_sum_assignment(frame) for frame in costs]))
    query, person = pairs.to(cost.device).unbind(1)
    frame = torch.arange(len(costs), device=cost.device)[:, None].expand_as(query)
    kept = allowed[frame, query, person]
    return frame[kept], query[kept], person[kept]
