"""Parameters, FLOPs and time of SMN, TAN and the whole network, on one whole window."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch.utils.flop_counter import FlopCounterMode

from twmhar_ros.bench import Rows
from twmhar_ros.bench.experiments.inputs import HEATMAPS
from twmhar_ros.bench.timing import mean_ms
from twmhar_ros.rhacnet.architecture import SIZES
from twmhar_ros.rhacnet.model.network import RHACNet, sliding_windows

# Millions of parameters, GFLOPs and milliseconds, on hardware that the paper does not name.
PAPER = {
    "SMN": ("25.56", "8.20", "30"),
    "TAN": ("6.8", "30.43", "10"),
    "Whole": ("38.32", "91.07", "130"),
}


class Cost(NamedTuple):
    million_parameters: float
    gflops: float
    time_ms: float


def rows() -> Rows:
    yield "Part", "Network", "Parameters, millions", "GFLOPs", "Time, ms"
    measured = {size: costs_of(size) for size in ("paper", "edge")}
    for part, stated in PAPER.items():
        yield part, "In the paper", *stated
        for size, costs in measured.items():
            yield part, f"`{size}`", *(f"{value:.2f}" for value in costs[part])


@torch.no_grad()
def costs_of(size: str) -> dict[str, Cost]:
    architecture, (x, y, z) = SIZES[size], HEATMAPS.grid.cells
    network, taps = (
        RHACNet(architecture, HEATMAPS.grid, len(HEATMAPS.activities)),
        architecture.taps,
    )
    network.eval().requires_grad_(False)
    top_maps, side_maps = map(len, HEATMAPS.maps)
    maps = torch.rand(taps, top_maps, x, y), torch.rand(taps, side_maps, x, z), torch.ones(taps, 2)
    window = sliding_windows(torch.zeros(taps), taps)[-1:]
    views = [network.smn.pad(view) for view in network.inputs(*maps)]
    scales, tan = network.smn(*views), network.tan
    parts: dict[str, tuple[torch.nn.Module, Callable[[], object]]] = {
        "SMN": (network.smn, lambda: network.smn(*views)),
        "TAN": (tan, lambda: tan([each[-1:] for each in scales], tan.weigh(scales), window)),
        "Whole": (network, lambda: network(*maps, window)),
    }
    costs = {}
    for part, (module, work) in parts.items():
        with FlopCounterMode(display=False) as counter:
            work()
        millions = sum(each.numel() for each in module.parameters()) / 1e6
        gflops = counter.get_total_flops() / 1e9
        costs[part] = Cost(millions, gflops, mean_ms(work, 1))
    return costs
