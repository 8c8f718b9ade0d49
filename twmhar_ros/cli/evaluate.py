"""`twmhar evaluate`."""

import dataclasses
import functools
import json
from argparse import Namespace
from collections.abc import Callable, Sequence
from typing import Any

from twmhar_ros.cli.common import check_outputs, stated_weights
from twmhar_ros.errors import InputError
from twmhar_ros.evaluation.cases import CASES, scored_scenario
from twmhar_ros.files import atomically
from twmhar_ros.mocap.sessions import Session, sessions_from
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.recording import open_recording
from twmhar_ros.simulation.scenario import Scenario, TrueWall
from twmhar_ros.workers import in_parallel

REPORT_FILES = ("figures.json", "report.html", "classes.png")


def run(arguments: Namespace) -> None:
    weights, case = stated_weights(arguments), CASES[arguments.case]
    radar = weights.card.radar
    if arguments.no_close_up:
        card = weights.card.model_copy(update={"close_up": None})
        weights = dataclasses.replace(weights, card=card)
    if arguments.samples:
        values = radar.model_dump()
        values["sweep"]["samples"] = arguments.samples
        radar = Radar.from_values(values, "--samples")
    scenes: Sequence[Scenario | Session]
    if arguments.inputs:
        scenes = sessions = _held_out(arguments)
        opened = [open_recording(each.recording, None, each.namespace) for each in sessions]
        simulated, radar = sum(each.simulated for each in opened), opened[0].radar
        data = f"{len(sessions)} recordings, of which {simulated} are simulated"
    else:
        scenes = _scenarios(arguments, radar)
        motion = f"{arguments.split} performers" if arguments.motion else "procedural motion"
        data = f"simulated, {motion}"
    if arguments.output:
        check_outputs(arguments, *(arguments.output / name for name in REPORT_FILES))
        arguments.output.mkdir(parents=True, exist_ok=True)

    from twmhar_ros.evaluation.evaluation import score_scenario, score_session
    from twmhar_ros.evaluation.summary import summarise

    score: Callable = score_session if arguments.inputs else score_scenario
    work = functools.partial(
        score, scored_from_s=case.scored_from_s, weights=weights, device=arguments.device
    )
    scores = in_parallel(work, scenes, arguments.workers, "scoring")
    if not any(each.statuses for each in scores):
        raise InputError(f"no frame from {case.scored_from_s:g} s on has a label")
    about = {"data": data, "case": arguments.case, "trained_on": weights.card.training_data}
    figures = about | summarise(scores, radar.frame_rate_hz)
    for name, value in figures.items():
        if not isinstance(value, dict) and value is not None:
            print(f"{name:29}{value}")
    if arguments.output:
        _write(arguments, figures)


def _held_out(arguments: Namespace) -> list[Session]:
    sessions = sessions_from(arguments.inputs)
    chosen = [each for each in sessions if each.split in (None, arguments.split)]
    if not chosen:
        there = " or ".join(sorted({str(each.split) for each in sessions}))
        raise InputError(f"no recording is in the {arguments.split} split; give --split {there}")
    return chosen


def _scenarios(arguments: Namespace, radar: Radar) -> list[Scenario]:
    case = CASES[arguments.case]
    values = {"loss_db": arguments.wall_loss_db, "mismatch": case.wall_mismatch}
    wall = TrueWall.from_values(values, "--wall-loss-db")
    changes = {} if wall.loss_db is None else {"wall": wall}
    return [
        scored_scenario(case, radar, arguments.motion, arguments.split, index).model_copy(
            update=changes
        )
        for index in range(arguments.scenes)
    ]


def _write(arguments: Namespace, figures: dict[str, Any]) -> None:
    from twmhar_ros.display.report import report_files

    files = {"figures.json": json.dumps(figures).encode()} | report_files(figures)
    for name, content in files.items():
        with atomically(arguments.output / name) as partial:
            partial.write_bytes(content)
