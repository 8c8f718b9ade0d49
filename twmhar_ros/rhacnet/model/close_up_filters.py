"""Turns a look's complex echoes into powers and turns, none of which depends on overall phase."""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from twmhar_ros.radar.description import Radar
from twmhar_ros.rhacnet import looks

HEIGHTS_M = (-0.3, 0.2, 0.6, 1.0, 1.4, 1.9)  # the first is a body's image in the floor
# A power is told apart from nothing down to this share of the strongest.
FLOOR_SHARE = 2e-3
# The noise in the static echo, the fast change, the slow change and all that stands still.
NOISE_POWERS = (1 / looks.FRAMES, 1.0, 1 / looks.LOOK_FRAMES, 1 / looks.FRAMES)
FIGURES = 11


class EchoFilters(nn.Module):
    """Fixed filters for heights in each beam, and learnt ones over Tx, beams and three ranges."""

    tx_heights_m: Tensor
    heights_m: Tensor
    noise_powers: Tensor

    def __init__(self, radar: Radar, learnt: int) -> None:
        super().__init__()
        tx_heights_m = np.array(radar.antennas.tx)[looks.ordered_transmitters(radar), 2]
        self._rad_per_m = 2 * math.pi / radar.sweep.wavelength_m
        channels = len(tx_heights_m) * looks.BEAMS
        self.kernels = nn.Parameter(torch.randn(2 * learnt, 3 * channels) / math.sqrt(6 * channels))
        self.outputs = FIGURES * (learnt + looks.BEAMS * len(HEIGHTS_M))
        constants = {
            "tx_heights_m": tx_heights_m,
            "heights_m": HEIGHTS_M,
            "noise_powers": NOISE_POWERS,
        }
        for name, value in constants.items():
            self.register_buffer(name, torch.tensor(value).float(), persistent=False)

    def forward(self, echoes: Tensor, range_m: Tensor, mount_m: Tensor) -> tuple[Tensor, Tensor]:
        """From `[looks, slices, ranges, (real, imaginary) x tx x beams]` to figures at each range,
        `[looks, ranges, outputs]`, and the log of the four levels that those are relative to.
        """
        padded = functional.pad(echoes, (0, 0, 1, 1))
        near = torch.cat([padded[:, :, :-2], echoes, padded[:, :, 2:]], dim=3)
        real, imag = (
            (near.flatten(1, 2) @ bank).unflatten(1, echoes.shape[1:3])
            for bank in self._banks(range_m, mount_m)
        )
        levels = self._levels(echoes)
        static, fast, slow, still = (levels[:, index, None, None] for index in range(4))
        half, newest = looks.FRAMES // 2, slice(looks.FRAMES - 3, looks.FRAMES)
        power = real.square() + imag.square()
        # Each slice times the one before gives the size of its step, and its sense of rotation.
        now, before = slice(1, looks.STATIC), slice(0, looks.STATIC - 1)
        steps = (real[:, now] - real[:, before]).square()
        steps = steps + (imag[:, now] - imag[:, before]).square()
        turns = real[:, before] * imag[:, now] - imag[:, before] * real[:, now]
        halves = slice(0, half), slice(half, looks.FRAMES - 1)
        blocks = slice(looks.FRAMES, looks.STATIC)
        spread, slow_spread = power[:, : looks.FRAMES].mean(1), power[:, blocks].mean(1)
        latest = sum(
            (part[:, looks.STATIC] + part[:, newest].mean(1)).square() for part in (real, imag)
        )
        figures = [
            _log(power[:, looks.STATIC] / static),
            _log(latest / (static + fast)),
            _log(power[:, looks.STILL] / still),
            _log(spread / fast),
            *(_log(steps[:, each].mean(1) / fast) for each in halves),
            *(2 * turns[:, each].mean(1) / (spread + 0.02 * fast) for each in halves),
            _log(slow_spread / slow),
            _log(steps[:, looks.FRAMES :].mean(1) / slow),
            _log(steps[:, -2:].mean(1) / slow),
        ]
        return torch.cat(figures, dim=2), levels.log()

    def _levels(self, echoes: Tensor) -> Tensor:
        power = echoes.square().mean(dim=3)
        bands = [
            power[:, looks.STATIC],
            power[:, : looks.FRAMES].mean(1),
            power[:, looks.FRAMES : looks.STATIC].mean(1),
            power[:, looks.STILL],
        ]
        return 4 * torch.stack(bands, dim=1).amax(dim=2) + self.noise_powers

    def _banks(self, range_m: Tensor, mount_m: Tensor) -> tuple[Tensor, Tensor]:
        """The real matrices that give every filter's real part, and its imaginary part."""
        tx_m = self.tx_heights_m[:, None] + mount_m[:, None, None]
        range_m2 = range_m.square()[:, None, None]
        longer_m = (range_m2 + (self.heights_m - tx_m).square()).sqrt()
        longer_m = longer_m - (range_m2 + (looks.FOCUS_HEIGHT_M - tx_m).square()).sqrt()
        angle_rad, beams = -self._rad_per_m * longer_m, torch.eye(looks.BEAMS).to(range_m)
        parts = []
        for steering, learnt in zip(
            (angle_rad.cos(), angle_rad.sin()), self.kernels.chunk(2), strict=True
        ):
            fixed = steering[:, :, None, :, None] * beams[:, None] / len(self.tx_heights_m) ** 0.5
            fixed = functional.pad(fixed.flatten(3).flatten(1, 2)[:, None], (0, 0, 0, 0, 1, 1))
            learnt = learnt.T.unflatten(0, (3, -1)).expand(fixed.shape[0], -1, -1, -1)
            parts.append(torch.cat([fixed, learnt], dim=3))
        real, imag = parts
        return (
            torch.cat([real, -imag], dim=2).flatten(1, 2),
            torch.cat([imag, real], dim=2).flatten(1, 2),
        )


def _log(share: Tensor) -> Tensor:
    return (share + FLOOR_SHARE).log() / 2 + 1.5
