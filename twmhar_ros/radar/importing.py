"""Reads other tools' files as frames, one frame at a time."""

import contextlib
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io

from twmhar_ros.errors import InputError
from twmhar_ros.radar.dca1000.samples import Order, SampleLayout
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S, Radar
from twmhar_ros.radar.frames import check_frame_form
from twmhar_ros.radar.recording import open_array

AXES = ("frames", "channels", "tx", "rx", "samples", "bins", "iq")
CHUNK_BYTES = 1 << 25
MAX_CONVERSION_VALUES = 1 << 26


@dataclass(frozen=True)
class Layout:
    """What the user states about a file."""

    axes: tuple[str, ...] = ()
    key: str | None = None
    order: Order | None = None
    loops: int = 1
    bin_m: float | None = None
    first_bin_m: float = 0.0
    carrier_hz: float | None = None


@contextlib.contextmanager
def foreign_frames(
    path: Path, radar: Radar, layout: Layout
) -> Iterator[tuple[int, Iterator[np.ndarray]]]:
    """The number of frames, and the frames in a recording's form."""
    try:
        with contextlib.ExitStack() as stack:
            if path.suffix.lower() == ".bin":
                yield _capture_frames(stack.enter_context(open(path, "rb")), path, radar, layout)
            else:
                yield _array_frames(*_open_array(path, layout, stack), radar, layout)
    except InputError as error:
        raise InputError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from error


def _capture_frames(
    file: Any, path: Path, radar: Radar, layout: Layout
) -> tuple[int, Iterator[np.ndarray]]:
    if not layout.order:
        raise InputError("state the sample order with --order")
    samples = SampleLayout(radar, layout.order, layout.loops)
    count, spare = divmod(path.stat().st_size, samples.frame_bytes)
    if not count:
        raise InputError(f"holds {spare} bytes, and one frame takes {samples.frame_bytes}")
    if spare:
        logging.getLogger(__name__).warning(
            f"{path}: {spare} bytes are left after {count} frames of {samples.frame_bytes}; either "
            "the "
            "capture was cut short, or the radar file or --loops is wrong"
        )
    return count, (samples.decode(file.read(samples.frame_bytes)) for _ in range(count))


def _open_array(
    path: Path, layout: Layout, stack: contextlib.ExitStack
) -> tuple[Any, tuple[str, ...]]:
    suffix = path.suffix.lower()
    if suffix == ".npy":
        return open_array(path), layout.axes
    if h5py.is_hdf5(path):
        file = stack.enter_context(h5py.File(path))
        names: list[str] = []
        file.visit(names.append)
        key = _choose(
            [n for n in names if isinstance(file[n], h5py.Dataset) and not n.startswith("#")],
            layout.key,
        )
        # HDF5 lists MATLAB's axes in reverse.
        return file[key], layout.axes[:: -1 if suffix == ".mat" else 1]
    if suffix != ".mat":
        path.stat()
        raise InputError("expected a .bin, .npy, .mat or HDF5 file")
    try:
        key = _choose([name for name, _, _ in scipy.io.whosmat(path)], layout.key)
        return scipy.io.loadmat(path, variable_names=[key])[key], layout.axes
    except (ValueError, OSError, scipy.io.matlab.MatReadError) as error:
        raise InputError(str(error)) from error


def _choose(names: list[str], key: str | None) -> str:
    if key is None and len(names) == 1:
        return names[0]
    if key is None or key.strip("/") not in names:
        raise InputError(f"choose one of its arrays with --key: {', '.join(names)}")
    return key.strip("/")


def _array_frames(
    array: Any, axes: tuple[str, ...], radar: Radar, layout: Layout
) -> tuple[int, Iterator[np.ndarray]]:
    if (
        len(set(axes) & set(AXES)) != array.ndim
        or len(axes) != array.ndim
        or "frames" not in axes
        or ("samples" in axes) == ("bins" in axes)
        or ("channels" in axes and {"tx", "rx"} & set(axes))
    ):
        raise InputError(
            f"--axes must name each of the array's {array.ndim} axes, of sizes "
            f"{list(array.shape)}: frames, "
            "samples or bins, and any of tx, rx, channels and iq"
        )
    sizes, (tx, rx, _) = dict(zip(axes, array.shape, strict=True)), radar.frame_shape
    stated = (
        (sizes["channels"],) if "channels" in sizes else (sizes.get("tx", 1), sizes.get("rx", 1))
    )
    if stated not in ((tx * rx,), (tx, rx)) or sizes.get("iq", 2) != 2 or not array.size:
        raise InputError(f"its axes {sizes} do not fit {tx} antennas.tx x {rx} antennas.rx")
    conversion = _profile_conversion(sizes["bins"], radar, layout) if "bins" in sizes else None
    order = [axes.index(name) for name in AXES if name in axes]
    step = max(1, CHUNK_BYTES * sizes["frames"] // (array.size * array.dtype.itemsize))

    def frames() -> Iterator[np.ndarray]:
        for first in range(0, sizes["frames"], step):
            chunk = array[
                tuple(
                    slice(first, first + step) if name == "frames" else slice(None) for name in axes
                )
            ]
            if chunk.dtype.names == ("real", "imag"):
                chunk = chunk["real"] + 1j * chunk["imag"]
            if chunk.dtype.kind not in "cfiu":
                raise InputError(f"holds {chunk.dtype}, not numbers")
            chunk = chunk.transpose(order)
            chunk = chunk.reshape(len(chunk), tx, rx, -1, *[2] * ("iq" in axes))
            if conversion is not None:
                chunk = _profiles_to_sweeps(
                    chunk[..., 0] + 1j * chunk[..., 1] if "iq" in axes else chunk,
                    conversion,
                    layout,
                )
            check_frame_form(chunk.shape[1:], chunk.dtype, radar)
            yield from chunk

    return sizes["frames"], frames()


def _profile_conversion(bins: int, radar: Radar, layout: Layout) -> np.ndarray:
    """A range profile's spectrum, at the radar's frequencies, is the sweep it would have given."""
    if not layout.bin_m or not layout.bin_m > 0:
        raise InputError("range profiles need --bin-m, the range from one bin to the next")
    if bins * radar.sweep.samples > MAX_CONVERSION_VALUES:
        raise InputError(
            f"{bins} bins x {radar.sweep.samples} samples is past the limit of "
            f"{MAX_CONVERSION_VALUES}"
        )
    range_m = layout.first_bin_m + layout.bin_m * np.arange(bins)
    frequencies_hz = radar.sweep.frequencies_hz - (layout.carrier_hz or 0)
    if radar.sweep.bandwidth_hz > 1.01 * SPEED_OF_LIGHT_M_S / (2 * layout.bin_m):
        raise InputError(
            f"bins of {layout.bin_m:g} m hold c / (2 x bin) = "
            f"{SPEED_OF_LIGHT_M_S / (2 * layout.bin_m):.3g} Hz, less than sweep.bandwidth_hz"
        )
    # Bins past the sweep's reach would fold back onto near ones.
    within = range_m < radar.sweep.max_range_m
    return within[:, None] * np.exp(
        4j * np.pi * np.outer(range_m, frequencies_hz) / SPEED_OF_LIGHT_M_S
    )


def _profiles_to_sweeps(profiles: np.ndarray, conversion: np.ndarray, layout: Layout) -> np.ndarray:
    if np.iscomplexobj(profiles) and layout.carrier_hz is None:
        raise InputError(
            "complex range profiles need --carrier-hz, the frequency they were mixed down from"
        )
    return (profiles.conj() @ conversion).astype(np.complex64)
