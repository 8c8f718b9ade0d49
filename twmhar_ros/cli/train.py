"""`twmhar train`."""

import functools
import json
import math
import shutil
from argparse import Namespace
from pathlib import Path

from twmhar_ros.cli.common import in_parallel, refuse_existing, stated_radar, with_progress
from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.learning.shards import DataSetInfo, Shard
from twmhar_ros.radar.description import Radar
from twmhar_ros.rhacnet.architecture import SIZES
from twmhar_ros.rhacnet.weights import SHIPPED_WEIGHTS, Card, Weights
from twmhar_ros.skeleton import ACTIVITIES


def run(arguments: Namespace) -> None:
    if not 0 < arguments.learning_rate < 1:
        raise InputError("--learning-rate must be between 0 and 1")
    start = (
        Weights.load(SHIPPED_WEIGHTS if arguments.init == "shipped" else arguments.init)
        if arguments.init
        else None
    )
    architecture = start.card.architecture if start else SIZES[arguments.size]
    radar = stated_radar(arguments) or Radar.default()
    motion = (
        f"the training performers of {arguments.motion.resolve().name!r} and "
        if arguments.motion
        else ""
    )
    info = DataSetInfo(
        radar=radar,
        grid=Grid.for_radar(radar),
        activities=ACTIVITIES,
        stride_frames=architecture.stride_frames,
        origin=f"simulated scenes of {motion}procedural motion",
    )
    card = Card(
        format_version=1,
        architecture=architecture,
        radar=radar,
        grid=info.grid,
        activities=info.activities,
        training_data=f"{arguments.scenes} {info.origin}"
        + (f"; before that, {start.card.training_data}" if start else ""),
        training_steps=start.card.training_steps if start else 0,
    )
    if arguments.motion:
        from twmhar_ros.simulation.library import load_segments

        load_segments(arguments.motion)
    _claim(arguments.output, card.model_dump(mode="json") | {"seed": arguments.seed})
    shards = _simulate(arguments, info)
    _fit(arguments, info, shards, card, start)
    print(arguments.output / "weights.npz")


def _claim(folder: Path, run_settings: dict) -> None:
    """A folder belongs to one run. Only the step count and the rate may change on resuming."""
    path = folder / "run.json"
    if not path.exists():
        refuse_existing(folder)
        with atomically(path) as partial:
            partial.write_text(json.dumps(run_settings))
    earlier = json.loads(path.read_text())
    if changed := [key for key in run_settings if run_settings[key] != earlier.get(key)]:
        raise InputError(
            f"{folder} holds a run with another {', '.join(changed)}; choose another --output"
        )
    for leftover in (folder / "data").glob(".partial-*"):
        shutil.rmtree(leftover)


def _simulate(arguments: Namespace, info: DataSetInfo) -> list[Shard]:
    from twmhar_ros.learning.synthesis import SCENES_PER_SHARD, shard_path, simulate_shard

    folder, indices = (
        arguments.output / "data",
        range(math.ceil(arguments.scenes / SCENES_PER_SHARD)),
    )
    missing = [index for index in indices if not shard_path(folder, index).exists()]
    work = functools.partial(
        simulate_shard,
        folder,
        info,
        arguments.motion,
        arguments.scenes,
        arguments.seed,
    )
    for _ in with_progress(
        in_parallel(work, missing, arguments.workers),
        "simulating",
        len(indices),
        len(indices) - len(missing),
    ):
        pass
    return [Shard(shard_path(folder, index)) for index in indices]


def _fit(
    arguments: Namespace, info: DataSetInfo, shards: list[Shard], card: Card, start: Weights | None
) -> None:
    import torch

    from twmhar_ros.learning.training import Plan, Trainer, starting_network

    torch.set_num_threads(arguments.workers)
    device = arguments.device or ("cuda" if torch.cuda.is_available() else "cpu")
    plan = Plan(arguments.steps, arguments.learning_rate, arguments.seed, device)
    trainer = Trainer(arguments.output, starting_network(card, start, arguments.seed), card, plan)

    def note(losses: dict[str, float]) -> str:
        return f"activity loss {losses['activity']:.2f}, joint loss {losses['joints']:.2f}"

    for _ in with_progress(trainer.run(info, shards), "training", plan.steps, trainer.step, note):
        pass
