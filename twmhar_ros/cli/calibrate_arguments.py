"""The arguments of `twmhar calibrate`."""

from argparse import ArgumentParser
from pathlib import Path

from twmhar_ros.cli.options import add_recording

NAME = "calibrate"
SUMMARY = "find channel corrections from a reflector or walkers"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument(
        "recording",
        type=Path,
        help="of the reflector, with nothing moving; or labelled walks, as `dataset` takes",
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
