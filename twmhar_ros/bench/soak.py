"""Hours of frames through the core, as fast as it goes."""

import itertools
import math
import time

import numpy as np
import psutil

from twmhar_ros.bench import Rows
from twmhar_ros.bench.timing import to_and_fro
from twmhar_ros.pipeline import Pipeline
from twmhar_ros.simulation.scenario import DEMO_SCENARIO, Scenario

PERIOD_FRAMES = 1200
SETTLING_PERIODS = 3
REPORTS = 6


def rows(duration_s: float) -> Rows:
    """The frames repeat exactly, so any change from one period's end to another's is drift."""
    yield "Hours", "Mean, ms", "99%, ms", "Memory, MB", "Heatmap drift, dB", "Drift, mm", "Status"
    scenario = Scenario.load(DEMO_SCENARIO)
    radar, frames = scenario.load_radar(), enumerate(to_and_fro(scenario, PERIOD_FRAMES))
    pipeline, rate_hz = Pipeline(radar), radar.frame_rate_hz
    periods = math.ceil(duration_s * rate_hz / PERIOD_FRAMES / REPORTS)
    first = None
    for count in (SETTLING_PERIODS, *[periods] * REPORTS):
        costs_ms = np.empty(count * PERIOD_FRAMES, np.float32)
        for index, (sequence, frame) in enumerate(itertools.islice(frames, len(costs_ms))):
            start_s = time.perf_counter()
            result = pipeline.push(frame, sequence, sequence / rate_hz)
            costs_ms[index] = 1e3 * (time.perf_counter() - start_s)
        places_m = [each.position_m for each in result.occupants]
        first = first or (pipeline.heatmaps, places_m)
        drift_m = [
            min((math.dist(then, now) for now in places_m), default=math.inf) for then in first[1]
        ]
        yield (
            f"{sequence / rate_hz / 3600:.2f}",
            f"{costs_ms.mean():.2f}",
            f"{np.percentile(costs_ms, 99):.1f}",
            f"{psutil.Process().memory_info().rss / 2**20:.0f}",
            f"{np.abs(pipeline.heatmaps.vertical - first[0].vertical).max():.4f}",
            f"{1e3 * max(drift_m, default=0):.2f}",
            f"{result.status}, {len(places_m)} people",
        )
