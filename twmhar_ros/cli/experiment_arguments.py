"""The arguments of `twmhar experiment`."""

from argparse import ArgumentParser
from pathlib import Path

from twmhar_ros.cli.options import add_motion, add_workers, count

NAME = "experiment"
SUMMARY = "repeat one of the paper's experiments, or ours"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument(
        "name", choices=("baselines", "ablations", "windows", "queries", "costs", "overfit")
    )
    command.add_argument(
        "--output", type=Path, metavar="DIR", help="keeps the scenes and runs, for all to share"
    )
    add_motion(command)
    command.add_argument("--scenes", type=count, default=2000, help="default: %(default)s")
    command.add_argument(
        "--steps", type=count, default=3000, help="of each run; default: %(default)s"
    )
    command.add_argument("--device", help="to train on; default: cuda where there is one")
    add_workers(command)
