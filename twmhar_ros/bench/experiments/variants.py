"""The networks that are compared. Each differs from `edge` in one way."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import torch
from torch import Tensor

from twmhar_ros.bench.experiments.baselines import FrontEnd, RangeAngleCNN, RawIQ
from twmhar_ros.bench.experiments.inputs import HEATMAPS
from twmhar_ros.imaging.heatmaps import HORIZONTAL_MAPS, VERTICAL_MAPS
from twmhar_ros.rhacnet.architecture import SIZES
from twmhar_ros.rhacnet.model.network import RHACNet


@dataclass(frozen=True)
class Variant:
    name: str
    architecture: dict[str, Any] = field(default_factory=dict)
    inputs: str = "backprojection"
    change: Callable[[RHACNet], None] | None = None
    seed: int = 1

    def network(self) -> RHACNet:
        torch.manual_seed(self.seed)
        architecture = SIZES["edge"].model_copy(update=self.architecture)
        network = RHACNet(architecture, HEATMAPS.grid, len(HEATMAPS.activities))
        if self.change:
            self.change(network)
        return network


def _use_front_end(floor_maps: type[torch.nn.Module], network: RHACNet) -> None:
    network.inputs = FrontEnd(floor_maps())


def _weigh_frames_equally(network: RHACNet) -> None:
    for parameter in (*network.tan.score.parameters(), network.tan.age_bias):
        parameter.requires_grad_(False).zero_()


def _blank(hides: Callable[[str], bool], side_too: bool, network: RHACNet) -> None:
    top = torch.tensor([not hides(name) for name in HORIZONTAL_MAPS])
    side = torch.tensor([not (side_too or hides(name)) for name in VERTICAL_MAPS])

    def blanked(_: object, maps: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        kept = (each.to(maps[0].device)[:, None, None] for each in (top, side))
        return *map(torch.mul, maps, kept), maps[2]

    network.inputs.register_forward_pre_hook(blanked)


_ONE_FRAME = {"window_frames": 1}
CONTROL = Variant("RHACNet")
BASELINES = (
    CONTROL,
    Variant("One frame of raw IQ", _ONE_FRAME, "iq", partial(_use_front_end, RawIQ)),
    Variant(
        "3D CNN on 32 range-angle maps",
        _ONE_FRAME,
        "range_angle",
        partial(_use_front_end, RangeAngleCNN),
    ),
)
ABLATIONS = (
    CONTROL,
    Variant("RHACNet, another seed", seed=2),
    Variant("No temporal attention", change=_weigh_frames_equally),
    Variant("One scale", {"stages": ((32, 2),)}),
    Variant("No vertical view", change=partial(_blank, lambda name: name.endswith("_m"), True)),
    Variant("No back-projection", inputs="fourier"),
    Variant("No breathing maps", change=partial(_blank, lambda name: "breathing" in name, False)),
)
# TAN weighs up to four frames of each, so that a longer window costs no more.
WINDOWS = {
    frames: Variant(f"Window of {frames}", {"window_frames": frames, "stride_frames": stride})
    for frames, stride in ((4, 8), (8, 4), (16, 4), (64, 16))
} | {SIZES["edge"].window_frames: CONTROL}
