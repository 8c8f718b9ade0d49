"""A DCA1000 capture, with the settings that lie beside it."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.dca1000.samples import SampleLayout
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.formats.capture import Capture, Hints
from twmhar_ros.radar.formats.ti import checks, neighbours
from twmhar_ros.radar.formats.ti.settings import ChipSettings
from twmhar_ros.radar.formats.ti.stream import open_stream


def recognises(path: Path) -> bool:
    return path.suffix.lower() == ".bin"


def read(path: Path, radar: Radar | None, hints: Hints) -> Capture:
    notes: list[str] = []
    settings = _settings(path, radar, hints)
    if settings:
        radar = radar or settings.radar(hints, notes)
        order, is_known = neighbours.recorded_order(path, settings)
        loops, bits = settings.frame()[3], settings.bits
    elif radar:
        order, is_known, loops, bits = "iiqq", False, 1, 16
    else:
        raise InputError(
            "holds only samples, and no .cfg or mmWave Studio settings lie beside it; name them "
            "with --settings, or give --radar, --order and --loops"
        )
    layout = SampleLayout(radar, hints.order or order, hints.loops or loops, bits)
    stream = open_stream(path, layout.loop_bytes // len(radar.antennas.tx), notes)
    if stream.size < layout.frame_bytes:
        raise InputError(f"holds {stream.size} bytes, and one frame takes {layout.frame_bytes}")
    start = checks.first_frame_byte(stream, layout, notes)
    count, spare = divmod(stream.size - start, layout.frame_bytes)
    if count and not hints.unchecked:
        payload = checks.looked_at(stream, start, layout)
        layout = _checked(layout, payload, hints, is_known, notes)
        if not hints.loops and (seen := checks.evident_loops(stream, start, layout)) not in (
            None,
            loops,
        ):
            raise InputError(
                f"its samples pause after every {seen} loops, and not {loops}; give the right "
                f"settings, or state --loops {seen}, or --loops {loops} to read it regardless"
            )
        if settings and not hints.loops:
            _check_count(count, settings, notes)
    if spare:
        notes.append(
            f"{spare} bytes are left after {count} frames of {layout.frame_bytes}; either the "
            "capture was cut short, or the settings or --loops are wrong"
        )

    def frames() -> Iterator[np.ndarray]:
        for index in range(count):
            yield layout.decode(stream.read(start + index * layout.frame_bytes, layout.frame_bytes))

    return Capture(radar, count, frames, notes=notes)


def _settings(path: Path, radar: Radar | None, hints: Hints) -> ChipSettings | None:
    if hints.settings:
        return neighbours.read_settings(hints.settings)
    file = None if radar and hints.order else neighbours.settings_beside(path)
    return neighbours.read_settings(file) if file else None


def _checked(
    stated: SampleLayout, payload: bytes, hints: Hints, is_known: bool, notes: list[str]
) -> SampleLayout:
    order, is_evident = checks.evident_order(payload, stated)
    layout = SampleLayout(stated.radar, order, stated.loops, stated.bits)
    # With the wrong length of chirp, nothing that the spectrum says about the order counts.
    checks.check_loop_length(payload, layout)
    if hints.order and order != hints.order:
        raise InputError(
            f"its samples are in the order {order}, and --order {hints.order} would misplace every "
            "echo (--unchecked reads it regardless)"
        )
    if not (hints.order or is_known or is_evident):
        raise InputError("neither its settings nor its samples show their order; state --order")
    if order != stated.order:
        notes.append(f"its samples show the order {order}, so that is used and not {stated.order}")
    return layout


def _check_count(count: int, settings: ChipSettings, notes: list[str]) -> None:
    planned = int(settings.frame()[0].frames)
    if 0 < planned < count:
        raise InputError(
            f"holds {count} frames by {settings.name}, which stops after {planned}; these are "
            "another capture's settings (--unchecked reads it regardless)"
        )
    if count < planned:
        notes.append(f"is cut short: it holds {count} of the {planned} frames of {settings.name}")
