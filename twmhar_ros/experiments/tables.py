"""Each experiment, as a table."""

import dataclasses
from typing import Any

from twmhar_ros.bench import Rows
from twmhar_ros.experiments.inputs import RADAR, open_inputs, write_inputs
from twmhar_ros.experiments.study import Study, score
from twmhar_ros.experiments.variants import ABLATIONS, BASELINES, CONTROL, WINDOWS, Variant
from twmhar_ros.learning.batches import BatchSampler
from twmhar_ros.learning.scenes import CASES, scored_scenario
from twmhar_ros.rhacnet.architecture import SIZES

QUERIES = (1, 2, 3, 6, 12, 24, 48)
FIGURES = "Accuracy, % (95% interval)", "F1, %", "Found, %", "False per frame", "Joint error, cm"
OVERFIT_SCENES, OVERFIT_FROM_S, OVERFIT_STEPS = 4, 5.8, 120


def baselines(study: Study) -> Rows:
    yield "Network", *FIGURES
    for variant in BASELINES:
        yield variant.name, *_cells(study.figures(study.trained(variant), variant, "background"))


def ablations(study: Study) -> Rows:
    yield "Network", *FIGURES, "Motionless: found, %", "Motionless: false per frame"
    for variant in ABLATIONS:
        network = study.trained(variant)
        usual, still = (study.figures(network, variant, c) for c in ("background", "motionless"))
        yield variant.name, *_cells(usual), *_cells(still)[2:4]


def windows(study: Study) -> Rows:
    """Imaging's filters remember more than any window, so the last column limits them too."""
    yield "Window, frames", *FIGURES, "Accuracy with no earlier frames at all, %"
    control = study.trained(CONTROL)
    for frames, variant in sorted(WINDOWS.items()):
        figures = study.figures(study.trained(variant), variant, "background")
        yield (
            str(frames),
            *_cells(figures),
            _cells(study.figures(control, CONTROL, "background", frames))[0],
        )


def queries(study: Study) -> Rows:
    """A query starts from a peak and has no weights of its own, so one network serves all."""
    yield "Queries", *FIGURES
    network = study.trained(CONTROL)
    for count in QUERIES:
        network.decoder.queries = count
        yield str(count), *_cells(study.figures(network, CONTROL, "background"))


def overfit(study: Study) -> Rows:
    """The `paper` size, scored on the few frames that it trains on."""
    yield "Steps", *FIGURES
    folder, case = study.folder / "data" / "overfit", CASES["background"]
    if not folder.exists():
        scenarios = (
            scored_scenario(case, RADAR, study.motion_folder, "train", index)
            for index in range(OVERFIT_SCENES)
        )
        write_inputs(folder / "shard", scenarios, OVERFIT_FROM_S, stride=1)
    paper = Variant("paper", dict(SIZES["paper"]))
    shards, network = open_inputs(folder, paper.inputs, stride=1), paper.network()
    yield "0", *_cells(score(network.eval(), shards, (0, case.duration_s + 1)))
    sampler = BatchSampler(shards[0].info, shards, network.architecture, augments=False)
    steps = min(study.plan.steps, OVERFIT_STEPS)
    plan = dataclasses.replace(
        study.plan,
        steps=steps,
        learning_rate=1e-3,
        batch_frames=OVERFIT_SCENES * sampler.run_frames,
    )
    study.train(paper.name, network, sampler, plan)
    yield str(steps), *_cells(score(network, shards, (0, case.duration_s + 1)))


def _cells(figures: dict[str, Any]) -> tuple[str, ...]:
    low, high = figures["accuracy_95_interval"] or (0, 1)
    joint_error_m = figures["joint_error_m"]
    return (
        f"{100 * figures['accuracy']:.1f} ({100 * low:.1f}-{100 * high:.1f})",
        f"{100 * figures['f1']:.1f}",
        f"{100 * figures['found']:.1f}",
        f"{figures['false_per_frame']:.3f}",
        "" if joint_error_m is None else f"{100 * joint_error_m:.0f}",
    )
