"""The breathing volume, and a breathing rate for each top-down cell, at about 2.5 Hz."""

import functools

import numba
import numpy as np
from threadpoolctl import ThreadpoolController

from twmhar_ros.compiled import cached
from twmhar_ros.imaging.averaging import running_gain

SLOW_RATE_HZ = 2.5
WINDOW_S = 20.0
RECENT_S = 1.5
STEADY_S = 8.0
# A difference over this time passes 0.1 to 0.7 Hz, and forgets a passer-by just as soon.
LAG_S = 1.2
RATE_STEP_BPM = 1.5
RATES_BPM = np.arange(4.5, 44, RATE_STEP_BPM)
# Steps larger than this many times a cell's usual change are someone passing, not a breath.
STEP_LIMIT = 2.5
MIN_SPECTRUM_SAMPLES = 6
TINY_POWER = np.float32(1e-20)


def decimation(frame_rate_hz: float) -> int:
    """How many frames are averaged into each slow sample."""
    return max(1, round(frame_rate_hz / SLOW_RATE_HZ))


class BreathingFilters:
    """Keeps `powers`, `[recent and steady, voxels]`, and a spectral line for each cell."""

    def __init__(self, heights: int, cells: int, frame_rate_hz: float) -> None:
        self._decimation = decimation(frame_rate_hz)
        self._period_s = self._decimation / frame_rate_hz
        self._history = np.zeros((round(WINDOW_S / self._period_s), heights, cells), np.complex64)
        self._sum = np.zeros((heights, cells), np.complex64)
        self._frames = 0
        self._log_steady = np.zeros(heights * cells, np.float32)
        self.powers = np.zeros((2, heights * cells), np.float32)
        self.line_power, self.quality, self.rate_bpm = np.zeros((3, cells), np.float32)

    def update(self, volume: np.ndarray) -> bool:
        """Returns whether the results changed."""
        self._sum += volume.reshape(self._sum.shape)
        self._frames += 1
        count, remainder = divmod(self._frames, self._decimation)
        if remainder:
            return False
        self._history[(count - 1) % len(self._history)] = self._sum * np.float32(
            1 / self._decimation
        )
        self._sum[:] = 0
        if count > 1:
            self._update_powers(count)
        if count >= MIN_SPECTRUM_SAMPLES:
            self._update_lines(count)
        return True

    def _update_powers(self, count: int) -> None:
        lag = min(round(LAG_S / self._period_s), count - 1)
        newest, older = (self._history[(count - 1 - age) % len(self._history)] for age in (0, lag))
        power = np.square(np.abs(newest - older)).ravel() / 2
        recent, steady = self.powers
        recent += running_gain(count - 1, self._period_s, RECENT_S) * (power - recent)
        # A geometric mean, so that a brief echo a million times stronger leaves little trace.
        gain = running_gain(count - 1, self._period_s, STEADY_S)
        self._log_steady += gain * (np.log(power + TINY_POWER) - self._log_steady)
        np.exp(self._log_steady, out=steady)

    # In a caller's own process, BLAS threads would spin between these small products.
    @ThreadpoolController().wrap(limits=1, user_api="blas")
    def _update_lines(self, count: int) -> None:
        length = min(count, len(self._history))
        order = np.arange(count - length, count) % len(self._history)
        steady = self.powers[1].reshape(self._sum.shape)
        steps = _limited_steps(self._history, order, steady)
        spectrum = _spectrum_of_steps(length, self._period_s) @ steps.view(np.float32)
        _find_lines(spectrum, self.line_power, self.quality, self.rate_bpm)


@functools.lru_cache(maxsize=128)
def _spectrum_of_steps(length: int, period_s: float) -> np.ndarray:
    """One matrix that sums steps, removes drift, tapers, and takes cosine and sine parts."""
    time_s = np.arange(length) * period_s
    series = np.tril(np.ones((length, length - 1)), -1)
    taper = np.sin(np.pi * (np.arange(length) + 0.5) / length)
    trend = np.vander(time_s, 2)
    series -= trend @ np.linalg.lstsq(trend * taper[:, None], series * taper[:, None], None)[0]
    phase = 2 * np.pi * RATES_BPM[:, None] / 60 * time_s
    basis = np.concatenate([np.cos(phase), np.sin(phase)]) * taper / taper.sum()
    return (np.sqrt(2) * basis @ series).astype(np.float32)


@cached(numba.njit, fastmath=True, nogil=True, error_model="numpy")
def _limited_steps(history: np.ndarray, order: np.ndarray, steady: np.ndarray) -> np.ndarray:
    """Each cell's changes from sample to sample, at the height where it breathes most."""
    heights, cells = steady.shape
    best = np.zeros(cells, np.uint32)
    limit = steady[0].copy()
    for height in range(1, heights):
        for cell in range(cells):
            if steady[height, cell] > limit[cell]:
                best[cell], limit[cell] = height, steady[height, cell]
    # Cutting the noise's own steps would leave a random walk, which looks like a slow breath.
    limit = (limit + 2 * limit.min()) * np.float32(2 * STEP_LIMIT**2)
    series = np.empty((len(order), cells), np.complex64)
    for sample in range(len(order)):
        volume = history[order[sample]]
        for cell in range(cells):
            series[sample, cell] = volume[best[cell], cell]
    steps = np.empty((len(order) - 1, cells), np.complex64)
    pairs, step_pairs = series.view(np.float32), steps.view(np.float32)
    for sample in range(len(steps)):
        before, after, step = pairs[sample], pairs[sample + 1], step_pairs[sample]
        for cell in range(cells):
            real = after[2 * cell] - before[2 * cell]
            imag = after[2 * cell + 1] - before[2 * cell + 1]
            # The larger the step, the less of it is kept.
            keep = min(np.float32(1), limit[cell] / (real * real + imag * imag + TINY_POWER))
            step[2 * cell], step[2 * cell + 1] = real * keep, imag * keep
    return steps


@cached(numba.njit, fastmath=True, nogil=True, error_model="numpy")
def _find_lines(
    spectrum: np.ndarray, line_power: np.ndarray, quality: np.ndarray, rate_bpm: np.ndarray
) -> None:
    rates, cells = len(RATES_BPM), len(line_power)
    power = np.empty((rates, cells), np.float32)
    total = np.zeros(cells, np.float32)
    peak = np.ones(cells, np.int32)
    line_power[:] = 0
    for rate in range(rates):
        cos, sin, row = spectrum[rate], spectrum[rates + rate], power[rate]
        for cell in range(cells):
            real, imag = 2 * cell, 2 * cell + 1
            row[cell] = cos[real] ** 2 + cos[imag] ** 2 + sin[real] ** 2 + sin[imag] ** 2
            row[cell] += TINY_POWER
            total[cell] += row[cell]
        if 0 < rate < rates - 1:
            for cell in range(cells):
                peak[cell] = rate if row[cell] > line_power[cell] else peak[cell]
                line_power[cell] = max(row[cell], line_power[cell])
    for cell in range(cells):
        below, top, above = (
            power[peak[cell] - 1, cell],
            line_power[cell],
            power[peak[cell] + 1, cell],
        )
        # A peak on the band's edge is the skirt of something outside it.
        inside = top >= max(below, above)
        quality[cell] = (below + top + above) / total[cell] if inside else 0
        low, high = np.sqrt(np.sqrt(below / top)), np.sqrt(np.sqrt(above / top))
        shift = 0.5 * (high - low) / max(2 - low - high, 1e-6) if inside else 0
        rate_bpm[cell] = RATES_BPM[peak[cell]] + RATE_STEP_BPM * shift
