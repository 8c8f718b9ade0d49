"""Other people's software doing our jobs, for the tests and the benchmark."""

from collections.abc import Callable

import numpy as np
from skradar.process import backprojection, range_compress_FMCW
from xwr.rsp.numpy import RSPNumpy

from twmhar_ros.imaging.fourier import ANGLE_OVERSAMPLING, RANGE_OVERSAMPLING
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S, Radar

OVERSAMPLING = 8


def scikit_radar_volume(radar: Radar, grid: Grid, sweeps: np.ndarray) -> np.ndarray:
    """scikit-radar knows nothing of walls."""
    tx, rx, samples = radar.frame_shape
    span_hz = radar.sweep.step_hz * (samples - 1)
    profiles, paths_m = range_compress_FMCW(sweeps, np.ones(samples), span_hz, OVERSAMPLING)
    voxels_m = grid.voxels_m().reshape(-1, 3)
    *antenna_indices, voxel_indices = np.indices((tx, rx, len(voxels_m))).reshape(3, -1)
    antennas_m = np.transpose(radar.antennas.tx), np.transpose(radar.antennas.rx)
    wavenumber = 2 * np.pi * radar.sweep.start_frequency_hz / SPEED_OF_LIGHT_M_S
    volume = backprojection(
        *voxels_m.T,
        antennas_m,
        antenna_indices,
        voxel_indices,
        profiles,
        paths_m,
        wavenumber,
        samples,
    )
    return volume.reshape(grid.volume_shape)


class _TransmittersByReceivers(RSPNumpy):
    def mimo_virtual_array(self, rd: np.ndarray) -> np.ndarray:
        return rd


def xwr_spectrum(radar: Radar) -> Callable[[np.ndarray], np.ndarray]:
    """From sweeps to `[elevation, azimuth, range]`, padded as our Fourier option pads them."""
    tx, rx, samples = radar.frame_shape
    transform = _TransmittersByReceivers(
        size={
            "elevation": ANGLE_OVERSAMPLING * tx,
            "azimuth": ANGLE_OVERSAMPLING * rx,
            "range": RANGE_OVERSAMPLING * samples,
        }
    )
    return lambda sweeps: transform(sweeps[None, None])[0, 0]
