"""TAN, the temporal attention network: a softmax over the window's frames, at each scale."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from twmhar_ros.rhacnet.architecture import Architecture

# Bounded scores can be exponentiated once a frame, with no running maximum.
SCORE_LIMIT = 4.0


class TemporalAttentionNetwork(nn.Module):
    """Scores each frame region by region, since two people's best frames differ.

    The softmax is split in two. `weigh` runs once a frame and its result is kept; `forward` sums
    what is kept over a window and divides.
    """

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        width, hidden, scales = (
            architecture.feature_width,
            architecture.attention_width,
            len(architecture.stages),
        )
        self.score = nn.Sequential(
            nn.Conv2d(width, hidden, 1), nn.ReLU(), nn.Conv2d(hidden, hidden, 1), nn.ReLU(),
            nn.Conv2d(hidden, scales, 1),
        )  # fmt: skip
        # A weighted sum is blind to order, so each age has a bias and the newest frame is added.
        self.age_bias = nn.Parameter(torch.zeros(scales, architecture.taps))
        self.mix = nn.ModuleList(nn.Conv2d(width, width, 1) for _ in range(scales))

    def weigh(self, scales: list[Tensor]) -> list[Tensor]:
        """For each scale, the weighted features and then the weights, with channels last."""
        weights = (SCORE_LIMIT * torch.tanh(self.score(scales[-1]) / SCORE_LIMIT)).exp()
        kept = []
        for level, features in enumerate(scales):
            weight = functional.interpolate(weights[:, level : level + 1], features.shape[2:])
            weight = weight.to(features.dtype).permute(0, 2, 3, 1)
            kept += [features.permute(0, 2, 3, 1) * weight, weight]
        return kept

    def forward(self, newest: list[Tensor], kept: list[Tensor], windows: Tensor) -> list[Tensor]:
        """`windows[i, j, a]` is 1 where kept frame j is a taps older than newest frame i."""
        pooled = []
        for level, mix in enumerate(self.mix):
            shares = windows @ self.age_bias[level].exp()
            total, weight = (
                (shares @ part.flatten(1)).unflatten(1, part.shape[1:])
                for part in kept[2 * level : 2 * level + 2]
            )
            pooled.append(newest[level] + mix((total * weight.reciprocal()).permute(0, 3, 1, 2)))
        return pooled
