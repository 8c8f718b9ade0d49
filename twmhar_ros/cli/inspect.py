"""`twmhar inspect`."""

from argparse import Namespace

from twmhar_ros.cli.common import check_outputs, stated_recording
from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically
from twmhar_ros.imaging.inspection import inspect
from twmhar_ros.progress import with_progress


def run(arguments: Namespace) -> None:
    if arguments.output and arguments.output.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise InputError(f"{arguments.output}: name a .png, .pdf or .svg")
    check_outputs(arguments, arguments.output)
    recording = stated_recording(arguments.recording, arguments)
    found = inspect(
        recording.radar, with_progress(recording, "inspecting", len(recording)), len(recording)
    )
    for name, fact in found.facts.items():
        print(f"{name:16}{fact}")
    for problem in found.problems or [
        "none: no loss, hole, stuck frame, saturation, dead channel or mirrored spectrum was found"
    ]:
        print(f"{'problem':16}{problem}")
    if arguments.output:
        from twmhar_ros.display.inspection import inspection_figure

        with atomically(arguments.output) as partial:
            inspection_figure(
                found, recording.radar, len(recording) / recording.radar.frame_rate_hz
            ).savefig(partial)
