"""The arguments of `twmhar analyze`."""

from argparse import ArgumentParser
from pathlib import Path

from twmhar_ros.cli.format_options import add_format
from twmhar_ros.cli.options import add_overwrite, add_pipeline, add_recording

NAME = "analyze"
SUMMARY = "find the people in recordings"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("recordings", type=Path, nargs="+", metavar="RECORDING")
    command.add_argument(
        "--output", type=Path, required=True, metavar="DIR", help="gets one .jsonl for each"
    )
    add_recording(command)
    add_pipeline(command)
    add_overwrite(command)
    add_format(command)
