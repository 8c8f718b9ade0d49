"""The arguments of `twmhar demo`."""

from argparse import ArgumentParser

from twmhar_ros.cli.options import add_pipeline, add_radar

NAME = "demo"
SUMMARY = "watch a source live in the terminal, with no ROS"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument(
        "source", nargs="?", default="simulator", help="as the driver's; default: simulator"
    )
    command.add_argument(
        "--option", action="append", default=[], metavar="KEY=VALUE", help="for the source"
    )
    add_radar(command)
    add_pipeline(command)
