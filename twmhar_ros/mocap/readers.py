"""Opens a motion-capture file of any supported kind."""

import struct
import tempfile
from pathlib import Path

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.mocap.bvh import read_bvh
from twmhar_ros.mocap.marker_tables import read_motive_csv, read_trc
from twmhar_ros.mocap.markers import Markers, without_zeros

MAX_FILE_BYTES = 1 << 31
C3D_KEY = 0x50
C3D_MAX_STATED_FRAME = 0xFFFF


def read_markers(path: Path) -> Markers:
    reader = _READERS.get(path.suffix.lower())
    if not reader:
        raise InputError(f"{path}: motion capture must be one of {', '.join(_READERS)}")
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_FILE_BYTES} bytes; split the take")
    try:
        markers = reader(path)
    except (InputError, ModuleNotFoundError):
        raise
    except Exception as error:  # each library has errors of its own
        raise InputError(f"{path}: cannot be read as {path.suffix}: {error}") from error
    if len(markers.times_s) < 2 or not np.all(np.diff(markers.times_s) > 0):
        raise InputError(f"{path}: holds fewer than two frames, or has no frame rate")
    return markers


def _read_c3d(path: Path) -> Markers:
    import ezc3d

    with open(path, "rb") as file:
        _, key, _, _, first, last = struct.unpack("<BBHHHH", file.read(10))
    if key != C3D_KEY:
        raise ValueError("its header is not that of a C3D file")
    capture = ezc3d.c3d(str(path))
    if last == C3D_MAX_STATED_FRAME and (rotations := capture["parameters"].get("ROTATION")):
        if rotations["USED"]["value"].any():
            raise ValueError(f"with rotation data, only {last} frames can be read; split the take")
        # ezc3d stops at that frame if the group is there, even unused, as in its own files.
        with tempfile.NamedTemporaryFile(suffix=".c3d") as copy:
            Path(copy.name).write_bytes(path.read_bytes().replace(b"ROTATION", b"SET_SIDE"))
            capture = ezc3d.c3d(copy.name)
    header, point = capture["header"]["points"], capture["parameters"]["POINT"]
    positions = np.ascontiguousarray(capture["data"]["points"][:3].T, np.float32)
    # ezc3d reads a cut file as a shorter take.
    if last != C3D_MAX_STATED_FRAME and len(positions) < last - first + 1:
        raise ValueError(f"it was cut short, at frame {len(positions)} of {last - first + 1}")
    groups = sorted(name for name in point if name.startswith("LABELS"))
    names = [name for group in groups for name in point[group]["value"]][: positions.shape[1]]
    times_s = (header["first_frame"] + np.arange(len(positions))) / header["frame_rate"]
    return Markers(
        times_s, names, without_zeros(positions), next(iter(point["UNITS"]["value"]), None)
    )


_READERS = {".c3d": _read_c3d, ".trc": read_trc, ".bvh": read_bvh, ".csv": read_motive_csv}
