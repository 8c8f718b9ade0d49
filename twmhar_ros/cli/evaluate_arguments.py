"""The arguments of `twmhar evaluate`."""

from argparse import ArgumentParser
from pathlib import Path

from twmhar_ros.cli.options import add_motion, add_network, add_overwrite, add_workers, count

NAME = "evaluate"
SUMMARY = "score weights on simulated scenes, or on recordings with truth"
CASE_NAMES = (
    "background",
    "crowd",
    "transfer",
    "changing",
    "moving",
    "motionless",
    "restless",
    "empty",
    "furnished",
    "furnished_motionless",
    "lying",
    "thick_walls",
    "no_background",
    "children",
    "large",
    "seats",
    "slumped",
    "curled",
    "weak_wave",
    "low_mount",
    "tripod",
    "small_area",
    "uncalibrated",
    "unknown_wall",
)


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument(
        "inputs",
        type=Path,
        nargs="*",
        metavar="INPUT",
        help="a data set, a list of recordings, or a recording with labels; default: simulate",
    )
    command.add_argument(
        "--case",
        choices=CASE_NAMES,
        default="background",
        metavar="CASE",
        help="one of %(choices)s; default: %(default)s",
    )
    command.add_argument("--scenes", type=count, default=300, help="default: %(default)s")
    add_motion(command)
    command.add_argument(
        "--split",
        choices=("test", "validation", "train"),
        default="test",
        help="which recordings or performers; default: test",
    )
    command.add_argument(
        "--wall-loss-db", type=float, help="there and back; default: drawn for each scene"
    )
    command.add_argument(
        "--samples", type=count, help="to simulate in each sweep; 128 is quicker, and as good"
    )
    command.add_argument("--no-close-up", action="store_true", help="score RHACNet alone")
    command.add_argument(
        "--output", type=Path, metavar="DIR", help="gets figures.json, report.html and classes.png"
    )
    add_overwrite(command)
    add_network(command)
    add_workers(command)
