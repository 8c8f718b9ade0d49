"""Arguments that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

import loky


def count(text: str) -> int:
    if int(text) < 1:
        raise ArgumentTypeError("must be at least 1")
    return int(text)


def add_overwrite(command: ArgumentParser) -> None:
    command.add_argument(
        "--overwrite", action="store_true", help="replace output files that exist; never an input"
    )


def add_radar(
    command: ArgumentParser,
    summary: str = "a radar.yaml to use in place of the source's own",
) -> None:
    command.add_argument("--radar", type=Path, metavar="FILE", help=summary)


def add_weights(command: ArgumentParser) -> None:
    command.add_argument(
        "--weights", type=Path, metavar="FILE", help="default: the shipped weights"
    )


def add_network(command: ArgumentParser) -> None:
    add_weights(command)
    command.add_argument("--device", default="cpu", help="cpu (default), cuda, cuda:1, ...")


def add_recording(command: ArgumentParser) -> None:
    add_radar(command)
    command.add_argument("--namespace", help="which radar to take from a bag that holds several")


def add_pipeline(command: ArgumentParser) -> None:
    add_network(command)
    command.add_argument(
        "--method", choices=("backprojection", "fourier"), default="backprojection"
    )
    command.add_argument(
        "--no-background", action="store_true", help="ignore the empty-room frames"
    )
    command.add_argument(
        "--mask",
        type=float,
        nargs=4,
        action="extend",
        default=[],
        metavar=("X0", "X1", "Y0", "Y1"),
        help="report nobody in this zone, in metres; may be repeated",
    )


def add_workers(command: ArgumentParser) -> None:
    command.add_argument(
        "--workers", type=count, default=loky.cpu_count(), help="default: one for each usable core"
    )


def add_motion(command: ArgumentParser) -> None:
    command.add_argument(
        "--motion", type=Path, metavar="FOLDER", help="motion capture to simulate people from"
    )


def add_mapping(command: ArgumentParser) -> None:
    command.add_argument(
        "--mapping", type=Path, metavar="FILE", help="joints, units and axes; default: worked out"
    )
