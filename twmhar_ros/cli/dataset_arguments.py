"""The arguments of `twmhar dataset`."""

from argparse import ArgumentParser
from pathlib import Path

from twmhar_ros.cli.options import add_radar, add_workers

NAME = "dataset"
SUMMARY = "build a data set from labelled recordings"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument(
        "inputs",
        type=Path,
        nargs="+",
        metavar="INPUT",
        help="a .yaml list of recordings, or a recording that carries its labels",
    )
    command.add_argument(
        "--output", type=Path, required=True, metavar="DIR", help="must not exist yet"
    )
    command.add_argument("--split-by", choices=("recording", "person"), default="recording")
    for split, default in (("validation", "every fifth"), ("test", "none")):
        command.add_argument(
            f"--{split}", nargs="*", metavar="NAME", help=f"to hold out; default: {default}"
        )
    command.add_argument("--size", choices=("edge", "paper"), default="edge", help="to train")
    add_radar(command)
    add_workers(command)
