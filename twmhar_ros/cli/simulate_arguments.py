"""The arguments of `twmhar simulate`."""

from argparse import ArgumentParser
from pathlib import Path

from twmhar_ros.cli.options import add_radar

NAME = "simulate"
SUMMARY = "write a recording, with its truth, from a scenario"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument(
        "scenario", type=Path, nargs="?", help="default: three people for a minute"
    )
    command.add_argument(
        "--output", type=Path, required=True, metavar="DIR", help="must not exist yet"
    )
    command.add_argument(
        "--format",
        choices=("folder", "sqlite3", "mcap"),
        default="folder",
        help="a folder or a bag",
    )
    command.add_argument("--seed", type=int, help="in place of the scenario's")
    add_radar(command, "a radar.yaml to use in place of the scenario's")
