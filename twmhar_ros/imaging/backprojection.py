"""Near-field back-projection that allows for the wall.

Voxels are grouped into blocks that lie at nearly one distance from every antenna. Across a block,
a channel's range profile is close to a parabola, so the block's voxels are computed side by side
with no look-ups. The carrier's phase is undone in an Rx stage and then in a Tx stage.
"""

import functools
import math
from typing import Any, NamedTuple

import numba
import numpy as np
import scipy.fft

from twmhar_ros.compiled import cached
from twmhar_ros.errors import InputError
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.lanes import LANES, load, spread, store
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S, Radar
from twmhar_ros.radar.propagation import optical_path_m

# Paths are counted in steps, this many to a range bin. The FFT gives every other step.
STEPS_A_BIN = 4
# A block reaches this far from its middle, there and back, in the mean over its channels.
# Errors are then about 35 dB down.
REACH_STEPS = 2.75
# The FFT's values that a parabola is fitted to, counted from the one at or before its middle.
TAPS = (-2, -1, 0, 1, 2, 3)
# Reading the tables costs as much as the sums, so they are bytes, good to -48 dB.
CARRIER_UNIT = 127
OFFSET_UNIT = 127 / (REACH_STEPS + 0.5)
MAX_VOXEL_CHANNELS = 1 << 26


class BackProjection:
    """Turns windowed sweeps `[tx, rx, samples]` into a complex volume `[z, x, y]`.

    A voxel is the sum, over channels and samples, of each sample with the phase of that voxel's
    echo undone.
    """

    def __init__(self, radar: Radar, grid: Grid) -> None:
        (tx, rx, samples), sweep = radar.frame_shape, radar.sweep
        self._shape = grid.volume_shape
        if (voxels := math.prod(self._shape)) * tx * rx > MAX_VOXEL_CHANNELS:
            raise InputError(
                f"area: {voxels} voxels x {tx * rx} channels is past the limit of "
                f"{MAX_VOXEL_CHANNELS}; watch a smaller area"
            )
        period_steps = STEPS_A_BIN * samples
        step_m = SPEED_OF_LIGHT_M_S / (sweep.step_hz * period_steps)
        paths = antenna_paths_m(radar, grid.voxels_m()) / step_m
        blocks = _blocks(paths.astype(np.float32), tx)
        self._slots = np.empty(voxels, np.uint32)
        self._slots[blocks] = np.arange(2 * blocks.size).reshape(-1, 2 * LANES)[:, :LANES]
        paths = paths.T[blocks].swapaxes(1, 2)  # [blocks, antennas, lanes]
        middles = np.rint((paths.min(axis=-1) + paths.max(axis=-1)) / 2)
        # With the middle frequency at index 0, a profile's phase changes slowly along it.
        turns = paths * (step_m * sweep.frequencies_hz[samples // 2] / SPEED_OF_LIGHT_M_S)
        phase = (-2 * np.pi * (turns - np.rint(turns))).astype(np.float32)
        self._tables = np.empty((*middles.shape, 3, LANES), np.int8)
        self._tables[:, :, 0] = np.rint(OFFSET_UNIT * (paths - middles[..., None]))
        self._tables[:, :, 1] = np.rint(CARRIER_UNIT * np.cos(phase))
        self._tables[:, :, 2] = np.rint(CARRIER_UNIT * np.sin(phase))
        # A profile repeats, so paths wrap just as it does.
        self._middles = (middles % period_steps).astype(np.uint32)
        furthest = self._middles[:, :tx].max(axis=1) + self._middles[:, tx:].max(axis=1)
        self._steps = int(furthest.max()) + 1
        self._padded = np.zeros((2 * samples, tx * rx + -(tx * rx) % (LANES // 2)), np.complex64)

    def __call__(self, sweeps: np.ndarray) -> np.ndarray:
        tx, rx, samples = sweeps.shape
        centre, padded = samples // 2, self._padded[:, : tx * rx].reshape(-1, rx, tx)
        padded[: samples - centre] = sweeps.T[centre:]
        padded[2 * samples - centre :] = sweeps.T[:centre]
        profiles = scipy.fft.fft(self._padded, axis=0).view(np.float32)
        parabolas = _fit_parabolas(profiles, _parabola_weights(), self._steps)
        volume = _sum_blocks(parabolas, self._middles, self._tables, tx, self._slots)
        return volume.reshape(self._shape)


def antenna_paths_m(radar: Radar, places_m: np.ndarray) -> np.ndarray:
    """Optical path from each antenna to each voxel, `[tx + rx, voxels]`."""
    voxels_m = places_m.reshape(-1, 3)
    offsets_m = voxels_m - radar.antennas.positions_m[:, None]
    crossed_m, permittivity = np.zeros(1), 1.0
    if wall := radar.wall:
        crossed_m = np.clip(voxels_m[:, 0] - wall.distance_m, 0, wall.thickness_m)
        permittivity = wall.permittivity
    sideways_m = np.hypot(offsets_m[..., 1], offsets_m[..., 2])
    return optical_path_m(offsets_m[..., 0], sideways_m, crossed_m, permittivity)


def _blocks(paths: np.ndarray, transmitters: int) -> np.ndarray:
    """Voxels `[blocks, LANES]`, from halving each group along the path that differs most in it.

    A block that had to be smaller is filled up with its last voxel.
    """
    order, starts = np.arange(paths.shape[1]), np.zeros(1, int)
    while True:
        counts, ordered = np.diff(starts, append=len(order)), paths.take(order, axis=1)
        low = np.minimum.reduceat(ordered, starts, axis=1)
        spans = np.maximum.reduceat(ordered, starts, axis=1) - low
        reach = (spans[:transmitters].mean(axis=0) + spans[transmitters:].mean(axis=0)) / 2
        # Every offset must also fit its byte.
        reach = np.maximum(reach, spans.max(axis=0) / 2)
        # Of a few voxels, most are at the edges, where the error is largest.
        allowed = REACH_STEPS * np.minimum(0.5 + counts / LANES, 1)
        halved = (counts > LANES) | (reach > allowed)
        if not halved.any():
            blocks = order[starts[:, None] + np.minimum(np.arange(LANES), counts[:, None] - 1)]
            # Nearest first, so that blocks find their parabolas in the cache.
            return blocks[np.argsort(low.sum(axis=0))]
        group = np.repeat(np.arange(len(starts)), counts)
        along = ordered[spans.argmax(axis=0)[group], np.arange(len(order))]
        order = order[np.argsort(group + along / np.float64(2 * along.max()))]
        first_half = np.where(counts > LANES, (counts + LANES) // (2 * LANES) * LANES, counts // 2)
        starts = np.sort(np.append(starts, (starts + first_half)[halved]))


@functools.cache
def _parabola_weights() -> np.ndarray:
    """`[even or odd step, power of the offset, TAPS]`, fitted for a windowed echo from anywhere."""
    cases = np.meshgrid(np.linspace(-0.5, 0.5, 41), np.linspace(-127, 127, 21) / OFFSET_UNIT)
    cycles, offsets = (each.ravel() for each in cases)
    # The window leaves little at the band's edges, and few voxels are at a block's edge.
    share = (0.05 + np.cos(np.pi * cycles) ** 2) * np.exp(-np.square(offsets / REACH_STEPS))
    per_step = -2j * np.pi * cycles / STEPS_A_BIN
    taps = share[:, None] * np.exp(2 * per_step[:, None] * TAPS)
    terms = np.hstack([taps * offsets[:, None] ** power for power in range(3)])
    wanted = share[:, None] * np.exp(per_step[:, None] * (offsets[:, None] + (0, 1)))
    terms, wanted = (np.vstack([each.real, each.imag]) for each in (terms, wanted))
    weights = np.linalg.lstsq(terms, wanted, None)[0].T.reshape(2, 3, len(TAPS))
    units = CARRIER_UNIT**2 * OFFSET_UNIT ** np.arange(3)
    return np.ascontiguousarray(weights / units[:, None], np.float32)


@cached(numba.njit, nogil=True)
def _fit_parabolas(profiles: np.ndarray, weights: np.ndarray, steps: int) -> np.ndarray:
    """From `[FFT values, channels x 2]` to `[steps, power of the offset, channels x 2]`."""
    length, width = profiles.shape
    parabolas = np.empty((steps, 3, width), np.float32)
    rows = np.empty(len(TAPS), np.intp)
    for step in range(steps):
        for tap in range(len(TAPS)):
            rows[tap] = (step // 2 + TAPS[0] + tap) % length * width
        own = weights[step % 2]
        for column in range(0, width, LANES):
            level = slope = curve = spread(0)
            for tap in range(len(TAPS)):
                values = load(profiles, rows[tap] + column)
                level = level + values * spread(own[0, tap])
                slope = slope + values * spread(own[1, tap])
                curve = curve + values * spread(own[2, tap])
            at = 3 * step * width + column
            store(parabolas, at, level)
            store(parabolas, at + width, slope)
            store(parabolas, at + 2 * width, curve)
    return parabolas


@cached(numba.njit, nogil=True)
def _sum_blocks(
    parabolas: np.ndarray, middles: np.ndarray, tables: np.ndarray, tx_count: int, slots: np.ndarray
) -> np.ndarray:
    """Two transmitters share the reading of each receiver's tables. More would spill registers."""
    blocks, antennas = middles.shape
    sums = np.empty((blocks, 2 * LANES), np.float32)
    nothing = spread(0), spread(0)
    for block in range(blocks):
        total = nothing
        for first in range(0, tx_count, 2):
            outs = (
                _leg(middles, tables, block, first),
                _leg(middles, tables, block, min(first + 1, tx_count - 1)),
            )
            beams = nothing, nothing
            for rx in range(tx_count, antennas):
                back, row = _leg(middles, tables, block, rx), (rx - tx_count) * tx_count
                beams = (
                    _add_turned(beams[0], _echo(parabolas, row, outs[0], back), back),
                    _add_turned(beams[1], _echo(parabolas, row, outs[1], back), back),
                )
            for index in range(min(2, tx_count - first)):
                total = _add_turned(total, beams[index], outs[index])
        store(sums, 2 * block * LANES, total[0])
        store(sums, (2 * block + 1) * LANES, total[1])
    volume, parts = np.empty(len(slots), np.complex64), sums.ravel()
    for voxel in range(len(slots)):
        volume[voxel] = complex(parts[slots[voxel]], parts[slots[voxel] + np.uint32(LANES)])
    return volume


class _Leg(NamedTuple):
    """From one antenna to the voxels of one block. The last three are lanes."""

    antenna: int
    middle: int
    offset: Any
    cos: Any
    sin: Any


@numba.njit(forceinline=True)
def _leg(middles: np.ndarray, tables: np.ndarray, block: int, antenna: int) -> _Leg:
    at = 3 * LANES * (block * middles.shape[1] + antenna)
    offset, cos, sin = load(tables, at), load(tables, at + LANES), load(tables, at + 2 * LANES)
    # An unsigned index spares the check for a negative one.
    return _Leg(antenna, middles[np.uintp(block), np.uintp(antenna)], offset, cos, sin)


@numba.njit(forceinline=True)
def _echo(parabolas: np.ndarray, row: int, out: _Leg, back: _Leg) -> tuple[Any, Any]:
    """The real and imaginary parts of one channel's profile at each voxel."""
    step, offset = np.uintp(out.middle + back.middle), out.offset + back.offset
    real = np.uintp(2 * (row + out.antenna))
    imag = real + np.uintp(1)
    return _parabola(parabolas, step, real, offset), _parabola(parabolas, step, imag, offset)


@numba.njit(forceinline=True)
def _parabola(parabolas: np.ndarray, step: np.uintp, at: np.uintp, offset: Any) -> Any:
    curve, slope, level = parabolas[step, 2, at], parabolas[step, 1, at], parabolas[step, 0, at]
    return (spread(curve) * offset + spread(slope)) * offset + spread(level)


@numba.njit(forceinline=True)
def _add_turned(total: tuple[Any, Any], value: tuple[Any, Any], leg: _Leg) -> tuple[Any, Any]:
    real, imag = value
    return total[0] + real * leg.cos - imag * leg.sin, total[1] + real * leg.sin + imag * leg.cos
