"""The arrays in a MATLAB file, those inside structs and cells included."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io

from twmhar_ros.errors import InputError


def arrays(path: Path) -> dict[str, Any]:
    """By names such as `log.sweep`, with axes as MATLAB shows them. Elements make a first axis."""
    status = path.stat()
    return _arrays(path.resolve(), status.st_mtime_ns, status.st_size)


# Choosing a reader and reading both look inside, and an old file can only be loaded whole.
@functools.lru_cache(maxsize=1)
def _arrays(path: Path, *_version: int) -> dict[str, Any]:
    if h5py.is_hdf5(path):
        return dict(_from_hdf5(h5py.File(path, locking=False), ""))
    try:
        variables = scipy.io.loadmat(path)
    except (OSError, scipy.io.matlab.MatReadError) as error:
        raise InputError(f"is no whole MATLAB file: {error}") from error
    return dict(
        found
        for name, value in variables.items()
        if isinstance(value, np.ndarray) and not name.startswith("__")
        for found in _from_version_5(value, name)
    )


def _from_version_5(value: np.ndarray, name: str) -> Iterator[tuple[str, np.ndarray]]:
    if value.dtype.names:
        for field in value.dtype.names:
            yield from _from_version_5(value[field], f"{name}.{field}")
    elif value.dtype.kind in "cfiu":
        yield name, value
    elif value.dtype.kind == "O" and value.size:
        elements = [np.asarray(element) for element in value.ravel("F")]
        if (joined := _joined(elements)) is not None:
            yield from _from_version_5(joined, name)


def _from_hdf5(group: h5py.Group, prefix: str) -> Iterator[tuple[str, Any]]:
    for name, item in group.items():
        if name.startswith("#"):
            continue
        if isinstance(item, h5py.Group):
            yield from _from_hdf5(item, f"{prefix}{name}.")
        elif not h5py.check_ref_dtype(item.dtype):
            yield prefix + name, _Reversed(item)
        else:
            elements = [group[reference] for reference in item[()].ravel()]
            if all(isinstance(element, h5py.Dataset) for element in elements):
                joined = _joined([element[()].T for element in elements])
                if joined is not None:
                    yield prefix + name, joined


def _joined(elements: list[np.ndarray]) -> np.ndarray | None:
    if len(elements) == 1:
        return elements[0]
    if len({(element.shape, element.dtype.names) for element in elements}) != 1:
        return None
    # MATLAB gives a vector a second axis that nobody means.
    return np.stack([element.squeeze() for element in elements])


class _Reversed:
    """HDF5 lists MATLAB's axes in reverse. This turns them back without reading the array."""

    def __init__(self, dataset: h5py.Dataset) -> None:
        self._dataset, self.shape, self.dtype = dataset, dataset.shape[::-1], dataset.dtype

    def __getitem__(self, index: tuple[slice, ...]) -> np.ndarray:
        return self._dataset[index[::-1]].T

    def __array__(self, *_: Any, **__: Any) -> np.ndarray:
        return self._dataset[()].T
