"""Writes files and folders so that nothing is lost, and half of one never passes as whole."""

import contextlib
import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from twmhar_ros.errors import InputError


def check_output(path: Path, inputs: Iterable[Path], overwrite: bool = False) -> None:
    """The rule for every output: it never replaces an input, nor anything else unless asked.

    An input that is a folder stands for all that it holds. A folder is never replaced.
    """
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    # By identity and not by name, since links give a file many names.
    folder = path.parent.resolve()
    places = [path, folder, *folder.parents, *path.resolve().parents]
    for source in inputs:
        if source.exists() and any(source.samefile(place) for place in places):
            raise InputError(f"{path} is part of the input {source}; choose another output")
    if path.is_dir():
        raise InputError(f"{path} exists already; remove it or choose another output")
    if not overwrite:
        raise InputError(f"{path} exists already; choose another output, or give --overwrite")


def digest(paths: Iterable[Path]) -> str:
    """Of what these files and folders hold, wherever they lie."""
    total = hashlib.sha256()
    for path in paths:
        for each in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if each.is_file():
                with open(each, "rb") as file:
                    total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()


@contextlib.contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yields a hidden name to write to, which becomes `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{os.getpid()}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        if partial.is_dir():
            shutil.rmtree(partial)
        partial.unlink(missing_ok=True)
