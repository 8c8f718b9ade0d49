"""Novelda's XeThru: baseband records as I and Q or as power and phase, and the X4's raw floats."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S, Radar
from twmhar_ros.radar.formats.capture import Capture, Hints
from twmhar_ros.radar.formats.profiles import profile_capture, pulsed_radar

GEOMETRY = ("bins", "bin_m", "sampling_hz", "carrier_hz", "first_bin_m")
BASEBAND_HEADER = np.dtype(
    [("counter", "<u4"), ("bins", "<u4"), *((name, "<f4") for name in GEOMETRY[1:])]
)
FLOATS_HEADER = np.dtype([("content", "<u4"), ("counter", "<u4"), ("values", "<u4")])
X4_SAMPLING_HZ, X4_DECIMATION = 23.328e9, 8
X4_CARRIERS_HZ = np.array([7.29e9, 8.748e9])
# The X4M200 and X4M300, which write baseband records, have no other rate.
X4_MODULE_RATE_HZ = 17.0
# The pulse is 1.4 GHz wide at -10 dB, and the window in imaging narrows what it is given.
BANDWIDTH_HZ = 1.8e9


def recognises(path: Path) -> bool:
    return path.suffix.lower() == ".dat"


def read(path: Path, radar: Radar | None, hints: Hints) -> Capture:
    is_floats = "datafloat" in path.name.lower()
    records, notes = _records(path, FLOATS_HEADER if is_floats else BASEBAND_HEADER)
    header, first = records["header"][0], records["values"][0]
    if is_floats:
        bin_m, carrier_hz, mixed_down = _float_geometry(first, hints)
        first_bin_m = hints.first_bin_m
    else:
        bin_m, carrier_hz, mixed_down = float(header["bin_m"]), float(header["carrier_hz"]), True
        first_bin_m = header["first_bin_m"] if hints.first_bin_m is None else hints.first_bin_m
    rate_hz = hints.frame_rate_hz or (radar and radar.frame_rate_hz)
    if not rate_hz and not is_floats and np.isclose(carrier_hz, X4_CARRIERS_HZ).any():
        rate_hz = X4_MODULE_RATE_HZ
        notes.append(
            f"holds no frame rate, so the X4M200's and X4M300's {rate_hz:g} a second is taken; "
            "for any other source, state --frame-rate-hz"
        )
    if not rate_hz or first_bin_m is None:
        missing = {"--frame-rate-hz": not rate_hz, "--first-bin-m": first_bin_m is None}
        raise InputError(f"does not say {' or '.join(k for k in missing if missing[k])}; state it")
    bins = len(first) // 2 if mixed_down else len(first)
    is_polar = mixed_down and first[:bins].min() >= 0 and np.abs(first[bins:]).max() <= 3.1416

    def profiles() -> Iterator[np.ndarray]:
        for values in records["values"]:
            one, other = values[:bins], values[bins:]
            if is_polar:
                yield np.sqrt(one) * np.exp(1j * other)
            else:
                yield one + 1j * other if mixed_down else values

    ranges_m = float(first_bin_m) + bin_m * np.arange(bins)
    radar = radar or pulsed_radar(carrier_hz, BANDWIDTH_HZ, ranges_m, rate_hz)
    counters = np.unwrap(records["header"]["counter"].astype(float), period=2**32)
    times_s = (counters - counters[0]) / rate_hz
    return profile_capture(profiles, ranges_m, radar, times_s, carrier_hz * mixed_down, notes)


def _records(path: Path, header_type: np.dtype) -> tuple[np.ndarray, list[str]]:
    size, headers = path.stat().st_size, np.fromfile(path, header_type, 1)
    if not len(headers):
        raise InputError(f"is cut short: it holds only {size} bytes")
    is_floats = header_type == FLOATS_HEADER
    values = int(headers["values"][0]) if is_floats else 2 * int(headers["bins"][0])
    plausible = is_floats or (1e-3 < headers["bin_m"][0] < 1 < headers["carrier_hz"][0] / 1e9)
    if not plausible or not 2 < values < 1 << 16:
        raise InputError(
            "does not start with a XeThru baseband record; is it another kind of .dat?"
        )
    record = np.dtype([("header", header_type), ("values", "<f4", values)])
    count, spare = divmod(size, record.itemsize)
    if not count:
        raise InputError(f"is cut short: it holds {size} bytes of a frame's {record.itemsize}")
    records = np.memmap(path, record, "r", shape=count)
    for name in ("values",) if is_floats else GEOMETRY:
        changed = records["header"][name] != headers[name]
        if changed.any():
            raise InputError(f"its {name} changes at frame {changed.argmax()}")
    return records, [f"is cut short after {count} frames"] if spare else []


def _float_geometry(values: np.ndarray, hints: Hints) -> tuple[float, float, bool]:
    """The bin, the carrier, and whether the chip mixed down: if not, the carrier shows."""
    bin_m = SPEED_OF_LIGHT_M_S / (2 * X4_SAMPLING_HZ)
    power = np.abs(np.fft.rfft(values - values.mean())) ** 2
    frequencies_hz = np.fft.rfftfreq(len(values), 1 / X4_SAMPLING_HZ)
    near = np.abs(frequencies_hz - X4_CARRIERS_HZ[:, None]) < BANDWIDTH_HZ / 2
    shares = near @ power / power.sum()
    if shares.max() > 0.5:
        return bin_m, hints.carrier_hz or X4_CARRIERS_HZ[shares.argmax()], False
    if not hints.carrier_hz:
        raise InputError(
            "holds baseband with no settings; state --carrier-hz (7.29e9 or 8.748e9), "
            "--frame-rate-hz and --first-bin-m"
        )
    return bin_m * X4_DECIMATION, hints.carrier_hz, True
