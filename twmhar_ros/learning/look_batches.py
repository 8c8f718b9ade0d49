"""Draws augmented batches of the close-up's looks from shards."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from twmhar_ros.learning.look_runs import SPARE_RANGES, in_bytes
from twmhar_ros.learning.shards import DataSetInfo, RunIndex, Shard
from twmhar_ros.rhacnet import looks
from twmhar_ros.simulation.draws import log_uniform
from twmhar_ros.skeleton import mirrored

# Most runs are short, so that a batch holds many people. The long ones teach a steady memory.
RUN_LOOKS, RUN_CHANCES = (6, 14, 48), (0.7, 0.22, 0.08)
HIDDEN_BACKGROUND_CHANCE = 0.3
NOISE_CHANCE, NOISE_AMPLITUDE = 0.7, (0.15, 1.5)
# All that could tell one training person from another is varied, or they are learnt by heart.
MAX_TX_ERROR, MAX_RIPPLE = 0.1, 0.22
RANGE_GAIN_NEPERS, BAND_GAIN_NEPERS, CLUTTER_GAIN_NEPERS = 0.2, 0.2, 0.5
RANGE_SPREAD, BEARING_SPREAD_RAD, AGE_SPREAD = 0.03, 0.06, 0.2
RANGE, BEARING, AGE, HAS_BACKGROUND = map(
    looks.CONTEXT.index, ("range_m", "bearing_rad", "age_s", "has_background")
)


class PackedLooks(NamedTuple):
    """As small as on disk. `unpacked` does the rest of the augmenting, where the network is."""

    echoes: Tensor
    scales: Tensor
    channel_gains: Tensor  # complex [looks, tx, beams]
    range_mixes: Tensor  # complex [looks, stored ranges, RANGES]
    noise: Tensor
    company: Tensor
    context: Tensor
    slots: Tensor
    keypoints_m: Tensor
    activities: Tensor
    is_person: Tensor
    fell: Tensor


class LookSampler:
    def __init__(self, info: DataSetInfo, shards: Sequence[Shard], augments: bool = True) -> None:
        self._info, self._augments = info, augments
        self._index = RunIndex(lambda shard: shard.look_bounds)
        self.extend(shards)

    def extend(self, shards: Sequence[Shard]) -> None:
        self._index.extend(shards)

    def packed(self, seeds: Sequence[Sequence[int]]) -> PackedLooks:
        """One run for each seed."""
        runs, *changes = zip(*(self._draw(np.random.default_rng(s)) for s in seeds), strict=True)
        counts = np.array([len(run) for run in runs])
        rows = {name: np.concatenate([run[name] for run in runs]) for name in runs[0].dtype.names}
        arrays = (
            rows["echoes"],
            rows["scales"],
            *(np.repeat(each, counts, axis=0) for each in changes),
            rows["company"].astype(np.float32),
            rows["context"],
            np.arange(counts.max()) < counts[:, None],
            rows["keypoints_m"],
            *(rows[name].astype(np.int64) for name in ("activity", "is_person", "fell")),
        )
        return PackedLooks(*map(torch.from_numpy, arrays))

    def _draw(self, rng: np.random.Generator) -> tuple[np.ndarray, ...]:
        shard, start, end = self._index.draw(rng)
        count = min(end - start, int(rng.choice(RUN_LOOKS, p=RUN_CHANCES)))
        run = shard.read_looks(int(rng.integers(start, end - count + 1)), count)
        run["activity"] = shard.classes_in(self._info)[run["activity"]]
        _, _, tx, beams, ranges, _ = run["echoes"].shape
        gains, noise = np.ones((tx, beams), complex), 0.0
        shift, taps, range_gains = 0, np.array([0, 1, 0], complex), np.ones(looks.RANGES)
        if self._augments:
            _vary_scene(rng, run, shard.info)
            errors = rng.normal(size=(tx + beams, 2)) @ [1, 1j] * rng.uniform(0, MAX_TX_ERROR)
            gains = np.exp(errors[:tx, None] + errors[tx:] / 2)
            taps[::2] = rng.normal(0, rng.uniform(0, MAX_RIPPLE), (2, 2)) @ [1, 1j]
            knots = rng.normal(0, RANGE_GAIN_NEPERS, 8)
            range_gains = np.exp(np.interp(np.linspace(0, 7, looks.RANGES), range(8), knots))
            shift = int(rng.integers(-SPARE_RANGES, SPARE_RANGES + 1))
            run["keypoints_m"][..., 0] -= shift * looks.RANGE_STEP_M
            noise = log_uniform(rng, *NOISE_AMPLITUDE) * (rng.random() < NOISE_CHANCE)
        mix = range_gains * sum(
            tap * np.eye(ranges, looks.RANGES, -(SPARE_RANGES + shift + offset))
            for offset, tap in enumerate(taps, start=-1)
        )
        return run, gains.astype(np.complex64), np.asarray(mix, np.complex64), np.array(noise, "f")


def _vary_scene(rng: np.random.Generator, run: np.ndarray, info: DataSetInfo) -> None:
    is_one_column = not any(y_m for _, y_m, _ in info.radar.antennas.tx)
    if info.mirrors and is_one_column and rng.random() < 0.5:
        run["echoes"] = run["echoes"][:, :, :, ::-1]
        run["context"][:, BEARING] *= -1
        run["keypoints_m"] = mirrored(run["keypoints_m"])
    # A ghost sits on its clutter, and a person has nothing to do with theirs.
    if run["is_person"][0] == 1 and run["context"][0, HAS_BACKGROUND]:
        _vary_clutter(rng, run)
    fast, slow, static = np.exp(rng.normal(0, BAND_GAIN_NEPERS, 3))
    run["scales"] *= np.repeat([fast, slow, static], [looks.FRAMES, looks.BLOCKS, 2])
    run["context"][:, [RANGE, AGE]] *= np.exp(rng.normal(0, (RANGE_SPREAD, AGE_SPREAD)))
    run["context"][:, BEARING] += rng.normal(0, BEARING_SPREAD_RAD)
    if rng.random() < HIDDEN_BACKGROUND_CHANCE:
        run["scales"][:, looks.STATIC] = run["company"][..., 0] = 0
        run["context"][:, HAS_BACKGROUND] = 0


def _vary_clutter(rng: np.random.Generator, run: np.ndarray) -> None:
    body, still = (
        run["echoes"][:, each] @ [1, 1j] * run["scales"][:, each, None, None, None]
        for each in (looks.STATIC, looks.STILL)
    )
    clutter = (still - body) * np.exp(
        rng.normal(0, CLUTTER_GAIN_NEPERS) + 2j * np.pi * rng.random()
    )
    if rng.random() < 0.5:
        clutter = clutter[..., ::-1].conj()
    if rng.random() < 0.5:
        clutter = clutter[:, :, ::-1]
    run["echoes"][:, looks.STILL], run["scales"][:, looks.STILL] = in_bytes(body + clutter)


def unpacked(batch: PackedLooks) -> Tensor:
    """The echoes as the network takes them, still on the scale where the noise is 1."""
    echoes = torch.view_as_complex(batch.echoes * batch.scales[:, :, None, None, None, None])
    echoes = (echoes * batch.channel_gains[:, None, :, :, None]).flatten(1, 3) @ batch.range_mixes
    echoes = echoes.unflatten(1, (looks.SLICES, -1))
    # Like the radar's own noise, it is smooth along range and is averaged in the means.
    white = torch.randn(
        (*echoes.shape[:-1], looks.RANGES + 2), dtype=echoes.dtype, device=echoes.device
    )
    noise = 0.87 * white[..., 1:-1] + 0.35 * (white[..., :-2] + white[..., 2:])
    averaged = [1] * looks.FRAMES + [looks.LOOK_FRAMES] * looks.BLOCKS + [looks.FRAMES] * 2
    amplitudes = batch.noise[:, None] * batch.noise.new_tensor(averaged).rsqrt()
    amplitudes[:, looks.STATIC] *= batch.context[:, HAS_BACKGROUND]
    echoes = echoes + noise * amplitudes[..., None, None]
    echoes = (echoes * (1 + batch.noise.square()).rsqrt()[:, None, None, None]).transpose(2, 3)
    return torch.cat([echoes.real, echoes.imag], dim=3)
