"""`twmhar demo`."""

import time
from argparse import Namespace

from twmhar_ros.cli.common import as_stated, pipeline_for, stated_radar, stated_weights
from twmhar_ros.display.terminal import TerminalView
from twmhar_ros.occupants.results import Result, Status
from twmhar_ros.radar.sources import SourceSettings, parse_options
from twmhar_ros.sources import open_source


def run(arguments: Namespace) -> None:
    source = open_source(
        arguments.source, SourceSettings(stated_radar(arguments), parse_options(arguments.option))
    )
    pipeline = pipeline_for(source, stated_weights(arguments), arguments)
    period_s, due_s = 1 / source.radar.frame_rate_hz, 0.0
    with TerminalView() as view:
        for frame in source:
            if frame is None:
                result = Result(
                    Status.NO_DATA, ("no frames are arriving",), simulated=source.simulated
                )
            else:
                result = pipeline.process(as_stated(frame, arguments))
            view.show(result, pipeline.stream.radar.area)
            if not source.live:
                due_s = max(due_s + period_s, time.monotonic())
                time.sleep(max(0, due_s - time.monotonic()))
