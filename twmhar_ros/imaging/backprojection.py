"""Near-field back-projection that allows for the wall."""

import math

import numba
import numpy as np
import scipy.fft

from twmhar_ros.compiled import cached
from twmhar_ros.errors import InputError
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S, Radar
from twmhar_ros.radar.propagation import optical_path_m

# Taking the nearest bin of a profile this fine leaves errors about 30 dB down.
OVERSAMPLING = 8
# Reading the tables costs as much as the sums, so they are small integers, good to -48 dB.
PATH_BITS = 16
CARRIER_UNIT = 127
MAX_VOXEL_CHANNELS = 1 << 26
# A block's working arrays stay in the first-level cache.
BLOCK_VOXELS = 512


class BackProjection:
    """Turns sweeps `[tx, rx, samples]` into a complex volume `[z, x, y]`.

    A voxel is the sum, over channels and samples, of each sample with the phase of that voxel's
    echo undone.
    """

    def __init__(self, radar: Radar, grid: Grid) -> None:
        tx, rx, samples = radar.frame_shape
        self._shape = grid.volume_shape
        voxels = math.prod(self._shape)
        if voxels * tx * rx > MAX_VOXEL_CHANNELS:
            raise InputError(
                f"area: {voxels} voxels x {tx * rx} channels is past the limit of "
                f"{MAX_VOXEL_CHANNELS}; watch a smaller area"
            )
        bits = min(math.ceil(math.log2(OVERSAMPLING * samples)), PATH_BITS)
        self._padded = np.zeros((tx, rx, 1 << bits), np.complex64)
        self._fraction_bits = PATH_BITS - bits
        block = min(BLOCK_VOXELS, 4 * math.ceil(voxels / 4))
        paths_m = np.pad(antenna_paths_m(radar, grid.voxels_m()), ((0, 0), (0, -voxels % block)))
        paths_m = paths_m.reshape(tx + rx, -1, block).swapaxes(0, 1)
        # A path is a share of the unambiguous one, so a sum of two wraps just as a profile does.
        shares = paths_m * radar.sweep.step_hz / SPEED_OF_LIGHT_M_S
        steps = np.rint(shares * (1 << PATH_BITS)).astype(np.int64)
        steps[:, :tx] += (1 << self._fraction_bits) // 2
        self._paths = np.ascontiguousarray(steps, np.uint16)
        phase = -2 * np.pi * radar.sweep.centre_frequency_hz / SPEED_OF_LIGHT_M_S * paths_m
        carriers = np.rint(CARRIER_UNIT * np.stack([np.cos(phase), np.sin(phase)], axis=2))
        self._carriers = np.ascontiguousarray(carriers, np.int8)

    def __call__(self, sweeps: np.ndarray) -> np.ndarray:
        # With the centre frequency at index 0, the profile's phase changes slowly between bins.
        centre = sweeps.shape[-1] // 2
        self._padded[..., : sweeps.shape[-1] - centre] = sweeps[..., centre:]
        self._padded[..., -centre:] = sweeps[..., :centre]
        profiles = scipy.fft.fft(self._padded).view(np.uint64)
        volume = _gather(profiles, self._paths, self._fraction_bits, self._carriers)
        return volume.view(np.complex64).ravel()[: math.prod(self._shape)].reshape(self._shape)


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


@cached(numba.njit, fastmath=True, nogil=True)
def _gather(
    profiles: np.ndarray, paths: np.ndarray, fraction_bits: int, carriers: np.ndarray
) -> np.ndarray:
    """Complex values move as 64-bit words, and are multiplied in a loop that vectorises."""
    (transmitters, receivers, _), (blocks, _, size) = profiles.shape, paths.shape
    volume = np.zeros((blocks, 2 * size), np.float32)
    bins, words = np.empty(size, np.uint16), np.empty(size, np.uint64)
    fours, echoes = bins.view(np.uint64), words.view(np.float32)
    real, imag = np.empty(size, np.float32), np.empty(size, np.float32)
    shift, unit = np.uint16(fraction_bits & 15), np.float32(1 / CARRIER_UNIT**2)
    for block in range(blocks):
        for tx in range(transmitters):
            real[:] = 0
            imag[:] = 0
            for rx in range(transmitters, transmitters + receivers):
                profile, out, back = (
                    profiles[tx, rx - transmitters],
                    paths[block, tx],
                    paths[block, rx],
                )
                for i in range(size):
                    bins[i] = np.uint16(out[i] + back[i]) >> shift
                for i in range(size // 4):
                    four = fours[i]
                    for lane in range(4):
                        words[np.uint64(4 * i + lane)] = profile[np.uint16(four >> 16 * lane)]
                for i in range(size):
                    cos, sin = (
                        np.float32(carriers[block, rx, 0, i]),
                        np.float32(carriers[block, rx, 1, i]),
                    )
                    real[i] += echoes[2 * i] * cos - echoes[2 * i + 1] * sin
                    imag[i] += echoes[2 * i] * sin + echoes[2 * i + 1] * cos
            for i in range(size):
                cos, sin = unit * carriers[block, tx, 0, i], unit * carriers[block, tx, 1, i]
                volume[block, 2 * i] += real[i] * cos - imag[i] * sin
                volume[block, 2 * i + 1] += real[i] * sin + imag[i] * cos
    return volume
