"""SMN, the spatial multi-scale network: a residual CNN on each frame of each view."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from twmhar_ros.rhacnet.architecture import Architecture
from twmhar_ros.rhacnet.model.inputs import InputMaps


def _convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class ResidualBlock(nn.Module):
    def __init__(self, inputs: int, outputs: int, stride: int, bottleneck: bool) -> None:
        super().__init__()
        if bottleneck:
            inner = outputs // 4
            layers = [(inputs, inner, 1), (inner, inner, 3, stride), (inner, outputs, 1)]
        else:
            layers = [(inputs, outputs, 3, stride), (outputs, outputs, 3)]
        steps = [step for layer in layers for step in (_convolution(*layer), nn.ReLU(inplace=True))]
        self.branch = nn.Sequential(*steps[:-1])
        same_shape = inputs == outputs and stride == 1
        self.shortcut = nn.Identity() if same_shape else _convolution(inputs, outputs, 1, stride)

    def forward(self, maps: Tensor) -> Tensor:
        return functional.relu(self.branch(maps) + self.shortcut(maps))


class SpatialMultiScaleNetwork(nn.Module):
    """Both views share one trunk, and pass through it side by side along the range axis."""

    def __init__(self, architecture: Architecture) -> None:
        super().__init__()
        width = architecture.stem_width
        self.multiple = 2 ** len(architecture.stages)
        self.top_stem = _convolution(InputMaps.top_channels, width, 3, 2)
        self.side_stem = _convolution(InputMaps.side_channels, width, 3, 2)
        self.stages, self.outputs = nn.ModuleList(), nn.ModuleList()
        for level, (outputs, count) in enumerate(architecture.stages):
            blocks = []
            for block in range(count):
                stride = 2 if level and not block else 1
                blocks.append(ResidualBlock(width, outputs, stride, architecture.bottleneck))
                width = outputs
            self.stages.append(nn.Sequential(*blocks))
            self.outputs.append(nn.Conv2d(width, architecture.feature_width, 1))

    def padded(self, cells: int) -> int:
        return cells + -cells % self.multiple

    def pad(self, view: Tensor) -> Tensor:
        extra = [-cells % self.multiple for cells in view.shape[2:]]
        view = functional.pad(view, (0, extra[1], 0, extra[0])) if any(extra) else view
        return view.contiguous(memory_format=torch.channels_last)

    def forward(self, top: Tensor, side: Tensor) -> list[Tensor]:
        """From padded views to features at each scale, `[frames, width, x, y then z]`."""
        maps = torch.cat([self.top_stem(top).relu(), self.side_stem(side).relu()], dim=3)
        scales = []
        for stage, output in zip(self.stages, self.outputs, strict=True):
            maps = stage(maps)
            scales.append(output(maps))
        return scales
