"""`twmhar render`."""

import math
from argparse import Namespace

from twmhar_ros.cli.common import (
    as_stated,
    check_outputs,
    pipeline_for,
    stated_recording,
    stated_weights,
)
from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically
from twmhar_ros.progress import with_progress
from twmhar_ros.radar.sources import following_radar

ANIMATION_RATE_HZ = 5
# A longer animation skips frames and plays faster, so its memory is bounded.
MAX_PICTURES = 300


def run(arguments: Namespace) -> None:
    animated = arguments.output.suffix.lower() == ".gif"
    if not animated and arguments.output.suffix.lower() != ".png":
        raise InputError(f"{arguments.output}: name a .png or a .gif")
    check_outputs(arguments, arguments.output)
    recording = following_radar(stated_recording(arguments.recording, arguments))
    rate_hz = recording.radar.frame_rate_hz
    length_s = (len(recording) - 1) / rate_hz
    end_s = length_s if arguments.end is None else min(arguments.end, length_s)
    if not 0 <= arguments.start <= end_s:
        raise InputError(
            f"--start and --end must be in order, within the recording's {length_s:g} s"
        )
    first, last = round(arguments.start * rate_hz), round(end_s * rate_hz)
    step = max(
        1,
        min(round(rate_hz / ANIMATION_RATE_HZ), (last - first) // 10),
        math.ceil((last - first) / MAX_PICTURES),
    )
    drawn = range(last, first - 1, -step) if animated else range(last, last + 1)
    pipeline = pipeline_for(recording, stated_weights(arguments), arguments)

    from twmhar_ros.display.figure import FrameFigure

    figure, pictures = FrameFigure(pipeline.stream.imager.grid), []
    for index, frame in zip(
        with_progress(range(last + 1), "rendering", last + 1), recording, strict=False
    ):
        result = pipeline.process(as_stated(frame, arguments))
        if frame.radar:
            figure = FrameFigure(pipeline.heatmaps.grid)
        if index in drawn:
            pictures.append(figure.draw(index / rate_hz, pipeline.heatmaps, result))
    options = {
        "save_all": True,
        "append_images": pictures[1:],
        "duration": 1000 / ANIMATION_RATE_HZ,
        "loop": 0,
    }
    with atomically(arguments.output) as partial:
        pictures[0].save(partial, None, **(options if animated else {}))
    print(arguments.output)
