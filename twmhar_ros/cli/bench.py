"""`twmhar bench`."""

import importlib
from argparse import Namespace

from twmhar_ros.errors import InputError
from twmhar_ros.progress import print_table

SOAK_S, LISTEN_S = 24 * 3600, 60


def run(arguments: Namespace) -> None:
    if (arguments.table == "real") != bool(arguments.folder):
        raise InputError("the table `real` needs a FOLDER of recordings, and no other takes one")
    module, *settings = {
        "topics": ("nodes.bench.stopwatch", arguments.duration or LISTEN_S),
        "real": ("bench.real", arguments.folder),
        "soak": ("bench.soak", arguments.duration or SOAK_S),
    }.get(arguments.table, (f"bench.{arguments.table}",))
    print_table(importlib.import_module(f"twmhar_ros.{module}").rows(*settings))
