"""The arguments of `twmhar bench`."""

from argparse import ArgumentParser
from pathlib import Path

from twmhar_ros.cli.options import count

NAME = "bench"
SUMMARY = "measure the system on this machine, and print a table in Markdown"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument(
        "table",
        nargs="?",
        choices=("stages", "runtimes", "growth", "commands", "topics", "soak", "real"),
        default="stages",
        help="default: %(default)s",
    )
    command.add_argument(
        "folder", nargs="?", type=Path, metavar="FOLDER", help="for real: holds the recordings"
    )
    command.add_argument(
        "--duration", type=count, metavar="S", help="default: 60 for topics, and a day for soak"
    )
