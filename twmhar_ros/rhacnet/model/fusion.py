"""Adds the vertical view to the horizontal one, along the range axis that they share."""

from torch import Tensor, nn


class ViewFusion(nn.Module):
    def __init__(self, width: int, scales: int, padded_heights: int) -> None:
        super().__init__()
        self._heights = [padded_heights >> (level + 1) for level in range(scales)]
        self.collapse = nn.ModuleList(
            nn.Conv2d(width, width, (1, heights)) for heights in self._heights
        )

    def forward(self, scales: list[Tensor]) -> list[Tensor]:
        fused = []
        for both, heights, collapse in zip(scales, self._heights, self.collapse, strict=True):
            top, side = both.split([both.shape[3] - heights, heights], dim=3)
            fused.append(top + collapse(side))
        return fused
