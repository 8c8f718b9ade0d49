"""The paper's imaging: a far-field Fourier transform over samples, Tx and Rx."""

import numpy as np
import scipy.fft

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S, Radar

RANGE_OVERSAMPLING = 2
ANGLE_OVERSAMPLING = 4


class FourierImaging:
    """Reads the range-angle-angle spectrum at each voxel. Like the paper, it ignores walls."""

    def __init__(self, radar: Radar, grid: Grid) -> None:
        wavelength_m = radar.sweep.wavelength_m
        voxels_m = grid.voxels_m()
        path_m = np.zeros(grid.volume_shape)
        sizes, bins = [], []
        for name in ("tx", "rx"):
            antennas_m = np.array(getattr(radar.antennas, name))
            offsets_m = voxels_m - antennas_m.mean(axis=0)
            distance_m = np.linalg.norm(offsets_m, axis=-1)
            path_m += distance_m
            cycles = -offsets_m @ _spacing_m(antennas_m, name, wavelength_m) / wavelength_m
            sizes.append(1 if len(antennas_m) == 1 else ANGLE_OVERSAMPLING * len(antennas_m))
            bins.append(np.rint(cycles / distance_m * sizes[-1]).astype(int) % sizes[-1])
        self._angle_sizes = sizes
        self._range_size = RANGE_OVERSAMPLING * radar.sweep.samples
        path_bins = path_m * radar.sweep.step_hz * self._range_size / SPEED_OF_LIGHT_M_S
        bins.append(np.rint(path_bins).astype(int) % self._range_size)
        self._used_ranges = int(bins[-1].max()) + 1
        self._cells = np.ravel_multi_index(bins, (*sizes, self._used_ranges))

    def __call__(self, sweeps: np.ndarray) -> np.ndarray:
        spectrum = scipy.fft.fft(sweeps, self._range_size)[..., : self._used_ranges]
        spectrum = scipy.fft.fft(spectrum, self._angle_sizes[1], axis=1)
        return scipy.fft.fft(spectrum, self._angle_sizes[0], axis=0).take(self._cells)


def _spacing_m(antennas_m: np.ndarray, name: str, wavelength_m: float) -> np.ndarray:
    if len(antennas_m) == 1:
        return np.zeros(3)
    steps_m = np.diff(antennas_m, axis=0)
    if np.ptp(steps_m, axis=0).max() > wavelength_m / 20:
        raise InputError(
            f"antennas.{name}: the Fourier method needs antennas evenly spaced along a line, in "
            "order; use backprojection"
        )
    return steps_m.mean(axis=0)
