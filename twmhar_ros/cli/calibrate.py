"""`twmhar calibrate`."""

from argparse import Namespace

import numpy as np

from twmhar_ros.cli.common import refuse_existing, stated_recording
from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically
from twmhar_ros.radar.frames import mean_frame


def run(arguments: Namespace) -> None:
    refuse_existing(arguments.output)
    recording = stated_recording(arguments.recording, arguments)
    radar, background = recording.radar, recording.background
    if arguments.empty:
        background = (frame.samples for frame in stated_recording(arguments.empty, arguments))
    if background is None:
        raise InputError(
            "the room without the reflector is needed too: a background, or a recording as --empty"
        )
    if (
        not radar.area.x_m[0] <= arguments.reflector[0] <= radar.area.x_m[1]
        or not np.isfinite(arguments.reflector).all()
    ):
        raise InputError(
            f"--reflector must be in metres, with x inside area.x_m, {list(radar.area.x_m)}"
        )

    from twmhar_ros.imaging.calibration import calibrate

    scene = mean_frame((frame.samples for frame in recording), radar)
    empty = mean_frame(background, radar)
    corrections, peak_db = calibrate(radar, scene, empty, np.array(arguments.reflector))
    with atomically(arguments.output) as partial:
        partial.write_text(radar.model_copy(update={"corrections": corrections}).to_yaml())
    print(
        f"{arguments.output}: cable delay {corrections.cable_delay_s * 1e9:.2f} ns; the reflector "
        f"stood {peak_db:.0f} dB clear"
    )
