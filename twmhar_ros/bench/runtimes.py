"""One look of the network under each runtime, beside the paper's network on a whole window."""

import functools

import torch

from twmhar_ros.bench import Rows
from twmhar_ros.bench.timing import mean_ms
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.imaging.imager import Imager
from twmhar_ros.rhacnet.architecture import SIZES
from twmhar_ros.rhacnet.model.network import RHACNet, sliding_windows
from twmhar_ros.rhacnet.model.step import TorchEngine
from twmhar_ros.rhacnet.streaming import StreamingDetector, engine_for
from twmhar_ros.rhacnet.weights import Weights
from twmhar_ros.skeleton import ACTIVITIES

REPEATS = 80


def rows() -> Rows:
    yield "Network", "One look, ms"
    weights = Weights.load()
    heatmaps = Imager(weights.card.radar, grid=weights.card.grid).heatmaps()
    for name, engine in (
        ("ONNX Runtime", engine_for(weights, "cpu")),
        ("torch", TorchEngine(weights, "cpu")),
    ):
        look = functools.partial(StreamingDetector(weights, engine), heatmaps)
        yield f"`edge`, streaming, {name}", f"{mean_ms(look, REPEATS):.2f}"
    yield "`paper`, on a whole window, torch", f"{_paper_window_ms(heatmaps):.0f}"


@torch.inference_mode()
def _paper_window_ms(heatmaps: Heatmaps) -> float:
    paper = SIZES["paper"]
    network = RHACNet(paper, heatmaps.grid, len(ACTIVITIES)).eval()
    views = [
        torch.from_numpy(view).repeat(paper.taps, 1, 1, 1)
        for view in (heatmaps.horizontal, heatmaps.vertical)
    ]
    window = sliding_windows(torch.zeros(paper.taps), paper.taps)[-1:]
    return mean_ms(lambda: network(*views, torch.ones(paper.taps, 2), window), 1)
