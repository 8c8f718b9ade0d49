"""Turns queries into poses and activities, with multi-scale deformable attention."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from twmhar_ros.rhacnet.architecture import Architecture
from twmhar_ros.rhacnet.model.inputs import InputMaps
from twmhar_ros.skeleton import JOINTS, PELVIS

PEAK_WIDTH = 24
# A cell beside a peak still gets a query when few peaks are left, in case two people are close.
SHOULDER_PENALTY = 2.5
INPUT_PATCH_M = ((-0.7, -0.5, -0.33, -0.16, 0, 0.16, 0.33, 0.5, 0.75), (-0.4, 0, 0.4))
FEATURE_PATCH_M = ((-0.55, 0, 0.55), (-0.5, 0, 0.5))


class Poses(NamedTuple):
    keypoints_m: Tensor  # [frames, queries, 17, 3]
    logits: Tensor  # [frames, queries, activities + 1], the last being nobody
    log_error_m: Tensor  # [frames, queries, 2], the expected size of the pelvis's x and y errors
    features: Tensor  # [frames, queries, width], from which the rest is read


class FloorMap(nn.Module):
    """Converts between metres on the floor and the cells of a feature map at any scale."""

    origin_m: Tensor
    size_m: Tensor

    def __init__(self, origin_m: tuple[float, ...], size_m: tuple[float, ...]) -> None:
        super().__init__()
        self.register_buffer("origin_m", torch.tensor(origin_m).float(), persistent=False)
        self.register_buffer("size_m", torch.tensor(size_m).float(), persistent=False)

    def cell_centres_m(self, rows: int, columns: int) -> Tensor:
        shares = [(torch.arange(n, device=self.size_m.device) + 0.5) / n for n in (rows, columns)]
        return self.origin_m + self.size_m * torch.stack(torch.meshgrid(*shares, indexing="ij"), -1)

    def sample(self, maps: Tensor, points_m: Tensor) -> Tensor:
        """Reads `[frames, channels, x, y]` at `[frames, queries, points, 2]`, channels last."""
        where = (2 * (points_m - self.origin_m) / self.size_m - 1).flip(-1)
        return functional.grid_sample(maps, where, align_corners=False).permute(0, 2, 3, 1)


class DeformableAttention(nn.Module):
    """Each head reads a few points at each scale, at offsets that the query chooses."""

    def __init__(self, architecture: Architecture, floor: FloorMap) -> None:
        super().__init__()
        width, heads, points = architecture.decoder_width, architecture.heads, architecture.points
        scales = len(architecture.stages)
        self.floor, self._shape = floor, (heads, scales, points)
        self.offsets_m = nn.Linear(width, 2 * math.prod(self._shape))
        self.weights = nn.Linear(width, math.prod(self._shape))
        # Sampling is linear, so the value and output projections are one matrix.
        self.output = nn.Linear(heads * architecture.feature_width, width)
        angle = 2 * torch.pi * torch.arange(heads) / heads
        reach_m = 0.3 * torch.arange(points) * 2.0 ** torch.arange(scales)[:, None]
        rays_m = torch.stack([angle.cos(), angle.sin()], -1)[:, None, None] * reach_m[..., None]
        nn.init.zeros_(self.offsets_m.weight)
        self.offsets_m.bias.data = rays_m.flatten()

    def forward(self, queries: Tensor, places_m: Tensor, scales: list[Tensor]) -> Tensor:
        heads, _, points = self._shape
        offsets_m = self.offsets_m(queries).unflatten(2, (*self._shape, 2))
        points_m = places_m[:, :, None, None, None] + offsets_m
        values = [
            self.floor.sample(maps, points_m[:, :, :, level].flatten(2, 3)).unflatten(
                2, (heads, points)
            )
            for level, maps in enumerate(scales)
        ]
        weights = self.weights(queries).unflatten(2, (heads, -1)).softmax(-1)
        return self.output((torch.cat(values, dim=3) * weights[..., None]).sum(3).flatten(2))


class DecoderLayer(nn.Module):
    def __init__(self, architecture: Architecture, floor: FloorMap) -> None:
        super().__init__()
        width, hidden = architecture.decoder_width, architecture.feedforward_width
        self.among_queries = nn.MultiheadAttention(width, architecture.heads, batch_first=True)
        self.on_features = DeformableAttention(architecture, floor)
        self.feedforward = nn.Sequential(
            nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, width)
        )
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))

    def forward(self, queries: Tensor, places_m: Tensor, scales: list[Tensor]) -> Tensor:
        queries = queries + self.on_features(self.norms[0](queries), places_m, scales)
        peers = self.norms[1](queries)
        # For a dozen queries, the path that returns weights is far quicker than the fused one.
        queries = queries + self.among_queries(peers, peers, peers, average_attn_weights=False)[0]
        return queries + self.feedforward(self.norms[2](queries))


class Decoder(nn.Module):
    """Queries start at the peaks of a dense map, which trains far sooner than learned ones."""

    input_patch_m: Tensor
    feature_patch_m: Tensor

    def __init__(self, architecture: Architecture, floor: FloorMap, activities: int) -> None:
        super().__init__()
        features, width = architecture.feature_width, architecture.decoder_width
        self.floor, self.queries = floor, architecture.queries
        self._head_sizes = [3 * len(JOINTS), activities + 1, 2]
        self.peak_inputs = nn.ModuleList(
            nn.Conv2d(features, PEAK_WIDTH, 1) for _ in architecture.stages
        )
        self.peak_output = nn.Conv2d(PEAK_WIDTH, 1, 3, padding=1)
        nn.init.constant_(self.peak_output.get_parameter("bias"), -4)
        for name, axes_m in (
            ("input_patch_m", INPUT_PATCH_M),
            ("feature_patch_m", FEATURE_PATCH_M),
        ):
            patch_m = torch.cartesian_prod(*map(torch.tensor, axes_m))
            self.register_buffer(name, patch_m, persistent=False)
        patches = (
            len(self.input_patch_m) * InputMaps.top_channels + len(self.feature_patch_m) * features
        )
        self.start = nn.Linear(patches, width)
        self.place = nn.Sequential(nn.Linear(3, width), nn.ReLU(), nn.Linear(width, width))
        self.layers = nn.ModuleList(
            DecoderLayer(architecture, floor) for _ in range(architecture.decoder_layers)
        )
        self.head = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, width),
            nn.ReLU(),
            nn.Linear(width, sum(self._head_sizes)),
        )

    def forward(self, top: Tensor, scales: list[Tensor]) -> tuple[Tensor, list[Poses]]:
        """The dense logits `[frames, x, y]` of a pelvis, and the poses after each layer."""
        hidden = self.peak_inputs[-1](scales[-1])
        for level in reversed(range(len(scales) - 1)):
            hidden = self.peak_inputs[level](scales[level]) + functional.interpolate(
                hidden, scale_factor=2
            )
        peaks = self.peak_output(functional.relu(hidden)).float()
        is_shoulder = peaks < functional.max_pool2d(peaks.detach(), 3, 1, 1)
        ranking = (peaks.detach() - SHOULDER_PENALTY * is_shoulder).flatten(1)
        strength, cells = ranking.topk(self.queries, dim=1)
        places_m = self.floor.cell_centres_m(*peaks.shape[2:]).flatten(0, 1)[cells]
        scales = [maps.float() for maps in scales]
        patches = [
            self.floor.sample(maps, places_m[:, :, None] + patch_m).flatten(2)
            for maps, patch_m in ((top, self.input_patch_m), (scales[0], self.feature_patch_m))
        ]
        where = 4 * (places_m - self.floor.origin_m) / self.floor.size_m - 2
        queries = self.start(torch.cat(patches, dim=2)).float()
        queries = queries + self.place(torch.cat([where, strength[..., None] / 3], dim=2))
        poses = []
        for layer in self.layers:
            queries = layer(queries, places_m, scales)
            offsets, logits, log_error_m = self.head(queries).float().split(self._head_sizes, dim=2)
            anchor_m = functional.pad(places_m, (0, 1), value=0.7)[:, :, None]
            keypoints_m = anchor_m + 0.5 * offsets.unflatten(2, (len(JOINTS), 3))
            poses.append(Poses(keypoints_m, logits, log_error_m - 2, queries))
            places_m = keypoints_m[:, :, PELVIS, :2].detach()
        return peaks[:, 0], poses
