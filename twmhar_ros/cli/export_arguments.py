"""The arguments of `twmhar export`."""

from argparse import ArgumentParser
from pathlib import Path

from twmhar_ros.cli.options import add_overwrite, add_weights

NAME = "export"
SUMMARY = "write a network as ONNX, or older weights in today's format"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("--output", type=Path, required=True, metavar="FILE", help=".onnx or .npz")
    command.add_argument("--close-up", action="store_true", help="write it, and not RHACNet")
    add_weights(command)
    add_overwrite(command)
