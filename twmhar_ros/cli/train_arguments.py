"""The arguments of `twmhar train`."""

from argparse import ArgumentParser
from pathlib import Path

from twmhar_ros.cli.options import add_motion, add_radar, add_workers, count

NAME = "train"
SUMMARY = "train RHACNet and the close-up; run it again to resume"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument(
        "--output", type=Path, required=True, metavar="DIR", help="gets weights.npz"
    )
    command.add_argument(
        "--data", type=Path, nargs="+", default=[], metavar="DIR", help="from `twmhar dataset`"
    )
    add_radar(command, "the radar to simulate; default: the data's, or the default radar")
    add_motion(command)
    command.add_argument("--size", choices=("edge", "paper"), default="edge")
    command.add_argument("--no-close-up", action="store_true", help="train RHACNet alone")
    command.add_argument("--init", metavar="WEIGHTS", help="start from these, or from 'shipped'")
    command.add_argument(
        "--scenes", type=count, help="to simulate; default: 13000, or none with --data"
    )
    command.add_argument("--steps", type=count, help="default: enough for 12 passes over the data")
    command.add_argument("--batch-frames", type=count, default=60, help="default: %(default)s")
    command.add_argument(
        "--learning-rate", type=float, help="default: 0.003, or 0.001 to fine-tune"
    )
    command.add_argument("--seed", type=count, default=1)
    command.add_argument("--device", help="default: cuda where there is one")
    add_workers(command)
