"""What several commands share."""

import dataclasses
import importlib
import json
import shutil
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from twmhar_ros.cli.format_options import stated_hints
from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically, check_output
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import Frame
from twmhar_ros.radar.recording import Recording, open_recording
from twmhar_ros.radar.sources import Source
from twmhar_ros.rhacnet.weights import SHIPPED_WEIGHTS, Weights

if TYPE_CHECKING:
    from twmhar_ros.mocap.take import Take
    from twmhar_ros.pipeline import Pipeline
    from twmhar_ros.radar.bags.reader import BagRecording

PICTURE_SUFFIXES = (".png", ".gif", ".pdf", ".svg")
OUTPUT_ARGUMENTS = ("output", "picture")


def stated_radar(arguments: Namespace) -> Radar | None:
    return Radar.load(arguments.radar) if arguments.radar else None


def stated_recording(path: Path, arguments: Namespace) -> "Recording | BagRecording":
    return open_recording(
        path, stated_radar(arguments), arguments.namespace, stated_hints(arguments)
    )


def stated_weights(arguments: Namespace) -> Weights:
    return Weights.load(arguments.weights or SHIPPED_WEIGHTS)


def stated_take(arguments: Namespace) -> "Take":
    from twmhar_ros.mocap.mapping import Mapping
    from twmhar_ros.mocap.take import Take

    return Take.load(
        arguments.mocap, Mapping.load(arguments.mapping) if arguments.mapping else None
    )


def pipeline_for(source: Source, weights: Weights, arguments: Namespace) -> "Pipeline":
    # Imported late, so that a bad file is refused before the slow imports.
    from twmhar_ros.pipeline import Pipeline

    return Pipeline(
        source.radar,
        None if arguments.no_background else source.background,
        weights=weights,
        device=arguments.device,
        method=arguments.method,
        masked_zones_m=arguments.mask,
        simulated=source.simulated,
    )


def as_stated(frame: Frame, arguments: Namespace) -> Frame:
    """--no-background and --mask also win over what a bag brings later."""
    if arguments.no_background:
        frame = dataclasses.replace(frame, background=None)
    return dataclasses.replace(frame, masked_zones_m=None) if arguments.mask else frame


def check_outputs(
    arguments: Namespace, *outputs: Path | None, also_read: Iterable[Path] = ()
) -> None:
    """Call before the work. Every other path on the command line counts as an input."""
    inputs = list(also_read)
    for name, value in vars(arguments).items():
        if name not in OUTPUT_ARGUMENTS:
            values = value if isinstance(value, list) else [value]
            inputs += [each for each in values if isinstance(each, Path)]
    for output in filter(None, outputs):
        check_output(output, inputs, getattr(arguments, "overwrite", False))
        if output.suffix.lower() in PICTURE_SUFFIXES:
            # A missing extra is named now, and not once the work is done.
            importlib.import_module("matplotlib")


def claim_folder(folder: Path, run_settings: dict) -> None:
    """A folder belongs to one run. It is resumed only with the same settings."""
    path = folder / "run.json"
    if not path.exists():
        check_output(folder, ())
        with atomically(path) as partial:
            partial.write_text(json.dumps(run_settings))
    earlier = json.loads(path.read_text())
    if changed := [key for key in run_settings if run_settings[key] != earlier.get(key)]:
        raise InputError(
            f"{folder} holds a run with another {', '.join(changed)}; choose another --output"
        )
    for leftover in list((folder / "data").rglob(".partial-*")):
        shutil.rmtree(leftover, ignore_errors=True)
