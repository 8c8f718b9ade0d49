"""What every reader takes and gives."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.dca1000.orders import Order
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S, Radar

# No maker's file says where the radar stood, or which part of its view matters.
HEIGHT_M = 1.0
NEAREST_M = 0.3
FARTHEST_M = 15.5
HALF_WIDTH_M = 3.0
# A receiver's filters cut off the last of a sweep's reach.
USABLE_REACH = 0.9


@dataclass(frozen=True)
class Hints:
    """What the user states about a file. Each is the option of the same name."""

    settings: Path | None = None
    board: str | None = None
    order: Order | None = None
    loops: int | None = None
    unchecked: bool = False
    key: str | None = None
    axes: tuple[str, ...] = ()
    frame_rate_hz: float | None = None
    bin_m: float | None = None
    first_bin_m: float | None = None
    carrier_hz: float | None = None


@dataclass(frozen=True)
class Capture:
    radar: Radar
    count: int
    # Starts at the first frame on each call, and holds few at a time.
    frames: Callable[[], Iterator[np.ndarray]]
    times_s: np.ndarray | None = None
    # What was assumed or left out, for the user to read.
    notes: Sequence[str] = ()

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[np.ndarray]:
        return self.frames()


class Reader(Protocol):
    def recognises(self, path: Path) -> bool: ...

    def read(self, path: Path, radar: Radar | None, hints: Hints) -> Capture:
        """`radar` replaces the file's own description."""


def described(
    sweep: dict[str, Any],
    frame_rate_hz: float,
    tx_m: Sequence[Sequence[float]] = ((0, 0),),
    rx_m: Sequence[Sequence[float]] = ((0, 0),),
    ranges_m: tuple[float, float] | None = None,
    **more: Any,
) -> Radar:
    """A small radar that watches all that it reaches. Antennas are (left, up) on its board."""
    if not sweep["bandwidth_hz"] > 0:
        raise InputError("its settings give a sweep that does not rise in frequency")
    if ranges_m is None:
        resolution_m = SPEED_OF_LIGHT_M_S / (2 * sweep["bandwidth_hz"])
        bins = sweep["samples"] / (2 if sweep.get("sample_type") == "real" else 1)
        # The first bins hold the converter's offset.
        ranges_m = 2 * resolution_m, USABLE_REACH * bins * resolution_m
    near_m = NEAREST_M if ranges_m[0] < NEAREST_M < ranges_m[1] / 2 else max(ranges_m[0], 0.01)
    far_m = min(ranges_m[1], near_m + FARTHEST_M)
    side_m = round(min(HALF_WIDTH_M, far_m / 2), 2)
    antennas = {
        name: [(0, round(left_m, 6), round(HEIGHT_M + up_m, 6)) for left_m, up_m in places_m]
        for name, places_m in (("tx", tx_m), ("rx", rx_m))
    }
    area = {
        "x_m": (math.ceil(100 * near_m) / 100, math.floor(100 * far_m) / 100),
        "y_m": (-side_m, side_m),
        "z_m": (0, 2 * HEIGHT_M),
    }
    values = {"sweep": sweep, "frame_rate_hz": frame_rate_hz, "antennas": antennas, "area": area}
    return Radar.from_values(values | more, "the radar that it describes")


def chosen(names: Sequence[str], key: str | None, what: str) -> str:
    """The only one of a file's parts, or the one that the user names."""
    if not names:
        raise InputError(f"holds no {what}")
    if key is None and len(names) == 1:
        return names[0]
    for name in names:
        if key and name.replace("/", ".") == key.strip("/").replace("/", "."):
            return name
    raise InputError(f"choose one of its {what} with --key: {', '.join(names)}")
