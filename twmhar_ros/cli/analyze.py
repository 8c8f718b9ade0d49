"""`twmhar analyze`."""

import itertools
import os
import sys
from argparse import Namespace
from collections import Counter
from pathlib import Path

from twmhar_ros.cli.common import (
    as_stated,
    check_outputs,
    pipeline_for,
    stated_recording,
    stated_weights,
)
from twmhar_ros.display.palette import headline
from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically
from twmhar_ros.progress import with_progress
from twmhar_ros.radar.recording import timed
from twmhar_ros.radar.sources import following_radar
from twmhar_ros.rhacnet.weights import Weights


def run(arguments: Namespace) -> None:
    names = [Path(os.path.abspath(path)).name for path in arguments.recordings]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"two recordings are named {repeated[0]}, so one result would replace the other"
        )
    weights, failures = stated_weights(arguments), 0
    for path, name in zip(arguments.recordings, names, strict=True):
        try:
            _analyze(path, arguments.output / f"{name}.jsonl", weights, arguments)
        except InputError as error:
            if len(names) == 1:
                raise
            # One bad recording does not cost the others their results.
            print(f"twmhar analyze: {name}: {error}", file=sys.stderr)
            failures += 1
    if failures:
        raise InputError(f"{failures} of {len(names)} recordings could not be analysed")


def _analyze(path: Path, output: Path, weights: Weights, arguments: Namespace) -> None:
    check_outputs(arguments, output)
    recording = following_radar(stated_recording(path, arguments))
    pipeline = pipeline_for(recording, weights, arguments)
    times, frames = itertools.tee(with_progress(timed(recording), output.stem, len(recording)))
    results = pipeline.process_all(as_stated(frame, arguments) for _, frame in frames)
    with atomically(output) as partial, open(partial, "w", encoding="utf-8") as file:
        for index, (result, (time_s, _)) in enumerate(zip(results, times, strict=True)):
            print(result.to_json(index, time_s), file=file)
    print(f"{output}: {index + 1} frames; the last is {headline(result)}")
