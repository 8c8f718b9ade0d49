"""A source for other hardware: this one takes frames that a capture tool drops into a folder.

Name it in your own package's pyproject.toml, install that, and use source:=folder.

    [project.entry-points."twmhar_ros.sources"]
    folder = "folder_source:FolderSource"
"""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.frames import Frame
from twmhar_ros.radar.sources import SourceSettings


class FolderSource:
    """Each frame is `<its number>.npy`, renamed into place once it is whole."""

    simulated = False
    live = True
    background = None

    def __init__(self, settings: SourceSettings) -> None:
        if settings.radar is None or "folder" not in settings.options:
            raise InputError("the folder source needs a radar file and the option folder=PATH")
        self.radar, self._folder = settings.radar, Path(settings.options["folder"])
        self._sequence = 0

    def __iter__(self) -> Iterator[Frame | None]:
        while True:
            path = self._folder / f"{self._sequence}.npy"
            if path.exists():
                self._sequence += 1
                yield Frame(self._sequence - 1, np.load(path))
            else:
                time.sleep(0.005)
                yield None
