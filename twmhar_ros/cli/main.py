"""The `twmhar` command. A command's module is imported only when it runs, so help is instant."""

import atexit
import gc
import importlib
import io
import logging
import sys
from collections.abc import Sequence

from twmhar_ros.cli.arguments import build_parser
from twmhar_ros.errors import InputError
from twmhar_ros.process import interruptible, use_one_thread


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
            importlib.import_module(f"twmhar_ros.cli.{arguments.module}").run(arguments)
    except (InputError, OSError, MemoryError) as error:
        print(f"twmhar {arguments.command}: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
