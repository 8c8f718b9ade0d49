"""Where frames come from. New hardware plugs in here, through an entry point."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from importlib.metadata import entry_points
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import Frame
from twmhar_ros.radar.recording import open_recording

ENTRY_POINT_GROUP = "twmhar_ros.sources"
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


def open_source(name: str, settings: SourceSettings) -> Source:
    """`name` is `simulator`, `dca1000`, an entry point's name, or the path of a recording."""
    if name == "simulator":
        from twmhar_ros.simulation.source import SimulatedSource

        return SimulatedSource(settings)
    if name == "dca1000":
        from twmhar_ros.radar.dca1000.source import Dca1000Source

        return Dca1000Source(settings)
    plugins = entry_points(group=ENTRY_POINT_GROUP)
    if name in plugins.names:
        return plugins[name].load()(settings)
    path = Path(name).expanduser()
    if not name or not path.exists():
        known = ", ".join(["simulator", "dca1000", *sorted(plugins.names)])
        raise InputError(f"source {name!r} is neither a recording that exists nor one of: {known}")
    return following_radar(open_recording(path, settings.radar, settings.options.get("namespace")))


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
