"""Finds the reader for a file, and puts the file's name to whatever goes wrong."""

import contextlib
import dataclasses
import logging
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.formats import acconeer, arrays, infineon, pulson, xethru
from twmhar_ros.radar.formats.capture import Capture, Hints, Reader
from twmhar_ros.radar.formats.ti import reader as ti
from twmhar_ros.radar.frames import check_frame_form
from twmhar_ros.radar.stamps import checked_times

# Plain arrays come last, since some makers' files are arrays too.
READERS: tuple[Reader, ...] = (ti, pulson, acconeer, infineon, xethru, arrays)


def reader_for(path: Path) -> Reader | None:
    with _naming(path):
        if not path.is_dir() and not path.stat().st_size:
            raise InputError("is empty")
        return next((reader for reader in READERS if reader.recognises(path)), None)


def read_capture(path: Path, radar: Radar | None = None, hints: Hints | None = None) -> Capture:
    hints = hints or Hints()
    with _naming(path):
        path.stat()
        # Stated axes ask for an array as it stands, whoever wrote it.
        reader = arrays if hints.axes and arrays.recognises(path) else reader_for(path)
        if not reader:
            raise InputError(
                "expected a DCA1000 .bin, a PulsON .csv, a XeThru .dat, an Acconeer .h5, an "
                "Infineon recording folder, or a .npy, .mat or HDF5 file"
            )
        capture = reader.read(path, radar, hints)
        if not len(capture):
            raise InputError("holds no whole frame")
        first = next(iter(capture))
        check_frame_form(first.shape, first.dtype, capture.radar)
        times_s = capture.times_s
        if times_s is not None:
            times_s = checked_times(times_s, len(capture), path)
    for note in capture.notes:
        logging.getLogger(__name__).warning(f"{path}: {note}")

    def frames() -> Iterator[np.ndarray]:
        with _naming(path):
            yield from capture

    return dataclasses.replace(capture, frames=frames, times_s=times_s)


@contextlib.contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {str(error).removeprefix(f'{path}: ')}") from error
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror or error}") from error
    except KeyError as error:
        raise InputError(f"{path}: lacks {error}, which its format requires") from error
    except (ValueError, TypeError, LookupError, ArithmeticError, RuntimeError, zlib.error) as error:
        raise InputError(f"{path}: is damaged or cut short: {error}") from error
