"""`twmhar analyze`."""

import os
import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path

from twmhar_ros.cli.common import pipeline_for, stated_radar, stated_weights, with_progress
from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.recording import Recording
from twmhar_ros.rhacnet.weights import Weights


def run(arguments: Namespace) -> None:
    names = [Path(os.path.abspath(path)).name for path in arguments.recordings]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"two recordings are named {repeated[0]}, so one result would replace the other"
        )
    radar, weights, failures = stated_radar(arguments), stated_weights(arguments), 0
    for path, name in zip(arguments.recordings, names, strict=True):
        try:
            _analyze(path, arguments.output / f"{name}.jsonl", radar, weights, arguments)
        except InputError as error:
            if len(names) == 1:
                raise
            # One bad recording does not cost the others their results.
            print(f"twmhar analyze: {name}: {error}", file=sys.stderr)
            failures += 1
    if failures:
        raise InputError(f"{failures} of {len(names)} recordings could not be analysed")


def _analyze(
    path: Path, output: Path, radar: Radar | None, weights: Weights, arguments: Namespace
) -> None:
    from twmhar_ros.display.palette import headline

    recording = Recording(path, radar)
    pipeline = pipeline_for(recording, weights, arguments)
    with atomically(output) as partial, open(partial, "w") as file:
        for frame in with_progress(recording, output.stem, len(recording)):
            result = pipeline.push(frame.samples, frame.sequence)
            print(
                result.to_json(frame.sequence, frame.sequence / recording.radar.frame_rate_hz),
                file=file,
            )
    print(f"{output}: {len(recording)} frames; the last is {headline(result)}")
