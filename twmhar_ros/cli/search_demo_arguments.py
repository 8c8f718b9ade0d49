"""The arguments of `twmhar search-demo`."""

from argparse import ArgumentParser

NAME = "search-demo"
SUMMARY = "watch a simulated robot search a flat, in the terminal and on a page, with no ROS"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("--port", type=int, default=0, help="the page's; default: any free one")
