"""The front ends of the paper's two baselines. Each makes maps of the floor from its own input."""

import torch
from torch import Tensor, nn

from twmhar_ros.bench.experiments.inputs import HEATMAPS, RADAR
from twmhar_ros.rhacnet.model.inputs import DB_PER_NEPER, InputMaps

BEAMS = 192
RANGE_WIDTH = 256
PLACE_CHANNELS = 4
LEARNT_CHANNELS = InputMaps.top_channels - PLACE_CHANNELS


class FrontEnd(InputMaps):
    """Stands in for the heatmaps, so that a baseline has RHACNet's trunk, decoder and loss."""

    def __init__(self, floor_maps: nn.Module) -> None:
        super().__init__(HEATMAPS.grid)
        self.floor_maps = floor_maps

    def forward(
        self, horizontal: Tensor, vertical: Tensor, context: Tensor
    ) -> tuple[Tensor, Tensor]:
        places = self.top_place.expand(len(horizontal), -1, -1, -1)
        side = places.new_zeros(len(horizontal), self.side_channels, *self.side_place.shape[1:])
        return torch.cat([self.floor_maps(horizontal).float(), places], dim=1), side


class RawIQ(nn.Module):
    """One frame, with no imaging: it must learn its own beams from the channels' I and Q."""

    def __init__(self) -> None:
        super().__init__()
        tx, rx, _ = RADAR.frame_shape
        self.beams = nn.Linear(2 * tx * rx, 2 * BEAMS, bias=False)
        self.along_range = nn.Sequential(
            nn.Conv1d(BEAMS + 1, RANGE_WIDTH, 3, padding=1),
            nn.BatchNorm1d(RANGE_WIDTH),
            nn.ReLU(),
            nn.Conv1d(RANGE_WIDTH, LEARNT_CHANNELS * HEATMAPS.grid.cells[1], 1),
        )

    def forward(self, maps: Tensor) -> Tensor:
        level_db, turns = maps.transpose(1, 2).flatten(2).chunk(2, dim=2)
        # Echoes span 90 dB, so each range is scaled to its strongest channel.
        peak_db = level_db.amax(dim=2, keepdim=True)
        iq = torch.polar(((level_db - peak_db) / DB_PER_NEPER).exp(), 2 * torch.pi * turns)
        beams = self.beams(torch.view_as_real(iq).flatten(2))
        power = beams.unflatten(2, (2, BEAMS)).square().sum(2)
        rows = self.along_range(torch.cat([power.log1p(), peak_db / 12], dim=2).transpose(1, 2))
        return rows.unflatten(1, (LEARNT_CHANNELS, -1)).transpose(2, 3)


class RangeAngleCNN(nn.Module):
    """A 3D CNN that folds 32 top-down power maps into one set."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        for inputs, outputs, size, stride, padding in (
            (1, 16, (4, 3, 3), (4, 2, 2), (0, 1, 1)),
            (16, 32, (2, 3, 3), (2, 1, 1), (0, 1, 1)),
            (32, LEARNT_CHANNELS, (4, 1, 1), (1, 1, 1), (0, 0, 0)),
        ):
            layers += [nn.Conv3d(inputs, outputs, size, stride, padding), nn.ReLU(inplace=True)]
        self.layers = nn.Sequential(*layers[:-1], nn.Flatten(1, 2), nn.Upsample(scale_factor=2))

    def forward(self, maps_db: Tensor) -> Tensor:
        return self.layers((maps_db[:, None] - 5) / 12)
