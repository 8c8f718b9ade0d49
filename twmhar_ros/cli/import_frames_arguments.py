"""The arguments of `twmhar import`."""

from argparse import ArgumentParser
from pathlib import Path

from twmhar_ros.cli.options import count

NAME = "import"
SUMMARY = "make a recording from another tool's file"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("file", type=Path, help="a DCA1000 .bin, .npy, .mat or HDF5 file")
    command.add_argument("--radar", type=Path, required=True, metavar="FILE")
    command.add_argument(
        "--output", type=Path, required=True, metavar="DIR", help="must not exist yet"
    )
    command.add_argument(
        "--background", type=Path, metavar="FILE", help="the empty room, in the same form"
    )
    command.add_argument(
        "--axes", default="", help="the array's axes in order, such as samples,rx,tx,frames"
    )
    command.add_argument("--key", help="the array's name in a .mat or HDF5 file")
    command.add_argument(
        "--order", choices=("iiqq", "qqii", "four_lanes", "iq"), help="a .bin's sample order"
    )
    command.add_argument(
        "--loops", type=count, default=1, help="a .bin's chirp loops in each frame"
    )
    command.add_argument("--bin-m", type=float, help="for range profiles: the range between bins")
    command.add_argument("--first-bin-m", type=float, default=0, help="and the first bin's range")
    command.add_argument("--carrier-hz", type=float, help="and, if they are complex, their carrier")
