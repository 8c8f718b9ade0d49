"""The arguments of `twmhar render`."""

from argparse import ArgumentParser
from pathlib import Path

from twmhar_ros.cli.format_options import add_format
from twmhar_ros.cli.options import add_overwrite, add_pipeline, add_recording

NAME = "render"
SUMMARY = "draw a recording's heatmaps and skeletons"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("recording", type=Path)
    command.add_argument(
        "--output", type=Path, required=True, help=".png for a picture, .gif for an animation"
    )
    command.add_argument(
        "--start", type=float, default=0, metavar="S", help="where an animation starts"
    )
    command.add_argument(
        "--end",
        type=float,
        metavar="S",
        help="where it ends, or the picture's time; default: the end",
    )
    add_recording(command)
    add_pipeline(command)
    add_overwrite(command)
    add_format(command)
