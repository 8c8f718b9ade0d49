"""The close-up: one person's activity, place and body, from looks at their own echoes."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from twmhar_ros import skeleton as sk
from twmhar_ros.radar.description import Radar
from twmhar_ros.rhacnet import looks
from twmhar_ros.rhacnet.architecture import CloseUpArchitecture
from twmhar_ros.rhacnet.model.close_up_filters import EchoFilters

CONDITION_WIDTH, COMPANY_WIDTH, NARROW_WIDTH, POSE_WIDTH = 96, 48, 24, 192
DROPOUT = 0.15
SETTLED_S = 5.0
# The filters' outputs for this many looks stay in a CPU's cache.
CPU_LOOKS = 24
KEYS = len(looks.KEY_FRAMES)


class Reading(NamedTuple):
    """Places are about the look's own: x away from the radar, y to its left, z from the floor."""

    activity_logits: Tensor  # [..., activities]
    person_logit: Tensor  # that this is no ghost and no machine
    fall_logit: Tensor  # that a fall has just ended
    heading_logits: Tensor  # [..., HEADINGS], anticlockwise from x
    place_m: Tensor  # [..., KEYS, 2], of the pelvis
    log_error_m: Tensor  # [..., 2], the expected size of that place's errors
    lengths_m: Tensor  # [..., 17], of the bone that ends at each joint


class RangeBlock(nn.Module):
    """A residual convolution along range, scaled by where and how strong the echo is."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width, elementwise_affine=False)
        self.modulation = nn.Linear(CONDITION_WIDTH, 2 * width)
        self.wide, self.output = nn.Linear(3 * width, width), nn.Linear(width, width)

    def forward(self, ranges: Tensor, condition: Tensor) -> Tensor:
        scale, shift = self.modulation(condition)[:, None].chunk(2, dim=2)
        padded = functional.pad(self.norm(ranges) * (1 + scale) + shift, (0, 0, 1, 1))
        near = torch.cat([padded[:, :-2], padded[:, 1:-1], padded[:, 2:]], dim=2)
        return ranges + self.output(functional.silu(self.wide(near)))


class CloseUp(nn.Module):
    chains: Tensor
    usual_lengths_m: Tensor

    def __init__(self, architecture: CloseUpArchitecture, radar: Radar, activities: int) -> None:
        super().__init__()
        width, summary = architecture.range_width, architecture.summary_width
        self.filters = EchoFilters(radar, architecture.filters)
        cells, figures = looks.COMPANY_SHAPE
        self.company_input = nn.Linear(figures + 3, COMPANY_WIDTH)
        self.company_places = nn.Parameter(0.3 * torch.randn(cells, COMPANY_WIDTH))
        self.company = nn.Sequential(nn.SiLU(), nn.Linear(COMPANY_WIDTH, COMPANY_WIDTH))
        self.condition = nn.Sequential(
            nn.Linear(12, CONDITION_WIDTH),
            nn.SiLU(),
            nn.Linear(CONDITION_WIDTH, CONDITION_WIDTH),
            nn.SiLU(),
        )
        self.range_input = nn.Linear(self.filters.outputs, width)
        self.range_places = nn.Parameter(0.1 * torch.randn(looks.RANGES, width))
        self.blocks = nn.ModuleList(RangeBlock(width) for _ in range(architecture.range_blocks))
        self.range_norm, self.narrow = nn.LayerNorm(width), nn.Linear(width, NARROW_WIDTH)
        self.summary = nn.Sequential(
            nn.Dropout(DROPOUT),
            nn.Linear(looks.RANGES * NARROW_WIDTH + width + CONDITION_WIDTH, summary),
            nn.SiLU(),
            nn.LayerNorm(summary),
        )
        self.memory = nn.GRU(summary, architecture.memory_width, batch_first=True)
        self.opinion = nn.Sequential(
            nn.Linear(summary + architecture.memory_width, summary), nn.SiLU(), nn.Dropout(DROPOUT)
        )
        self.activity = nn.Linear(summary, activities)
        # Only this sees the company. The rest would learn each training scene by it.
        self.person = nn.Sequential(
            nn.Linear(summary + 2 * COMPANY_WIDTH, CONDITION_WIDTH),
            nn.SiLU(),
            nn.Linear(CONDITION_WIDTH, 1),
        )
        self._head_sizes = [1, looks.HEADINGS, 2 * KEYS, 2, len(sk.JOINTS)]
        self.head = nn.Linear(summary, sum(self._head_sizes))
        self.pose_input = nn.Linear(summary, POSE_WIDTH)
        self.pose_activities = nn.Parameter(0.5 * torch.randn(activities, POSE_WIDTH))
        self.pose = nn.Sequential(
            nn.SiLU(),
            nn.Linear(POSE_WIDTH, POSE_WIDTH),
            nn.SiLU(),
            nn.Linear(POSE_WIDTH, KEYS * len(sk.JOINTS) * 3),
        )
        self.register_buffer("chains", torch.tensor(sk.CHAINS).float(), persistent=False)
        usual_lengths_m = torch.tensor(sk.USUAL_HEIGHT_M * sk.BONE_SHARES).float()
        self.register_buffer("usual_lengths_m", usual_lengths_m, persistent=False)

    def encode(self, echoes: Tensor, company: Tensor, context: Tensor) -> tuple[Tensor, Tensor]:
        """A vector for each look, and one for its company. `echoes` are from `looks.as_real`."""
        range_m, bearing_rad, mount_m, age_s, has_background = context.unbind(1)
        # A null in a filter needs more digits than half precision has.
        with torch.autocast(echoes.device.type, enabled=False):
            figures, levels = self.filters(echoes, range_m, mount_m)
        cells = [
            company[..., :3] / 3,
            2 * company[..., 3:],
            (company[..., :3] - levels[:, None, :3]) / 3,
        ]
        cells_seen = self.company(self.company_input(torch.cat(cells, dim=2)) + self.company_places)
        known = [
            range_m / 4 - 2,
            (range_m + 0.3).log() - 2,
            4 / (range_m + 1) - 0.5,
            2 * bearing_rad,
            2 * bearing_rad.abs(),
            3 * mount_m,
            age_s.clamp(max=SETTLED_S) / 2 - 1.5,
            2 * has_background - 1,
        ]
        condition = self.condition(torch.cat([torch.stack(known, 1), levels / 4 - 1], dim=1))
        ranges = self.range_input(figures) + self.range_places
        for block in self.blocks:
            ranges = block(ranges, condition)
        ranges = self.range_norm(ranges)
        parts = [self.narrow(ranges).flatten(1), ranges.amax(dim=1) - 1, condition]
        around = torch.cat([cells_seen.amax(1), cells_seen.mean(1)], dim=1)
        return self.summary(torch.cat(parts, dim=1)), around

    def read(self, encoded: Tensor, around: Tensor, remembered: Tensor) -> tuple[Reading, Tensor]:
        """Also gives what `bodies` needs."""
        opinion = self.opinion(torch.cat([encoded, remembered], dim=-1))
        fall, heading, place, error, lengths = (
            self.head(opinion).float().split(self._head_sizes, dim=-1)
        )
        reading = Reading(
            self.activity(opinion).float(),
            self.person(torch.cat([opinion, around], dim=-1)).float()[..., 0],
            fall[..., 0] - 4,
            heading,
            0.2 * place.unflatten(-1, (KEYS, 2)),
            error - 2.5,
            self.usual_lengths_m * (0.2 * lengths).exp(),
        )
        return reading, self.pose_input(opinion)

    def bodies(self, posed: Tensor, activities: Tensor) -> Tensor:
        """The body that does each given activity and faces x, `[..., KEYS, 17, 3]`.

        The pelvis's row holds its height, last. Each other row is the direction of a bone.
        """
        rows = self.pose(posed + activities).float().unflatten(-1, (KEYS, len(sk.JOINTS), 3))
        bones = rows[..., 1:, :]
        directions = bones / (bones.square().sum(-1, keepdim=True) + 1e-4).sqrt()
        return torch.cat([0.6 + 0.3 * rows[..., :1, :], directions], dim=-2)

    def forward(
        self, echoes: Tensor, company: Tensor, context: Tensor, slots: Tensor, activities: Tensor
    ) -> tuple[Reading, Tensor]:
        """For training. `slots[run, turn]` is true for as many turns as that run has looks.

        Gives the joints of the true activity or, where that is not known, of the likeliest.
        """
        count = CPU_LOOKS if echoes.is_cpu else len(echoes)
        groups = map(self.encode, echoes.split(count), company.split(count), context.split(count))
        encoded, around = (torch.cat(each).float() for each in zip(*groups, strict=True))
        in_runs = encoded.new_zeros((*slots.shape, encoded.shape[1]))
        with torch.autocast(echoes.device.type, enabled=False):
            remembered = self.memory(in_runs.masked_scatter(slots[..., None], encoded))[0][slots]
        reading, posed = self.read(encoded, around, remembered)
        chosen = torch.where(activities >= 0, activities, reading.activity_logits.argmax(-1))
        body = self.bodies(posed, functional.embedding(chosen, self.pose_activities))
        with torch.autocast(echoes.device.type, enabled=False):
            joints_m = self.chains @ (body * reading.lengths_m[:, None, :, None])
        return reading, joints_m + functional.pad(body[..., :1, 2:], (2, 0))
