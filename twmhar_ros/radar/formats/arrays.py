"""Plain arrays in NumPy, MATLAB and HDF5 files, which say nothing about their radar."""

import itertools
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.formats import matlab
from twmhar_ros.radar.formats.capture import Capture, Hints, chosen
from twmhar_ros.radar.formats.profiles import profile_conversion, to_sweeps
from twmhar_ros.radar.loops import join_loops
from twmhar_ros.radar.recording import open_array

# Outermost first. `chirps` counts each transmitter's chirp in each loop.
AXES = ("frames", "loops", "chirps", "channels", "tx", "rx", "samples", "bins", "iq")
CHUNK_BYTES = 1 << 23


def recognises(path: Path) -> bool:
    return path.suffix.lower() in (".npy", ".mat") or (path.is_file() and h5py.is_hdf5(path))


def read(path: Path, radar: Radar | None, hints: Hints) -> Capture:
    if radar is None:
        raise InputError("is a plain array, which does not describe its radar; give --radar")
    array = _open(path, hints.key)
    axes = hints.axes or _evident_axes(array.shape, radar)
    sizes = dict(zip(axes, array.shape, strict=False))
    if len(axes) != len(array.shape) or not _is_a_set_of_axes(axes):
        raise InputError(
            f"--axes must name each of the array's {len(array.shape)} axes, of sizes "
            f"{list(array.shape)}: frames, samples or bins, and any of loops or chirps, tx, rx, "
            "channels and iq"
        )
    tx, rx, _ = radar.frame_shape
    if not _fits(sizes, radar):
        raise InputError(f"its axes {sizes} do not fit {tx} antennas.tx x {rx} antennas.rx")
    conversion = _conversion(sizes["bins"], radar, hints) if "bins" in sizes else None
    has_loops = bool({"loops", "chirps"} & set(axes))

    def frames() -> Iterator[np.ndarray]:
        for values in array_frames(array, axes):
            if "iq" in axes and (has_loops or conversion is not None):
                values = values[..., 0] + 1j * values[..., 1]
            loops = values.reshape(-1, tx, rx, *values.shape[-1 - _has_pairs(values, axes) :])
            if conversion is not None:
                if np.iscomplexobj(loops) and hints.carrier_hz is None:
                    raise InputError(
                        "complex range profiles need --carrier-hz, the frequency they were mixed "
                        "down from"
                    )
                loops = to_sweeps(loops, conversion)
            yield join_loops(loops, in_turn="chirps" in axes) if has_loops else loops[0]

    notes = [] if hints.axes else [f"its axes are taken to be {','.join(axes)}; or state --axes"]
    return Capture(radar, sizes["frames"], frames, notes=notes)


def array_frames(array: Any, axes: tuple[str, ...]) -> Iterator[np.ndarray]:
    """Each frame with its axes in the order of AXES, reading a few at a time."""
    count = array.shape[axes.index("frames")]
    step = max(1, CHUNK_BYTES * count // (math.prod(array.shape) * array.dtype.itemsize))
    order = [axes.index(name) for name in AXES if name in axes]
    for first in range(0, count, step):
        span = slice(first, first + step)
        chunk = array[tuple(span if name == "frames" else slice(None) for name in axes)]
        if chunk.dtype.names == ("real", "imag"):
            chunk = chunk["real"] + 1j * chunk["imag"]
        if chunk.dtype.kind not in "cfiu":
            raise InputError(f"holds {chunk.dtype}, not numbers")
        yield from chunk.transpose(order)


class NumpyFile:
    """Maps the file afresh for each read, which lets go of the pages already read."""

    def __init__(self, path: Path) -> None:
        array = open_array(path)
        self._path, self.shape, self.dtype = path, array.shape, array.dtype

    def __getitem__(self, index: tuple[slice, ...]) -> np.ndarray:
        return np.array(open_array(self._path)[index])


def _open(path: Path, key: str | None) -> Any:
    if path.suffix.lower() == ".npy":
        return NumpyFile(path)
    if path.suffix.lower() == ".mat":
        found = matlab.arrays(path)
    else:
        file, names = h5py.File(path), list[str]()
        file.visit(names.append)
        found = {name: file[name] for name in names if isinstance(file[name], h5py.Dataset)}
    # Settings and stamps lie beside the frames as single numbers and vectors.
    tables = [name for name in found if sum(size > 1 for size in found[name].shape or ()) > 1]
    return found[chosen(list(found) if key or not tables else tables, key, "arrays")]


def _has_pairs(values: np.ndarray, axes: tuple[str, ...]) -> bool:
    return "iq" in axes and values.ndim == len(axes) - 1


def _is_a_set_of_axes(axes: tuple[str, ...]) -> bool:
    names = set(axes)
    return (
        len(names & set(AXES)) == len(axes)
        and "frames" in names
        and ("samples" in names) != ("bins" in names)
        and not {"loops", "chirps"} <= names
        and not ("channels" in names and {"tx", "rx"} & names)
    )


def _fits(sizes: dict[str, int], radar: Radar) -> bool:
    tx, rx, _ = radar.frame_shape
    if not all(sizes.values()) or sizes.get("iq", 2) != 2:
        return False
    if "channels" in sizes:
        return sizes["channels"] == tx * rx
    if "chirps" in sizes and "tx" not in sizes:
        return sizes["chirps"] % tx == 0 and sizes.get("rx", 1) == rx
    return (sizes.get("tx", 1), sizes.get("rx", 1)) == (tx, rx)


def _evident_axes(shape: tuple[int, ...], radar: Radar) -> tuple[str, ...]:
    """The one usual order that fits the radar, as NumPy or MATLAB would hold it, or none."""
    tx, _, samples = radar.frame_shape
    middles = [(), ("rx",), ("tx", "rx"), ("channels",)]
    middles += [("loops", *middle) for middle in middles] + [("chirps", "rx")] * (tx > 1)
    readings: dict[tuple, tuple[str, ...]] = {}
    for middle, pairs, way in itertools.product(middles, ((), ("iq",)), (1, -1)):
        axes = ("frames", *middle, "samples", *pairs)[::way]
        sizes = dict(zip(axes, shape, strict=False))
        if len(axes) == len(shape) and sizes["samples"] == samples and _fits(sizes, radar):
            # Readings that differ only in the name of an axis of one give the same frames.
            loops = sizes.get("loops") or sizes.get("chirps", tx) // tx
            readings.setdefault((way, pairs, loops), axes)
    return next(iter(readings.values())) if len(readings) == 1 else ()


def _conversion(bins: int, radar: Radar, hints: Hints) -> np.ndarray:
    if not hints.bin_m or not hints.bin_m > 0:
        raise InputError("range profiles need --bin-m, the range from one bin to the next")
    ranges_m = (hints.first_bin_m or 0) + hints.bin_m * np.arange(bins)
    return profile_conversion(ranges_m, radar, hints.carrier_hz or 0)
