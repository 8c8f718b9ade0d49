"""`twmhar calibrate`."""

from argparse import Namespace

import numpy as np

from twmhar_ros.cli.common import check_outputs, stated_recording
from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import mean_frame


def run(arguments: Namespace) -> None:
    check_outputs(arguments, arguments.output)
    radar, report = (_from_reflector if arguments.reflector else _from_walkers)(arguments)
    with atomically(arguments.output) as partial:
        partial.write_text(radar.to_yaml())
    for name, fact in report.items():
        print(f"{name:10}{fact}")
    print(arguments.output)


def _from_walkers(arguments: Namespace) -> tuple[Radar, dict[str, str]]:
    from twmhar_ros.imaging.calibration.walk import calibrate_from_walk
    from twmhar_ros.learning.focusing import focused
    from twmhar_ros.mocap.sessions import LabelledRecording, sessions_from

    if arguments.empty:
        raise InputError("--empty goes with --reflector; walkers need no empty room")
    sessions = sessions_from([arguments.recording], arguments.radar, arguments.namespace)
    check_outputs(arguments, arguments.output, also_read=[p for s in sessions for p in s.files])
    sessions = [each for each in sessions if each.split in (None, "train")]
    if not sessions:
        raise InputError(f"{arguments.recording}: no recording is in the train split")
    recordings = [each.open() for each in sessions]
    radar = recordings[0].radar
    for each in recordings:
        if each.radar != radar:
            raise InputError(
                f"{each.path}: its radar is not that of {sessions[0].recording}; "
                "give --radar, or calibrate each apart"
            )
    captured = [s for s, r in zip(sessions, recordings, strict=True) if s.has_capture(r)]
    if captured and not arguments.no_labels and not arguments.start:
        return focused([LabelledRecording(each) for each in captured], radar, arguments.keep_wall)
    if arguments.start:
        _check_place("--start", arguments.start, radar)
    return calibrate_from_walk(recordings, radar, arguments.start, arguments.keep_wall)


def _from_reflector(arguments: Namespace) -> tuple[Radar, dict[str, str]]:
    recording = stated_recording(arguments.recording, arguments)
    radar, background = recording.radar, recording.background
    if arguments.empty:
        background = (frame.samples for frame in stated_recording(arguments.empty, arguments))
    if background is None:
        raise InputError(
            "the room without the reflector is needed too: a background, or a recording as --empty"
        )
    _check_place("--reflector", arguments.reflector, radar)

    from twmhar_ros.imaging.calibration.reflector import calibrate

    scene = mean_frame((frame.samples for frame in recording), radar)
    empty = mean_frame(background, radar)
    corrections, peak_db = calibrate(radar, scene, empty, np.array(arguments.reflector))
    return radar.model_copy(update={"corrections": corrections}), {
        "reflector": f"it stood {peak_db:.0f} dB clear",
        "range": f"the cable delay is {corrections.cable_delay_s * 1e9:.2f} ns",
    }


def _check_place(option: str, place_m: list[float], radar: Radar) -> None:
    if not radar.area.x_m[0] <= place_m[0] <= radar.area.x_m[1] or not np.isfinite(place_m).all():
        raise InputError(
            f"{option} must be in metres, with x inside area.x_m, {list(radar.area.x_m)}"
        )
