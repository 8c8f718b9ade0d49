"""What a source of frames is, and what it is given."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import Frame

Stored = TypeVar("Stored")


class Source(Protocol):
    radar: Radar
    simulated: bool
    # A live source sets its own pace. Any other is read at the radar's frame rate.
    live: bool

    @property
    def background(self) -> Iterable[np.ndarray] | None: ...

    def __iter__(self) -> Iterator[Frame | None]:
        """Switches the radar on, and off when closed. Yields None at least twice a second while
        no frame comes, so that the caller can stop."""


@dataclass(frozen=True)
class SourceSettings:
    radar: Radar | None = None
    options: dict[str, str] = field(default_factory=dict)


def following_radar(recording: Stored) -> Stored:
    """For those who take `Frame.radar` into account, as a pipeline does."""
    recording.follows_radar = True  # type: ignore[attr-defined]
    return recording


def parse_options(pairs: Iterable[str]) -> dict[str, str]:
    options = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"the source option {pair!r} is not KEY=VALUE")
        options[key.strip()] = value.strip()
    return options
