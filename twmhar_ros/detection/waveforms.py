"""Breath-like waveforms in a series of slow samples."""

import functools

import numba
import numpy as np

from twmhar_ros.compiled import cached

RATE_STEP_BPM = 1.5
# From 4 to 60 a minute. A line at either end is the skirt of something outside that band.
RATES_BPM = np.arange(2.5, 65, RATE_STEP_BPM)
# Drift is a polynomial of this degree over the window.
TREND_DEGREE = 2
# A breath's rate wanders by about this share of itself within the window.
WANDER_SHARE = 0.12
# A step of this many times a place's usual power is someone passing, and is left out.
STEP_LIMIT = 14.0
CACHED_PLACES = 512
# A breath keeps at least this share of its mean power in each third of the window.
LEAST_THIRD = 0.15


@functools.lru_cache(maxsize=64)
def trends(length: int, degree: int = TREND_DEGREE) -> np.ndarray:
    """Orthonormal rows that span a drift."""
    return np.linalg.qr(np.polynomial.legendre.legvander(np.linspace(-1, 1, length), degree))[0].T


def without(rows: np.ndarray, series: np.ndarray) -> np.ndarray:
    """`series`, with time as its first axis, less its part along orthonormal `rows`."""
    return series - rows.T @ (rows @ series)


def line_pairs(rates_bpm: np.ndarray, period_s: float, removed: np.ndarray) -> np.ndarray:
    """Orthonormal `[2, rates, time]`: each rate's cosine and sine, less the `removed` rows."""
    phase = 2 * np.pi * period_s / 60 * np.outer(np.arange(removed.shape[1]), rates_bpm)
    cos, sin = without(removed, np.cos(phase)), without(removed, np.sin(phase))
    # The larger goes first. What has been all but removed stays small, and is not blown up.
    swap = np.square(sin).sum(axis=0) > np.square(cos).sum(axis=0)
    first, second = np.where(swap, sin, cos), np.where(swap, cos, sin)
    least = 0.02 * np.sqrt(len(phase))
    first /= np.maximum(np.linalg.norm(first, axis=0), least)
    second -= first * (first * second).sum(axis=0)
    second /= np.maximum(np.linalg.norm(second, axis=0), least)
    return np.stack([first.T, second.T])


@functools.lru_cache(maxsize=8)
def usual_pairs(
    length: int, period_s: float, rates: int, first_bpm: float, step_bpm: float
) -> np.ndarray:
    """`line_pairs` for evenly spaced rates, with only the drift removed."""
    return line_pairs(first_bpm + step_bpm * np.arange(rates), period_s, trends(length))


def line_energies(pairs: np.ndarray, series: np.ndarray) -> np.ndarray:
    """`[rates, places]`: the energy of the best real sinusoid in complex `[time, places]`.

    A chest goes back and forth along one line, so its waveform is real whatever the echo's phase.
    """
    parts = pairs.reshape(-1, len(series)).astype(np.float32) @ series.view(np.float32)
    return _best_phase(parts.reshape(2, -1, parts.shape[1]))


def strongest_lines(pairs: np.ndarray, series: np.ndarray) -> np.ndarray:
    """Each place's largest line energy. A few places at a time stay in the CPU's cache."""
    starts, pairs = range(0, series.shape[1], CACHED_PLACES), pairs.astype(np.float32)
    return np.concatenate(
        [line_energies(pairs, series[:, at : at + CACHED_PLACES]).max(axis=0) for at in starts]
    )


def principal(series: np.ndarray) -> np.ndarray:
    """A complex series' extent along its longest axis."""
    return (series * np.exp(-0.5j * np.angle(np.square(series).sum()))).real


def waveform_at(
    series: np.ndarray, rate_bpm: float, period_s: float, removed: np.ndarray, energy: float
) -> np.ndarray:
    """The unit real waveform near that rate. It may wander as far as its `energy` can show."""
    resolution_bpm = 60 / (len(series) * period_s)
    reach_bpm = max(resolution_bpm, WANDER_SHARE * rate_bpm) * (0.3 + 0.7 * min(1, energy / 100))
    rates_bpm = rate_bpm + np.linspace(-reach_bpm, reach_bpm, 7)
    phase = 2 * np.pi * period_s / 60 * np.outer(np.arange(len(series)), rates_bpm)
    band = without(removed, np.hstack([np.cos(phase), np.sin(phase)]))
    axes, sizes, _ = np.linalg.svd(band, full_matrices=False)
    # Each axis is kept as far as a line of this energy would stand above the noise in it.
    expected = energy * np.square(sizes) / np.square(sizes).sum()
    kept = np.minimum(expected / (expected + 1), np.square(sizes / sizes[0]) / 0.01)
    waveform = axes @ principal(kept * (axes.T @ series))
    return waveform / (np.linalg.norm(waveform) + 1e-30)


def lasts(waveform: np.ndarray) -> bool:
    thirds = [np.var(part) for part in np.array_split(waveform, 3)]
    return bool(min(thirds) > LEAST_THIRD * np.mean(thirds))


def warm_kernels() -> None:
    series = calmed(np.ones((4, 2), np.complex64), np.arange(4), np.float32(1))
    line_energies(np.ones((2, 1, 4)), series)


@cached(numba.njit, fastmath=True, nogil=True, error_model="numpy")
def _best_phase(parts: np.ndarray) -> np.ndarray:
    _, rates, values = parts.shape
    energies = np.empty((rates, values // 2), np.float32)
    for rate in range(rates):
        cos, sin, row = parts[0, rate], parts[1, rate], energies[rate]
        for place in range(values // 2):
            real, imag = 2 * place, 2 * place + 1
            first, second = cos[real] ** 2 + cos[imag] ** 2, sin[real] ** 2 + sin[imag] ** 2
            cross, half = cos[real] * sin[real] + cos[imag] * sin[imag], np.float32(0.5)
            spread = np.sqrt((half * (first - second)) ** 2 + cross**2)
            row[place] = half * (first + second) + spread
    return energies


@cached(numba.njit, fastmath=True, nogil=True, error_model="numpy")
def calmed(ring: np.ndarray, order: np.ndarray, scale: np.float32) -> np.ndarray:
    """The samples `ring[order]` times `scale`, from nothing and with passers-by left out."""
    places, one = ring.shape[1], np.float32(1)
    pairs = ring.view(np.float32)
    usual = np.zeros(places, np.float32)
    powers = np.empty((len(order), places), np.float32)
    for sample in range(1, len(order)):
        before, after, power = pairs[order[sample - 1]], pairs[order[sample]], powers[sample]
        for place in range(places):
            real = scale * (after[2 * place] - before[2 * place])
            imag = scale * (after[2 * place + 1] - before[2 * place + 1])
            power[place] = real * real + imag * imag
            # A mean of low powers, which a brief echo a million times stronger hardly moves.
            usual[place] += one / np.sqrt(np.sqrt(power[place] + one))
    for place in range(places):
        usual[place] = np.float32(STEP_LIMIT) * (np.float32(len(order) - 1) / usual[place]) ** 4
    series = np.zeros((len(order), 2 * places), np.float32)
    for sample in range(1, len(order)):
        before, after, power = pairs[order[sample - 1]], pairs[order[sample]], powers[sample]
        last, row = series[sample - 1], series[sample]
        for place in range(places):
            kept = scale * min(one, usual[place] / (power[place] + one))
            real, imag = 2 * place, 2 * place + 1
            row[real] = last[real] + kept * (after[real] - before[real])
            row[imag] = last[imag] + kept * (after[imag] - before[imag])
    return series.view(np.complex64)
