"""Scales heatmaps for the network, and adds contrast, place and context to them."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.heatmaps import HEIGHT_SOURCES, HORIZONTAL_MAPS, VERTICAL_MAPS

CONTRASTED = [HORIZONTAL_MAPS.index(name) for name in HEIGHT_SOURCES]
CONTRAST_ROWS = 9
# A fan's blades and a shallow breath are a decibel or two above these levels of noise.
FAINT_DB = {"motion_sustained": 0.0, "breathing_steady": -11.0}
FAINT_SPAN_DB = 3.0
LINE, RATE = map(HORIZONTAL_MAPS.index, ("breathing", "breathing_rate_bpm"))
RATE_BINS, RATE_BIN_BPM = 80, 0.6
FAINT_LINE_DB = -7.0
DB_PER_NEPER = 8.686
SETTLED_S = 20.0
CLUTTER = HORIZONTAL_MAPS.index("clutter")
# A ghost follows its parent by up to about 8 m.
PARENT_ROWS = 64
INHERITED = [HORIZONTAL_MAPS.index(name) for name in ("static", "dynamic", "breathing_steady")]
# Lines of sight are this many, out to this slope, and are followed in steps of this many rows.
SIGHT_LINES, SIGHT_SLOPE, SIGHT_ROWS = 28, 0.8, 4
# Weights of format 1 know the channels before these, which come last.
ROOM_CHANNELS = 6 + len(INHERITED)


def _centre_and_scale(name: str) -> tuple[float, float]:
    if name.endswith("_height_m"):
        return 1.0, 0.4
    if name.endswith("_spread_m"):
        return 0.6, 0.25
    special = {
        "doppler": (0, 0.3),
        "breathing_quality": (0.3, 0.25),
        "breathing_rate_bpm": (20, 15),
        "clutter": (35, 12),
    }
    return special.get(name, (5, 12))


class InputMaps(nn.Module):
    top_channels = CLUTTER + len(CONTRASTED) + len(FAINT_DB) + 7 + ROOM_CHANNELS
    side_channels = 2 * len(VERTICAL_MAPS) + 2
    centre: Tensor
    scale: Tensor
    top_place: Tensor
    side_place: Tensor
    spreading_db: Tensor
    to_sight: Tensor
    from_sight: Tensor

    def __init__(self, grid: Grid) -> None:
        super().__init__()
        centre, scale = torch.tensor([_centre_and_scale(name) for name in HORIZONTAL_MAPS]).T
        x_m, y_m, z_m = (torch.from_numpy(grid.centres_m(axis)).float() for axis in range(3))
        x_m = x_m[:, None]
        top = [(x_m - 8) / 4, y_m / 2, torch.hypot(x_m, y_m).log() - 2, 2 * torch.atan2(y_m, x_m)]
        constants = _sight_lines(grid) | {
            "centre": centre[:, None, None],
            "scale": scale[:, None, None],
            "spreading_db": 40 * torch.hypot(x_m, y_m).clamp(min=1.5).log10(),
            "top_place": torch.stack(torch.broadcast_tensors(*top)),
            "side_place": torch.stack(
                torch.broadcast_tensors(x_m.abs().add(0.1).log() - 2, z_m - 1)
            ),
        }
        for name, value in constants.items():
            self.register_buffer(name, value, persistent=False)

    def forward(
        self, horizontal: Tensor, vertical: Tensor, context: Tensor
    ) -> tuple[Tensor, Tensor]:
        """`context` holds each frame's age in seconds, and whether a background is in use."""
        frames, _, depths, widths = horizontal.shape
        settled = (context[:, 0].clamp(max=SETTLED_S) + 0.5).log() - 1.5
        planes = torch.stack([settled, context[:, 1] - 0.5], dim=1)[..., None, None]
        scaled, clutter_db = (horizontal - self.centre) / self.scale, horizontal[:, [CLUTTER]]
        changes_db = horizontal[:, INHERITED]
        top = [
            scaled[:, :CLUTTER],
            _contrast(horizontal[:, CONTRASTED]),
            _line_contrast(horizontal[:, [LINE]], horizontal[:, [RATE]]),
            *(
                ((horizontal[:, [HORIZONTAL_MAPS.index(name)]] - noise_db) / FAINT_SPAN_DB).tanh()
                for name, noise_db in FAINT_DB.items()
            ),
            self.top_place.expand(frames, -1, -1, -1),
            planes.expand(-1, -1, depths, widths),
            scaled[:, CLUTTER:],
            _contrast(clutter_db),
            # A shadow is a small change in a large echo, and a person is all of theirs.
            ((clutter_db - changes_db[:, :2]) / (2 * DB_PER_NEPER)).tanh(),
            _parent_contrast(changes_db, self.spreading_db),
            self._sight_contrast(changes_db[:, :2]),
        ]
        side = [
            (vertical - self.centre[0]) / self.scale[0],
            _contrast(vertical),
            self.side_place.expand(frames, -1, -1, -1),
        ]
        return torch.cat(top, dim=1), torch.cat(side, dim=1)

    def _sight_contrast(self, power_db: Tensor) -> Tensor:
        """The largest that is nearer on the same bearing, which may shade or echo here."""
        size_db, frames = power_db + self.spreading_db, len(power_db)
        seen_db = torch.where(power_db > 0, size_db, 0)
        lines_db = functional.grid_sample(
            seen_db, self.to_sight.expand(frames, -1, -1, -1), align_corners=False
        )
        lines_db = functional.max_pool2d(lines_db, (SIGHT_ROWS, 1))
        steps = lines_db.shape[2]
        # The last two steps are left out, since they are the place's own body.
        lines_db = functional.pad(lines_db, (0, 0, steps + 1, 0))[:, :, :-2]
        nearer_db = functional.grid_sample(
            functional.max_pool2d(lines_db, (steps, 1), 1),
            self.from_sight.expand(frames, -1, -1, -1),
            align_corners=False,
        )
        return 1.5 * ((nearer_db - size_db) / DB_PER_NEPER).tanh()


def _sight_lines(grid: Grid) -> dict[str, Tensor]:
    """Where `grid_sample` finds each line of sight in the top view, and each cell among those."""
    x_m, y_m = (torch.from_numpy(grid.centres_m(axis)).float() for axis in range(2))
    x_m = x_m.clamp(min=0.1)[:, None]
    rows = (2 * (torch.arange(len(x_m))[:, None] + 0.5) / len(x_m)) - 1
    slopes = SIGHT_SLOPE * (2 * (torch.arange(SIGHT_LINES) + 0.5) / SIGHT_LINES - 1)
    columns = {
        "to_sight": 2 * (x_m * slopes - grid.origin_m[1]) / grid.size_m[1] - 1,
        "from_sight": y_m / x_m / SIGHT_SLOPE,
    }
    return {
        name: torch.stack(torch.broadcast_tensors(each, rows), dim=-1)[None]
        for name, each in columns.items()
    }


def _contrast(power_db: Tensor) -> Tensor:
    """Amplitude over the strongest at about that range, which tells a peak from its sidelobes."""
    rows_db = power_db.amax(dim=3).clamp(min=0)
    nearby_db = functional.max_pool1d(rows_db, CONTRAST_ROWS, 1, CONTRAST_ROWS // 2)
    return _amplitude(power_db - nearby_db[..., None])


def _parent_contrast(power_db: Tensor, spreading_db: Tensor) -> Tensor:
    """Size over the largest that is nearer, which a ghost seldom reaches."""
    size_db = power_db + spreading_db
    rows_db = torch.where(power_db > 0, size_db, 0).amax(dim=3)
    nearer_db = functional.max_pool1d(functional.pad(rows_db, (PARENT_ROWS - 1, 0)), PARENT_ROWS, 1)
    return _amplitude((size_db - nearer_db[..., None]).clamp(max=0))


def _line_contrast(line_db: Tensor, rate_bpm: Tensor) -> Tensor:
    """Amplitude over the strongest at about that rate, which tells a breath from its ghosts."""
    bins = (rate_bpm.flatten(2) / RATE_BIN_BPM).long().clamp(0, RATE_BINS - 1)
    peaks_db = line_db.new_full((len(bins), 1, RATE_BINS), FAINT_LINE_DB)
    peaks_db = peaks_db.scatter_reduce(2, bins, line_db.flatten(2), "amax")
    nearby_db = functional.max_pool1d(peaks_db, 3, 1, 1).gather(2, bins)
    return _amplitude(line_db - nearby_db.view_as(line_db))


def _amplitude(ratio_db: Tensor) -> Tensor:
    return 3 * (ratio_db / DB_PER_NEPER).exp() - 1
