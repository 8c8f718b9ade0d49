"""Pulsed radars give range profiles. A profile's spectrum is the sweep that it would have given."""

import math
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from threadpoolctl import ThreadpoolController

from twmhar_ros.errors import InputError
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S, Radar
from twmhar_ros.radar.formats.capture import Capture, described

MAX_CONVERSION_VALUES = 1 << 24
# Room past the last bin, so that its skirt does not wrap round onto the first.
SPARE_REACH = 1.25


def profile_capture(
    profiles: Callable[[], Iterator[np.ndarray]],
    ranges_m: np.ndarray,
    radar: Radar,
    times_s: np.ndarray,
    carrier_hz: float = 0.0,
    notes: Sequence[str] = (),
) -> Capture:
    """For one channel. `carrier_hz` is what the profiles were mixed down from."""
    conversion = profile_conversion(ranges_m, radar, carrier_hz)

    def frames() -> Iterator[np.ndarray]:
        return (to_sweeps(profile[None, None], conversion) for profile in profiles())

    return Capture(radar, len(times_s), frames, times_s, notes)


def pulsed_radar(
    centre_hz: float, bandwidth_hz: float, ranges_m: np.ndarray, frame_rate_hz: float
) -> Radar:
    """Watches the ranges that were sampled."""
    resolution_m = SPEED_OF_LIGHT_M_S / (2 * bandwidth_hz)
    sweep = {
        "start_frequency_hz": round(centre_hz - bandwidth_hz / 2),
        "bandwidth_hz": round(bandwidth_hz),
        "samples": 16 * math.ceil(SPARE_REACH * max(ranges_m.max() / resolution_m, 1) / 16),
        "waveform": "pulsed",
    }
    return described(sweep, frame_rate_hz, ranges_m=(ranges_m.min(), ranges_m.max()))


def profile_conversion(ranges_m: np.ndarray, radar: Radar, carrier_hz: float) -> np.ndarray:
    """The matrix, `[bins, samples]`, for bins at increasing ranges."""
    sweep = radar.sweep
    if len(ranges_m) < 2:
        raise InputError("holds fewer than two range bins")
    if len(ranges_m) * sweep.samples > MAX_CONVERSION_VALUES:
        raise InputError(
            f"{len(ranges_m)} bins x {sweep.samples} samples is past the limit of "
            f"{MAX_CONVERSION_VALUES}"
        )
    widths_m = np.gradient(ranges_m)
    held_hz = SPEED_OF_LIGHT_M_S / (2 * np.median(widths_m))
    if sweep.bandwidth_hz > 1.01 * held_hz:
        raise InputError(
            f"bins of {np.median(widths_m):g} m hold c / (2 x bin) = {held_hz:.3g} Hz, less than "
            "sweep.bandwidth_hz"
        )
    # Bins past the sweep's reach would fold back onto near ones, and negative ones onto far ones.
    within = (ranges_m < sweep.max_range_m) & (ranges_m > radar.area.x_m[1] - sweep.max_range_m)
    turns = 2 * np.outer(ranges_m, sweep.frequencies_hz - carrier_hz) / SPEED_OF_LIGHT_M_S
    weights = within * widths_m / np.median(widths_m)
    return weights[:, None] * np.exp(2j * np.pi * turns)


# BLAS threads would spend longer waiting on each other than on so small a product.
@ThreadpoolController().wrap(limits=1, user_api="blas")
def to_sweeps(profiles: np.ndarray, conversion: np.ndarray) -> np.ndarray:
    return (profiles.conj() @ conversion).astype(np.complex64)
