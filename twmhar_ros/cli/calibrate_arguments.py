"""The arguments of `twmhar calibrate`."""

from argparse import ArgumentParser
from pathlib import Path

from twmhar_ros.cli.options import add_overwrite, add_recording

NAME = "calibrate"
SUMMARY = "bring an array into focus, from a walk or a reflector"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument(
        "recording",
        type=Path,
        help="of someone who walks about, or of the reflector; or a list, as `dataset` takes",
    )
    command.add_argument(
        "--start", type=float, nargs=2, metavar=("X", "Y"), help="where the walker first moves"
    )
    command.add_argument("--no-labels", action="store_true", help="ignore any motion capture")
    command.add_argument(
        "--keep-wall", action="store_true", help="even if its echo disagrees with the stated one"
    )
    command.add_argument(
        "--reflector", type=float, nargs=3, metavar=("X", "Y", "Z"), help="in metres"
    )
    command.add_argument(
        "--empty", type=Path, metavar="RECORDING", help="default: the recording's background"
    )
    command.add_argument(
        "--output", type=Path, required=True, metavar="FILE", help="gets the corrected radar.yaml"
    )
    add_recording(command)
    add_overwrite(command)
