"""The arguments of `twmhar inspect`."""

from argparse import ArgumentParser
from pathlib import Path

from twmhar_ros.cli.format_options import add_format
from twmhar_ros.cli.options import add_overwrite, add_recording

NAME = "inspect"
SUMMARY = "check a recording's shape, noise, channels and spectrum"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("recording", type=Path)
    command.add_argument(
        "--output", type=Path, metavar="FILE", help="gets a picture, such as look.png"
    )
    add_recording(command)
    add_overwrite(command)
    add_format(command)
