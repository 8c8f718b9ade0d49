"""A breathing rate from the chest's displacement, which is the same at every wavelength."""

from typing import NamedTuple

import numpy as np

from twmhar_ros.detection import waveforms as wf
from twmhar_ros.detection.history import power_of

MIN_OBSERVED_S = 12.0
RATES_BPM = np.arange(2.5, 66, 0.1)
BAND_BPM = (3.7, 62.0)
DEEPEST_BREATH_M = 0.015
# An echo that turns by less than this moves along a line, as far as noise lets one tell.
STRAIGHT_RAD = 1.0
# A line is at most this wide against its length, in power. An arc is wider.
STRAIGHT_WIDTH = 0.04
# Of the displacement's power above the noise, a breath has this share at its rate and twice that.
# Sway passes for a breath of few cycles more easily, so the share depends on how many were seen.
CYCLES, MIN_SHARES = (1.5, 4.0), (0.97, 0.6)
# Sway is mostly slower than this, so slower lines count for less when the strongest is chosen.
USUAL_BPM = 15.0
# What is this much slower than a breath is sway, and may be this much stronger without harm.
SWAY_RATE_SHARE, SWAY_POWER = 0.55, 3.0
MIN_ENERGY = 19.0
# A step this many times the usual one is a twitch or a slipped turn of the phase.
STEP_LIMIT = 4.0


class Breath(NamedTuple):
    rate_bpm: float
    trace: tuple[float, ...]


def is_short_arc(wavelength_m: float) -> bool:
    """Whether even a deep breath turns its echo so little."""
    return 4 * np.pi * DEEPEST_BREATH_M / wavelength_m < STRAIGHT_RAD


def displacement(series: np.ndarray, wavelength_m: float) -> tuple[np.ndarray, float]:
    """The arc that an echo has travelled about the still clutter, and the noise left beside it.

    The arc is the unwrapped phase times the radius. A short arc is a line, whatever its radius.
    """
    series = series - series.mean()
    along = wf.principal(series)
    across = float(power_of(series).sum() - np.square(along).sum())
    is_short = is_short_arc(wavelength_m)
    if is_short or across - len(series) < STRAIGHT_WIDTH * np.square(along).sum():
        return along, across if is_short else 0.0
    # The circle that fits best: |z|^2 is linear in z about its centre.
    terms = np.column_stack([2 * series.real, 2 * series.imag, np.ones(len(series))])
    around = series - complex(*np.linalg.lstsq(terms, power_of(series), rcond=None)[0][:2])
    return np.unwrap(np.angle(around)) * np.abs(around).mean(), 0.0


def breath_in(series: np.ndarray, period_s: float, wavelength_m: float) -> Breath | None:
    """`series` is one place's slow samples, in units of the noise. None unless the rate is sure."""
    span_s = len(series) * period_s
    if span_s < MIN_OBSERVED_S:
        return None
    arc, across = displacement(series, wavelength_m)
    steps = np.diff(arc, prepend=arc[0])
    limit = STEP_LIMIT * np.median(np.abs(steps))
    trends = wf.trends(len(arc))
    arc = wf.without(trends, np.cumsum(steps.clip(-limit, limit)))
    rates_bpm = RATES_BPM[30 / period_s > RATES_BPM]
    pairs = wf.usual_pairs(len(arc), period_s, len(rates_bpm), RATES_BPM[0], 0.1)
    energies = np.square(pairs @ arc).sum(axis=0)
    best = np.argmax(energies * np.minimum(rates_bpm, USUAL_BPM) ** 1.5)
    # Its own peak lies a little below the weighted one.
    while best and energies[best - 1] > energies[best]:
        best -= 1
    rate_bpm, energy = float(rates_bpm[best]), float(energies[best])
    cycles = rate_bpm * span_s / 60
    if not BAND_BPM[0] < rate_bpm < BAND_BPM[1] or cycles < CYCLES[0] or energy < MIN_ENERGY:
        return None
    share = _breath_share(arc, across, rate_bpm, energy, period_s)
    if share < np.interp(cycles, CYCLES, MIN_SHARES):
        return None
    return Breath(round(rate_bpm, 1), tuple((arc / np.abs(arc).max()).round(2).tolist()))


def _breath_share(
    arc: np.ndarray, across: float, rate_bpm: float, energy: float, period_s: float
) -> float:
    samples = len(arc)
    degree = int(2 * SWAY_RATE_SHARE * rate_bpm * samples * period_s / 60)
    removed = wf.trends(samples, max(wf.TREND_DEGREE, degree))
    rest = wf.without(removed, arc)
    sway, breath = arc @ arc - rest @ rest, 0.0
    for harmonic in (1, 2):
        waveform = wf.waveform_at(rest + 0j, harmonic * rate_bpm, period_s, removed, energy)
        breath += (waveform @ rest) ** 2
        # A breath that stops or starts within the window has a line at some other rate.
        if harmonic == 1 and not wf.lasts(waveform):
            return 0.0
        rest, removed = wf.without(waveform[None], rest), np.vstack([removed, waveform])
    # A chest moves along one line. What lies across it, beyond the noise, is restlessness.
    noise = samples / 2 + 2 * np.sqrt(samples / 2)
    other = max(0, rest @ rest - noise) + max(0, across - noise)
    return float(breath / (breath + other + max(0, sway - SWAY_POWER * breath)))
