"""`twmhar experiment`."""

import itertools
from argparse import Namespace

from twmhar_ros.cli.common import claim_folder
from twmhar_ros.errors import InputError
from twmhar_ros.files import digest
from twmhar_ros.progress import print_table, with_progress
from twmhar_ros.workers import in_parallel

BATCH_FRAMES = 40


def run(arguments: Namespace) -> None:
    if arguments.name == "costs":
        from twmhar_ros.bench.experiments.costs import rows

        print_table(rows())
        return
    if not arguments.output:
        raise InputError(f"{arguments.name} needs --output, a folder for its scenes and runs")
    if arguments.motion:
        from twmhar_ros.simulation.library import load_segments

        load_segments(arguments.motion)
    motion = arguments.motion and digest([arguments.motion])
    claim_folder(
        arguments.output, {"scenes": arguments.scenes, "steps": arguments.steps, "motion": motion}
    )

    import torch

    from twmhar_ros.bench.experiments.comparisons import EXPERIMENTS
    from twmhar_ros.bench.experiments.study import Study
    from twmhar_ros.display.comparison import save_chart, table
    from twmhar_ros.learning.team import default_device
    from twmhar_ros.learning.training import Plan

    plan = Plan(
        arguments.steps, device=arguments.device or default_device(), batch_frames=BATCH_FRAMES
    )
    study = Study(arguments.output, arguments.motion, arguments.scenes, plan, with_progress)
    missing = [] if arguments.name == "overfit" else study.missing_shards()
    in_parallel(study.simulate, missing, arguments.workers, "simulating")
    torch.set_num_threads(arguments.workers)
    heading, experiment = EXPERIMENTS[arguments.name]
    printed, charted = itertools.tee(experiment(study))
    print_table(table(heading, printed))
    save_chart(arguments.output / f"{arguments.name}.png", heading, list(charted))
