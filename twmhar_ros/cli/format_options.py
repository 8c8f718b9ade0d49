"""The options that say what a radar's own file does not."""

import dataclasses
import math
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from twmhar_ros.cli.options import count
from twmhar_ros.radar.dca1000.orders import ORDERS
from twmhar_ros.radar.formats.ti.boards import BOARDS

if TYPE_CHECKING:
    from twmhar_ros.radar.formats.capture import Hints


def finite(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ArgumentTypeError("must be a finite number")
    return float(text)


def positive(text: str) -> float:
    if finite(text) <= 0:
        raise ArgumentTypeError("must be above 0")
    return float(text)


def names(text: str) -> tuple[str, ...]:
    return tuple(text.replace(",", " ").split())


def add_format(command: ArgumentParser) -> None:
    add = command.add_argument_group("for a radar's own file, where it does not say").add_argument
    add("--settings", type=Path, metavar="FILE", help="default: those that lie beside the file")
    add("--board", type=str.lower, choices=BOARDS, metavar="NAME", help="TI: %(choices)s")
    add("--order", choices=ORDERS, metavar="ORDER", help="of a .bin's samples: %(choices)s")
    add("--loops", type=count, help="a .bin's chirp loops in each frame")
    add("--unchecked", action="store_true", help="read a .bin whose samples belie its settings")
    add("--key", help="which array, sensor or radio, if the file holds several")
    add("--axes", type=names, default=(), help="an array's axes, such as samples,rx,tx,frames")
    add("--frame-rate-hz", type=positive)
    add("--bin-m", type=positive, help="for range profiles: the range between bins")
    add("--first-bin-m", type=finite, help="and the first bin's range")
    add("--carrier-hz", type=finite, help="and, if they are complex, their carrier")


def stated_hints(arguments: Namespace) -> "Hints | None":
    """None for a command that does not have these options."""
    if "board" not in arguments:
        return None
    from twmhar_ros.radar.formats.capture import Hints

    return Hints(**{each.name: getattr(arguments, each.name) for each in dataclasses.fields(Hints)})
