"""`twmhar import`."""

from argparse import Namespace
from pathlib import Path

import numpy as np

from twmhar_ros.cli.common import check_outputs, stated_radar
from twmhar_ros.cli.format_options import stated_hints
from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically
from twmhar_ros.progress import with_progress
from twmhar_ros.radar.formats.capture import HEIGHT_M, Capture
from twmhar_ros.radar.formats.choice import read_capture
from twmhar_ros.radar.recording import TIMES_FILE, write_rows


def run(arguments: Namespace) -> None:
    check_outputs(arguments, arguments.output)
    stated, hints = stated_radar(arguments), stated_hints(arguments)
    capture = read_capture(arguments.file, stated, hints)
    radar = capture.radar
    with atomically(arguments.output) as partial:
        partial.mkdir()
        text = arguments.radar.read_bytes() if stated else radar.to_yaml().encode()
        (partial / "radar.yaml").write_bytes(text)
        if arguments.background:
            empty = read_capture(arguments.background, stated, hints)
            if (empty.radar.sweep, empty.radar.antennas) != (radar.sweep, radar.antennas):
                raise InputError(f"{arguments.background}: has another sweep, or other antennas")
            _write(partial / "background.npy", empty)
        _write(partial / "frames.npy", capture)
        if capture.times_s is not None:
            np.save(partial / TIMES_FILE, capture.times_s)
    tx, rx, _ = radar.frame_shape
    print(
        f"{arguments.output}: {len(capture)} frames at {radar.frame_rate_hz:g} Hz from {tx} tx x "
        f"{rx} rx, {radar.sweep.waveform} at {radar.sweep.centre_frequency_hz / 1e9:.3g} GHz, "
        f"watching {radar.area.x_m[0]:g} to {radar.area.x_m[1]:g} m"
    )
    if not stated:
        print(
            f"The file says nothing of where the radar stood, so {arguments.output / 'radar.yaml'} "
            f"has it {HEIGHT_M:g} m above the floor, with no wall."
        )


def _write(path: Path, capture: Capture) -> None:
    write_rows(path, with_progress(capture, path.stem, len(capture)), len(capture))
