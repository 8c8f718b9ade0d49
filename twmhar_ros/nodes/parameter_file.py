"""Checks that a parameter file reaches the nodes. ROS ignores one that does not, in silence."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from twmhar_ros.errors import InputError
from twmhar_ros.settings import load_yaml

SECTION = "ros__parameters"


def check_parameter_file(path: Path, nodes: list[str], driver_without_source: str | None) -> None:
    """`nodes` are full names. The driver is named if nothing but this file can give its source."""
    sections = list(_sections(load_yaml(path), ""))
    keys = ", ".join(key for key, _ in sections) or f"none has {SECTION}"
    if not any(_matches(key, node) for key, _ in sections for node in nodes):
        raise InputError(
            f"{path}: no key ({keys}) matches a node ({', '.join(nodes)}); /** matches them all"
        )
    with_source = [key for key, values in sections if "source" in values]
    if (
        driver_without_source
        and with_source
        and not any(_matches(key, driver_without_source) for key in with_source)
    ):
        raise InputError(
            f"{path}: gives a source under {', '.join(with_source)}, which does not match "
            f"{driver_without_source}, so that would run the simulator"
        )


def _sections(values: Any, key: str) -> Iterator[tuple[str, dict]]:
    """A node's name may be split over nested keys."""
    for name, value in values.items() if isinstance(values, dict) else ():
        if name != SECTION:
            yield from _sections(value, f"{key}/{str(name).strip('/')}")
        elif key and isinstance(value, dict):
            yield key, value


def _matches(key: str, node: str) -> bool:
    wildcards = {"**": r"(/\w+)*", "*": r"/\w+"}
    parts = (wildcards.get(part, "/" + re.escape(part)) for part in key.split("/")[1:])
    return bool(re.fullmatch("".join(parts), node))
