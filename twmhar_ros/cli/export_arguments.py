"""The arguments of `twmhar export`."""

from argparse import ArgumentParser
from pathlib import Path

from twmhar_ros.cli.options import add_overwrite, add_weights

NAME = "export"
SUMMARY = "write the streaming network as ONNX"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("--output", type=Path, required=True, metavar="FILE.onnx")
    add_weights(command)
    add_overwrite(command)
