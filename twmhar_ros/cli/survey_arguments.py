"""The arguments of `twmhar survey`."""

from argparse import ArgumentParser
from pathlib import Path

from twmhar_ros.cli.options import add_overwrite, add_pipeline, add_radar, add_workers

NAME = "survey"
SUMMARY = "join several scans into one list of people on a map"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument(
        "survey",
        type=Path,
        metavar="SURVEY",
        help="a survey's YAML file, a bag with transforms, or the search node's .sqlite file",
    )
    command.add_argument(
        "--output",
        type=Path,
        required=True,
        metavar="DIR",
        help="gets people.json, people.csv and report.html",
    )
    add_overwrite(command)
    command.add_argument(
        "--map-frame", metavar="FRAME", help="a bag's fixed frame; default: map, world or odom"
    )
    add_radar(command)
    add_pipeline(command)
    add_workers(command)
