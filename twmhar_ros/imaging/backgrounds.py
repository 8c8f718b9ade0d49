"""Which background a live system uses: the source's, a file's, one that it captures, or none."""

import contextlib
import hashlib
from pathlib import Path

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import mean_frame
from twmhar_ros.settings import Settings

NOTE_EVERY_FRAMES = 200


class _Note(Settings):
    digest: str
    run_id: str
    sequence: int


class DroppedBackground:
    """Remembers on disk that the starting background was given up, so no restart brings it back.

    It holds for one launch or, with no `run_id`, while the source's frames go on counting up.
    """

    def __init__(self, path: Path, run_id: str) -> None:
        self._path, self._run_id = path, run_id
        self._digest = self._dropped = ""
        self._noted_sequence = 0

    def allows(self, background: np.ndarray, sequence: int) -> bool:
        """Call at a start, with the background to start with and the first frame's number."""
        self._digest = hashlib.sha256(background.tobytes()).hexdigest()
        with contextlib.suppress(InputError):
            note = _Note.load(self._path)
            goes_on = self._run_id or sequence > note.sequence
            if goes_on and (note.digest, note.run_id) == (self._digest, self._run_id):
                self._dropped = self._digest
        if self._dropped != self._digest:
            self.forget()
        return not self._dropped

    def drop(self, sequence: int) -> None:
        if self._dropped != self._digest:
            self._dropped = self._digest
            self._write(sequence)

    def follow(self, sequence: int) -> None:
        """Call for each frame, so that the note is never taken for one about a later source."""
        if self._dropped and not 0 <= sequence - self._noted_sequence < NOTE_EVERY_FRAMES:
            self._write(sequence)

    def forget(self) -> None:
        self._dropped = ""
        with contextlib.suppress(OSError):
            self._path.unlink()

    def _write(self, sequence: int) -> None:
        self._noted_sequence = sequence
        note = _Note(digest=self._dropped, run_id=self._run_id, sequence=sequence)
        with atomically(self._path) as partial:
            partial.write_text(note.to_yaml())


class Capture:
    """Averages good frames into a background. A fault or a move starts the count again."""

    def __init__(self, radar: Radar, duration_s: float) -> None:
        self._radar, self._count = radar, max(1, round(duration_s * radar.frame_rate_hz))
        self._frames: list[np.ndarray] = []
        self._frame_count: int | None = None

    def add(self, samples: np.ndarray, heatmaps: Heatmaps) -> np.ndarray | None:
        """Gives the background once there are enough frames."""
        before, self._frame_count = self._frame_count, heatmaps.frame_count
        if heatmaps.faults or heatmaps.sensor_moving or heatmaps.frame_count < (before or 0):
            self._frames = []
        elif heatmaps.frame_count != before:
            self._frames.append(samples)
        return mean_frame(self._frames, self._radar) if len(self._frames) >= self._count else None
