"""`twmhar calibrate`."""

from argparse import Namespace

import numpy as np

from twmhar_ros.cli.common import refuse_existing, stated_recording
from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import mean_frame


def run(arguments: Namespace) -> None:
    refuse_existing(arguments.output)
    radar, summary = (_from_reflector if arguments.reflector else _from_walkers)(arguments)
    with atomically(arguments.output) as partial:
        partial.write_text(radar.to_yaml())
    print(f"{arguments.output}: {summary}")


def _from_walkers(arguments: Namespace) -> tuple[Radar, str]:
    from twmhar_ros.learning.focusing import focused
    from twmhar_ros.learning.sessions import LabelledRecording, sessions_from

    if arguments.empty:
        raise InputError("--empty goes with --reflector; walkers need no empty room")
    sessions = sessions_from([arguments.recording], arguments.radar, arguments.namespace)
    sessions = [each for each in sessions if each.split in (None, "train")]
    if not sessions:
        raise InputError(f"{arguments.recording}: no recording is in the train split")
    recordings = [LabelledRecording(each) for each in sessions]
    radar = recordings[0].recording.radar
    for each in recordings:
        if each.recording.radar != radar:
            raise InputError(
                f"{each.recording.path}: its radar is not that of {sessions[0].recording}; "
                "give --radar, or calibrate each apart"
            )
    radar, excess_m = focused(recordings, radar)
    return radar, f"walkers' echoes were {excess_m:+.2f} m from their true range"


def _from_reflector(arguments: Namespace) -> tuple[Radar, str]:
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
    return radar.model_copy(update={"corrections": corrections}), (
        f"cable delay {corrections.cable_delay_s * 1e9:.2f} ns; the reflector "
        f"stood {peak_db:.0f} dB clear"
    )
