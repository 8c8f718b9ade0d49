"""RHACNet: SMN, TAN, fusion and the decoder."""

import torch
from torch import Tensor, nn

from twmhar_ros.imaging.grid import Grid
from twmhar_ros.rhacnet.architecture import Architecture
from twmhar_ros.rhacnet.model.decoder import Decoder, FloorMap, Poses
from twmhar_ros.rhacnet.model.fusion import ViewFusion
from twmhar_ros.rhacnet.model.inputs import InputMaps
from twmhar_ros.rhacnet.model.smn import SpatialMultiScaleNetwork
from twmhar_ros.rhacnet.model.tan import TemporalAttentionNetwork


class RHACNet(nn.Module):
    def __init__(self, architecture: Architecture, grid: Grid, activities: int) -> None:
        super().__init__()
        self.architecture = architecture
        self.inputs = InputMaps(grid)
        self.smn = SpatialMultiScaleNetwork(architecture)
        self.tan = TemporalAttentionNetwork(architecture)
        padded = [self.smn.padded(cells) for cells in grid.cells]
        self.fusion = ViewFusion(architecture.feature_width, len(architecture.stages), padded[2])
        floor = FloorMap(tuple(grid.origin_m[:2]), tuple((grid.cell_m * padded)[:2]))
        self.decoder = Decoder(architecture, floor, activities)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def encode(
        self, horizontal: Tensor, vertical: Tensor, context: Tensor
    ) -> tuple[Tensor, list[Tensor], list[Tensor]]:
        """Done once a frame: its scaled top view, its features, and TAN's share."""
        top, side = map(self.smn.pad, self.inputs(horizontal, vertical, context))
        scales = self.smn(top, side)
        return top, scales, self.tan.weigh(scales)

    def decode(
        self, top: Tensor, scales: list[Tensor], kept: list[Tensor], windows: Tensor
    ) -> tuple[Tensor, list[Poses]]:
        return self.decoder(top, self.fusion(self.tan(scales, kept, windows)))

    def forward(
        self, horizontal: Tensor, vertical: Tensor, context: Tensor, windows: Tensor
    ) -> tuple[Tensor, list[Poses]]:
        """Results for the last `len(windows)` frames, each from its own window."""
        top, scales, kept = self.encode(horizontal, vertical, context)
        first = len(top) - len(windows)
        if first:
            top, scales = top[first:], [features[first:] for features in scales]
        return self.decode(top, scales, kept, windows)


def sliding_windows(runs: Tensor, taps: int, stride: int = 1) -> Tensor:
    """A window `[frames, frames, taps]` for each frame, within the run that it belongs to."""
    frames = torch.arange(len(runs), device=runs.device)
    is_tap = (frames[:, None] - frames)[..., None] == stride * torch.arange(
        taps, device=runs.device
    )
    return (is_tap & (runs[:, None] == runs)[..., None]).float()
