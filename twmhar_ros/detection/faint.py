"""Breaths too faint for one window, found by adding up the windows of several minutes."""

import numpy as np
from scipy.ndimage import uniform_filter1d
from scipy.special import gammaincc, gammainccinv

from twmhar_ros.detection import waveforms as wf
from twmhar_ros.detection.detections import BODY_M
from twmhar_ros.detection.history import EchoHistory
from twmhar_ros.detection.rhythms import CLEAR_ENERGY, FAINTEST_ENERGY, Cause, Rhythm, Window

MAX_WINDOWS = 15
# One window may add this much, so that it takes several to make a person.
MOST_FROM_A_WINDOW = 14.0
# A place with this many times the noise's energy was disturbed, and its count starts again.
DISTURBED_RATIO = 3.0
# A rate that wanders is caught by summing this many lines, each two steps from the next.
WANDER_LINES = 3
SAME_RATE_BPM = 3.1
MAX_RHYTHMS = 6


class FaintRhythms:
    """Windows do not overlap, so under noise alone each sum follows a gamma distribution."""

    def __init__(self, history: EchoHistory) -> None:
        self._history = history
        self._sums: np.ndarray | None = None
        self._next_count = len(history.ring)
        self.windows = 0.0
        self.rhythms: list[Rhythm] = []

    def update(self, window: Window) -> None:
        history = self._history
        if history.count < self._next_count:
            return
        self._next_count = history.count + len(history.ring)
        # What one window shows clearly is taken out, and its ghosts with it.
        clear = [each for each in window.rhythms if each.energy > 2 * CLEAR_ENERGY]
        removed = np.vstack(
            [window.removed, *(e.waveform for e in clear if e.waveform is not None)]
        )
        removed = np.linalg.qr(removed.T)[0].T
        pairs = wf.line_pairs(window.rates_bpm, history.period_s, removed)
        parts = pairs.astype(np.float32) @ window.series.view(np.float32)
        energies = np.square(parts, out=parts).sum(axis=0)
        energies = energies[:, ::2] + energies[:, 1::2]
        level = energies.mean(axis=0) / 2
        steady = np.broadcast_to(window.noise, history.grid.volume_shape).ravel()
        energies /= np.maximum(np.maximum(level / 1.4, steady), 1)
        self._level_out(energies)
        np.minimum(energies, MOST_FROM_A_WINDOW, out=energies)
        kept = min(1, (MAX_WINDOWS - 1) / max(self.windows, 1))
        self._sums = energies if self._sums is None else np.float32(kept) * self._sums + energies
        self.windows = kept * self.windows + 1
        self._sums[:, level > DISTURBED_RATIO * steady] = 2 * self.windows
        self.rhythms = self._found(self._sums, window.rates_bpm) if self.windows > 1 else []

    def _level_out(self, energies: np.ndarray) -> None:
        """A passer-by leaves a haze at some rates and ranges, where a chest is at one spot."""
        volumes = energies.reshape(-1, *self._history.grid.volume_shape)
        if volumes.shape[-1] > 1:
            depth = self._history.cells_across(BODY_M)[0]
            haze = uniform_filter1d(volumes.mean(axis=(1, 3)), depth) / 2
            volumes /= np.maximum(haze, 1)[:, None, :, None]

    def _found(self, sums: np.ndarray, rates_bpm: np.ndarray) -> list[Rhythm]:
        history, wide = self._history, sums.copy()
        wide[2:-2] += sums[:-4] + sums[4:]
        candidates = []
        for values, shape in ((sums, 2 * self.windows), (wide, 2 * WANDER_LINES * self.windows)):
            voxels = values.argmax(axis=1)
            best = values[np.arange(len(values)), voxels].astype(float)
            # As the energy that is equally rare in one window, so that one scale serves both.
            energies = gammainccinv(1.5, np.maximum(gammaincc(shape, best), 1e-100))
            candidates += list(zip(energies, rates_bpm, voxels, best - shape, strict=True))[1:-1]
        rhythms: list[Rhythm] = []
        for energy, rate_bpm, voxel, excess in sorted(candidates, reverse=True):
            # The rest at one rate are the ghosts of the strongest.
            is_new = all(abs(rate_bpm - each.rate_bpm) > SAME_RATE_BPM for each in rhythms)
            if energy > FAINTEST_ENERGY and is_new and len(rhythms) < MAX_RHYTHMS:
                z, x, y = map(int, np.unravel_index(voxel, history.grid.volume_shape))
                position_m = np.append(history.places_m[x, y], history.grid.centres_m(2)[z])
                power = excess / self.windows / len(history.ring) * history.sample_noise_power
                rhythms.append(
                    Rhythm(
                        Cause.BREATH,
                        (z, x, y),
                        position_m,
                        float(rate_bpm),
                        energy,
                        power=power,
                        prominence=energy,
                    )
                )
        return rhythms
