"""`twmhar search-demo`."""

import time
from argparse import Namespace

from twmhar_ros.display.search_demo import DemoView


def run(arguments: Namespace) -> None:
    with DemoView(arguments.port) as view:
        period_s, due_s = 1 / view.demo.radar.frame_rate_hz, 0.0
        while True:
            view.step()
            due_s = max(due_s + period_s, time.monotonic())
            time.sleep(max(0, due_s - time.monotonic()))
