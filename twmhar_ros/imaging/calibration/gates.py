"""A few metres of range need only a few frequencies, which is what makes calibration quick."""

from dataclasses import dataclass

import numpy as np
import scipy.fft

from twmhar_ros.imaging.backprojection import antenna_paths_m
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S, Radar, Sweep


class Profiles:
    """Turns frames into range profiles, with the stated corrections made."""

    def __init__(self, radar: Radar) -> None:
        self._is_mirrored = radar.sweep.phase_sign < 0
        window = np.hanning(radar.sweep.samples + 2)[1:-1]
        self._weights = (window / radar.hardware_response()).astype(np.complex64)

    def __call__(self, frame: np.ndarray) -> np.ndarray:
        return scipy.fft.fft((frame.conj() if self._is_mirrored else frame) * self._weights)


@dataclass(frozen=True)
class Gate:
    """Cuts `bins` out of a profile as a short sweep, in which each echo keeps its whole phase."""

    sweep: Sweep
    bins: int

    @property
    def frequencies_hz(self) -> np.ndarray:
        steps = np.arange(self.bins) / self.bins
        return self.sweep.start_frequency_hz + steps * self.sweep.bandwidth_hz

    @property
    def window(self) -> np.ndarray:
        samples = np.arange(self.bins) * self.sweep.samples / self.bins
        return np.sin(np.pi * (samples + 1) / (self.sweep.samples + 1)) ** 2

    def cut(self, profiles: np.ndarray, first_bin: int) -> np.ndarray:
        kept = profiles.take(first_bin + np.arange(self.bins), axis=-1, mode="wrap")
        return scipy.fft.ifft(np.roll(kept, first_bin, axis=-1))

    def phasors(self, paths_m: np.ndarray) -> np.ndarray:
        """The sweep, on a new last axis, of an echo with each path."""
        turns = np.multiply.outer(paths_m, self.frequencies_hz / SPEED_OF_LIGHT_M_S)
        radians = (2 * np.pi * (turns - np.rint(turns))).astype(np.float32)
        return np.cos(radians) + 1j * np.sin(radians)

    def focused(self, looks: np.ndarray, radar: Radar, places_m: np.ndarray) -> np.ndarray:
        """Undoes, in each look `[tx, rx, bins]`, the paths to its place and back."""
        undo = self.phasors(-antenna_paths_m(radar, places_m).T)
        tx = len(radar.antennas.tx)
        return looks * undo[:, :tx, None] * undo[:, None, tx:]
