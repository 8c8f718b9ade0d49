"""The arguments of `twmhar label`."""

from argparse import ArgumentParser
from pathlib import Path

from twmhar_ros.cli.options import add_mapping, add_overwrite, add_recording

NAME = "label"
SUMMARY = "propose activity intervals from motion capture"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("mocap", type=Path, help="C3D, TRC, BVH, Motive CSV, or a bag")
    command.add_argument(
        "--output", type=Path, required=True, metavar="FILE.csv", help="gets the intervals"
    )
    add_mapping(command)
    add_recording(command)
    add_overwrite(command)
