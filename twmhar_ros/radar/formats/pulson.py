"""Time Domain's PulsON P400 to P440: the MRM tool's log, or the structs made of it in MATLAB."""

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S, Radar
from twmhar_ros.radar.formats import matlab
from twmhar_ros.radar.formats.capture import Capture, Hints, chosen
from twmhar_ros.radar.formats.profiles import profile_capture, pulsed_radar
from twmhar_ros.radar.stamps import rate_of

CENTRE_HZ, BANDWIDTH_HZ = 3.95e9, 1.7e9
STEP_S = 1e-6 / 2**19
# Scan times count from before the pulse leaves the antenna. Surveys give 9.7 and 10.2 ns.
RANGE_ZERO_S = 10e-9
RAW, BAND_PASSED = 1, 2
SCAN_TAG = "MrmFullScanInfo"
SEPARATOR = re.compile(r"[,;\t]")
FIRST_SAMPLE_COLUMN = 16
HEAD_BYTES = 1 << 14


class Scan(NamedTuple):
    source: int
    antenna: int
    filtering: int
    clock_ms: int
    start_ps: int
    steps: int
    bins: int


COLUMNS = (3, 13, 12, 4, 9, 11, 15)
FIELDS = ("srcID", "antID", "Nfilt", "Tstmp", "Tstrt", "Nbin", "Nscn")


def recognises(path: Path) -> bool:
    if path.suffix.lower() == ".mat":
        return _struct_name(path) is not None
    if path.suffix.lower() not in (".csv", ".txt", ".log"):
        return False
    with open(path, "rb") as file:
        head = file.read(HEAD_BYTES)
    return SCAN_TAG.encode() in head or b"ScanStartPs" in head


def read(path: Path, radar: Radar | None, hints: Hints) -> Capture:
    scans, profiles, notes = (_struct if path.suffix.lower() == ".mat" else _log)(path)
    wanted = _one_kind(scans, hints.key)
    first, *rest = itertools.compress(scans, wanted)
    # The radio's own clock is steadier than the host's. It has 32 bits.
    clock_ms = np.unwrap([scan.clock_ms for scan in (first, *rest)], period=2**32)
    times_s = (clock_ms - clock_ms[0]) / 1000
    first_bin_m = hints.first_bin_m
    if first_bin_m is None:
        first_bin_m = (first.start_ps * 1e-12 - RANGE_ZERO_S) * SPEED_OF_LIGHT_M_S / 2
        notes.append(
            f"the first bin is taken to be at {first_bin_m:.2f} m, as with the kit's own antennas; "
            "with other cables, state --first-bin-m"
        )
    ranges_m = first_bin_m + np.arange(first.bins) * first.steps * STEP_S * SPEED_OF_LIGHT_M_S / 2
    radar = radar or pulsed_radar(
        CENTRE_HZ, BANDWIDTH_HZ, ranges_m, hints.frame_rate_hz or rate_of(times_s)
    )
    return profile_capture(
        lambda: itertools.compress(profiles(), wanted), ranges_m, radar, times_s, notes=notes
    )


Contents = tuple[list[Scan], Callable[[], Iterator[np.ndarray]], list[str]]


def _one_kind(scans: list[Scan], key: str | None) -> list[bool]:
    """A log may hold several radios and settings, and each scan filtered in several ways."""
    kinds = [scan._replace(filtering=0, clock_ms=0) for scan in scans]
    numbers = {kind: number for number, kind in enumerate(dict.fromkeys(kinds), start=1)}
    names = [f"radio{kind.source}-setting{numbers[kind]}" for kind in kinds]
    name = chosen(sorted(set(names)), key, "scans")
    for filtering in (RAW, BAND_PASSED):
        wanted = [(a, b.filtering) == (name, filtering) for a, b in zip(names, scans, strict=True)]
        if any(wanted):
            return wanted
    raise InputError("holds only motion-filtered scans, which lack still people; log raw scans")


def _log(path: Path) -> Contents:
    scans, cut_line = [], None
    for number, cells, whole in _scan_lines(path):
        if cut_line:
            raise InputError(f"line {cut_line} holds fewer samples than it says")
        samples = len(cells) - FIRST_SAMPLE_COLUMN
        if not whole or samples < 1 or samples < int(cells[COLUMNS[-1]]):
            cut_line = number
        else:
            scans.append(Scan(*(int(cells[column]) for column in COLUMNS)))

    def profiles() -> Iterator[np.ndarray]:
        for scan, (_, cells, _) in zip(scans, _scan_lines(path), strict=False):
            yield np.array(cells[FIRST_SAMPLE_COLUMN:][: scan.bins], float)

    notes = [f"is cut short in line {cut_line}, which is left out"] if cut_line else []
    return scans, profiles, notes


def _scan_lines(path: Path) -> Iterator[tuple[int, list[str], bool]]:
    """Each with its number, and whether it has its end."""
    with open(path, encoding="latin-1") as file:
        for number, line in enumerate(file, start=1):
            if SCAN_TAG in line and "ScanStartPs" not in line:
                cells = SEPARATOR.split(line.replace('"', "").rstrip(",; \t\n"))
                yield number, cells, line.endswith("\n")


def _struct_name(path: Path) -> str | None:
    names = [name for name in matlab.arrays(path) if name.endswith(".Tstmp")]
    return names[0].removesuffix(".Tstmp") if names else None


def _struct(path: Path) -> Contents:
    name, arrays = _struct_name(path), matlab.arrays(path)
    columns = (np.ravel(arrays[f"{name}.{field}"]).astype(int).tolist() for field in FIELDS)
    scans = list(itertools.starmap(Scan, zip(*columns, strict=True)))
    if f"{name}.scn" not in arrays:
        raise InputError(f"the scans in {name}.scn are missing, or not all of one length")
    return scans, lambda: iter(np.reshape(arrays[f"{name}.scn"], (len(scans), -1))), []
