"""`twmhar evaluate`."""

import functools
import json
from argparse import Namespace
from collections.abc import Callable

from twmhar_ros.cli.common import in_parallel, stated_weights, with_progress
from twmhar_ros.files import atomically
from twmhar_ros.learning.scenes import CASES, scored_scenario
from twmhar_ros.simulation.scenario import TrueWall


def run(arguments: Namespace) -> None:
    weights, case = stated_weights(arguments), CASES[arguments.case]
    radar = weights.card.radar

    from twmhar_ros.learning.evaluation import score_recording, score_scenario
    from twmhar_ros.learning.scoring import summarise

    score: Callable = score_recording
    scenes, data = arguments.recordings, "recordings"
    if not scenes:
        wall = TrueWall.from_values(
            {"loss_db": arguments.wall_loss_db, "mismatch": case.wall_mismatch}, "--wall-loss-db"
        )
        scenes = [
            scored_scenario(case, radar, arguments.motion, arguments.split, index).model_copy(
                update={"wall": wall}
            )
            for index in range(arguments.scenes)
        ]
        score = score_scenario
        data = (
            f"simulated, {arguments.split} performers"
            if arguments.motion
            else "simulated, procedural motion"
        )
    work = functools.partial(
        score, scored_from_s=case.scored_from_s, weights=weights, device=arguments.device
    )
    scores = list(
        with_progress(in_parallel(work, scenes, arguments.workers), "scoring", len(scenes))
    )
    figures = {"data": data, "case": arguments.case} | summarise(scores, radar.frame_rate_hz)
    for name, value in figures.items():
        if not isinstance(value, dict) and value is not None:
            print(f"{name:26}{value}")
    if arguments.output:
        with atomically(arguments.output) as partial:
            partial.write_text(json.dumps(figures, indent=1) + "\n")
