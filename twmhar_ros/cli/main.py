"""The `twmhar` command.

Each command is two modules: `X_arguments`, with NAME, SUMMARY and `add_arguments`, and `X`, with
`run`. The second is imported only when the command runs, so help is instant.
"""

import atexit
import gc
import importlib
import io
import logging
import pkgutil
import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from twmhar_ros import cli
from twmhar_ros.errors import InputError
from twmhar_ros.extras import explained
from twmhar_ros.process import interruptible, use_one_thread


def build_parser() -> ArgumentParser:
    parser = ArgumentParser("twmhar", description="Sees people through walls with a MIMO radar.")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for found in pkgutil.iter_modules(cli.__path__, prefix="twmhar_ros.cli."):
        if found.name.endswith("_arguments"):
            module = importlib.import_module(found.name)
            command = commands.add_parser(
                module.NAME, help=module.SUMMARY, description=module.SUMMARY
            )
            command.set_defaults(module=found.name.removesuffix("_arguments"))
            module.add_arguments(command)
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    arguments = build_parser().parse_args(argv)
    use_one_thread()
    # Otherwise the way out spends half a second collecting Numba's and SciPy's modules.
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    logging.basicConfig(format="twmhar: %(message)s")
    try:
        with interruptible():
            importlib.import_module(arguments.module).run(arguments)
    except (InputError, OSError, MemoryError) as error:
        print(f"twmhar {arguments.command}: {error}", file=sys.stderr)
        sys.exit(2)
    except ModuleNotFoundError as error:
        print(f"twmhar {arguments.command}: {explained(error)}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
