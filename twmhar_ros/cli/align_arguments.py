"""The arguments of `twmhar align`."""

from argparse import ArgumentParser
from pathlib import Path

from twmhar_ros.cli.options import add_mapping, add_overwrite, add_recording

NAME = "align"
SUMMARY = "find motion capture's clock and axes from a walk"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("recording", type=Path)
    command.add_argument(
        "mocap", type=Path, nargs="?", help="C3D, TRC, BVH or Motive CSV; default: the bag's own"
    )
    command.add_argument("--json", action="store_true", help="print the result as JSON")
    command.add_argument("--output", type=Path, metavar="FILE", help="gets that JSON")
    command.add_argument(
        "--picture", type=Path, metavar="FILE.png", help="gets skeletons over heatmaps"
    )
    command.add_argument(
        "--known", type=Path, metavar="FILE", help="keep this result's axes, and find the clock"
    )
    add_mapping(command)
    add_recording(command)
    add_overwrite(command)
