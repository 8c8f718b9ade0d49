"""The recording folder, and the one way to open anything that holds frames."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from tokenize import TokenError
from typing import TYPE_CHECKING

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import Frame, check_frame_form
from twmhar_ros.radar.stamps import checked_times, sequence_of

if TYPE_CHECKING:
    from twmhar_ros.radar.bags.reader import BagRecording
    from twmhar_ros.radar.formats.capture import Capture, Hints

BAG_SUFFIXES = (".db3", ".mcap", ".zstd")
# Its presence marks a recording as simulated, and it says how to make the recording again.
SCENARIO_FILE = "scenario.yaml"
TRUTH_FILE = "truth.npz"
TIMES_FILE = "times.npy"
MAPPED_BYTES = 1 << 26


class FrameFile:
    """Frames in a `.npy` file of any size."""

    def __init__(self, path: Path, radar: Radar) -> None:
        self._path = path
        frames = open_array(path)
        try:
            check_frame_form(frames.shape[1:], frames.dtype, radar)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        if not len(frames):
            raise InputError(f"{path}: holds no frames")
        self._count, self._chunk = len(frames), max(1, MAPPED_BYTES // frames[0].nbytes)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[np.ndarray]:
        # Mapping afresh lets go of the pages already read.
        for first in range(0, self._count, self._chunk):
            yield from np.asarray(open_array(self._path)[first : first + self._chunk])


def open_array(path: Path) -> np.ndarray:
    try:
        return np.lib.format.open_memmap(path, mode="r")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (ValueError, TokenError, SyntaxError, OverflowError) as error:
        raise InputError(f"{path}: not a whole .npy array of numbers: {error}") from error


def write_rows(path: Path, rows: Iterable[np.ndarray], count: int) -> None:
    """Writes `count` arrays of one shape as a `.npy` file, without holding them all."""
    rows = iter(rows)
    first = next(rows)
    header = np.lib.format.header_data_from_array_1_0(np.ascontiguousarray(first))
    with open(path, "wb") as file:
        np.lib.format.write_array_header_1_0(file, header | {"shape": (count, *first.shape)})
        for row in itertools.chain([first], rows):
            file.write(row.tobytes())


class Recording:
    live = False
    _frames: "FrameFile | Capture"

    def __init__(self, folder: Path | str, radar: Radar | None = None) -> None:
        """`radar` replaces the recording's own description."""
        folder = self.path = Path(folder)
        if not folder.is_dir():
            raise InputError(
                f"{folder}: not a recording, which is a bag, a folder with radar.yaml and "
                "frames.npy, or a file that `twmhar import` reads"
            )
        self.radar = radar or Radar.load(folder / "radar.yaml")
        self.simulated = (folder / SCENARIO_FILE).exists()
        self._frames = FrameFile(folder / "frames.npy", self.radar)
        background = folder / "background.npy"
        self.background = FrameFile(background, self.radar) if background.exists() else None
        self._times_s = None
        if (times := folder / TIMES_FILE).exists():
            self._times_s = checked_times(open_array(times), len(self._frames), times)

    def __len__(self) -> int:
        return len(self._frames)

    def __iter__(self) -> Iterator[Frame]:
        if self._times_s is None:
            return itertools.starmap(Frame, enumerate(self._frames))
        sequence = sequence_of(self._times_s, self.radar.frame_rate_hz)
        return (
            Frame(int(number), samples, time_s=float(time_s))
            for number, samples, time_s in zip(sequence, self._frames, self._times_s, strict=True)
        )


class MakersFile(Recording):
    """A file as a radar's own tool wrote it, read in place."""

    def __init__(self, path: Path, capture: "Capture") -> None:
        self.path, self.radar, self.simulated, self.background = path, capture.radar, False, None
        self._frames, self._times_s = capture, capture.times_s


def timed(recording: "Recording | BagRecording") -> Iterator[tuple[float, Frame]]:
    """Each frame with its time from the first."""
    start_s = None
    for index, frame in enumerate(recording):
        time_s = index / recording.radar.frame_rate_hz if frame.time_s is None else frame.time_s
        start_s = time_s if start_s is None else start_s
        yield time_s - start_s, frame


def bag_files(path: Path) -> list[Path]:
    """A bag's storage files in order: a shorter name has a smaller number."""
    files = [
        file
        for file in (path.iterdir() if path.is_dir() else [path])
        if file.suffix in BAG_SUFFIXES and file.exists()
    ]
    return sorted(files, key=lambda file: (len(file.name), file.name))


def open_recording(
    path: Path | str,
    radar: Radar | None = None,
    namespace: str | None = None,
    hints: "Hints | None" = None,
) -> "Recording | BagRecording":
    """A recording folder, a bag, one of a bag's storage files, or a file of a radar's own tool."""
    path = Path(path)
    if (path / "frames.npy").exists() or not path.exists():
        return Recording(path, radar)
    if bag_files(path):
        from twmhar_ros.radar.bags.reader import BagRecording

        return BagRecording(path, radar, namespace)
    from twmhar_ros.radar.formats import choice

    if not choice.reader_for(path):
        return Recording(path, radar)
    return MakersFile(path, choice.read_capture(path, radar, hints))
