"""`twmhar bench`."""

import importlib
from argparse import Namespace

from twmhar_ros.cli.common import print_table
from twmhar_ros.errors import InputError

SOAK_S, LISTEN_S = 24 * 3600, 60


def run(arguments: Namespace) -> None:
    module, *settings = {
        "topics": ("nodes.stopwatch", arguments.duration or LISTEN_S),
        "soak": ("bench.soak", arguments.duration or SOAK_S),
    }.get(arguments.table, (f"bench.{arguments.table}",))
    try:
        rows = importlib.import_module(f"twmhar_ros.{module}").rows(*settings)
    except ModuleNotFoundError as error:
        raise InputError(
            f"{error}; the peers come with `pip install 'twmhar_ros[bench]'`, and topics needs ROS"
        ) from error
    print_table(rows)
