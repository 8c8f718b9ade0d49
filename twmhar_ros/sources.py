"""Where frames come from. New hardware plugs in here, through an entry point."""

from importlib.metadata import entry_points
from pathlib import Path

from twmhar_ros.errors import InputError
from twmhar_ros.radar.recording import open_recording
from twmhar_ros.radar.sources import Source, SourceSettings, following_radar

ENTRY_POINT_GROUP = "twmhar_ros.sources"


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
