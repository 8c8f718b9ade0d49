"""Finds the cable delay and each channel's gain and phase from a reflector at a known place."""

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.backprojection import antenna_paths_m
from twmhar_ros.imaging.calibration.errors import channel_corrections
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S, Corrections, Radar

OVERSAMPLING = 64
MIN_PEAK_DB = 15.0
DRIFT_SHARE = 1e-4


def calibrate(
    radar: Radar, scene: np.ndarray, empty: np.ndarray, place_m: np.ndarray
) -> tuple[Corrections, float]:
    """From mean frames with and without the reflector. Also gives its strength in dB."""
    sweep, tx = radar.sweep, len(radar.antennas.tx)
    legs_m = antenna_paths_m(radar, place_m[None])[:, 0]
    paths_m = legs_m[:tx, None] + legs_m[tx:]
    window = np.hanning(sweep.samples + 2)[1:-1]
    both = np.stack([scene - empty, empty])
    echo, clutter = both if sweep.phase_sign > 0 else both.conj()
    # What is left after undoing the ideal echo is the hardware's own response.
    undo = window * np.exp(
        -2j * np.pi * paths_m[..., None] * sweep.frequencies_hz / SPEED_OF_LIGHT_M_S
    )
    response = echo * undo
    bins = OVERSAMPLING * sweep.samples
    power = np.zeros(bins)
    for channel in response.reshape(-1, sweep.samples):
        power += np.abs(np.fft.fft(channel, bins)) ** 2
    delays_s = np.fft.fftfreq(bins, sweep.step_hz)
    # Real samples have a mirror image at the negative of the whole path.
    whole_s = (delays_s + paths_m.mean() / SPEED_OF_LIGHT_M_S) % (1 / sweep.step_hz)
    peak = np.where(whole_s < 2 * sweep.max_range_m / SPEED_OF_LIGHT_M_S, power, 0).argmax()
    undelay = np.exp(-2j * np.pi * sweep.frequencies_hz * delays_s[peak])
    # Drift leaves a faint copy of the strongest clutter, which must not pass for the reflector.
    rest = np.median(power) + DRIFT_SHARE * np.sum(np.abs(clutter * undo @ undelay) ** 2)
    peak_db = float(10 * np.log10((power[peak] + 1e-300) / (rest + 1e-300)))
    if peak_db < MIN_PEAK_DB:
        raise InputError(
            f"the reflector stands only {peak_db:.0f} dB above the rest, and {MIN_PEAK_DB:.0f} dB "
            "are needed"
        )
    gains = response @ undelay * np.outer(legs_m[:tx], legs_m[tx:])
    return channel_corrections(gains, float(delays_s[peak])), peak_db
