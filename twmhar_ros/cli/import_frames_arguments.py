"""The arguments of `twmhar import`."""

from argparse import ArgumentParser
from pathlib import Path

from twmhar_ros.cli.format_options import add_format
from twmhar_ros.cli.options import add_radar

NAME = "import"
SUMMARY = "make a recording from another tool's file"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument(
        "file",
        type=Path,
        help="from a TI, PulsON, Acconeer, Infineon or XeThru radar, or a .npy, .mat or HDF5 array",
    )
    command.add_argument(
        "--output", type=Path, required=True, metavar="DIR", help="must not exist yet"
    )
    command.add_argument(
        "--background", type=Path, metavar="FILE", help="the empty room, in the same form"
    )
    add_radar(command, "default: the radar that the file, or its settings, describe")
    add_format(command)
