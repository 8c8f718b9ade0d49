"""The arguments of `twmhar bench`."""

from argparse import ArgumentParser

from twmhar_ros.cli.options import count

NAME = "bench"
SUMMARY = "time this machine, and print a table in Markdown"


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument(
        "table",
        nargs="?",
        choices=("stages", "growth", "commands", "topics", "soak"),
        default="stages",
        help="default: %(default)s",
    )
    command.add_argument(
        "--duration", type=count, metavar="S", help="default: 60 for topics, and a day for soak"
    )
