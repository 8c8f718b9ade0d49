"""`twmhar train`."""

import functools
import math
from argparse import Namespace
from pathlib import Path

from twmhar_ros.cli.common import claim_folder, stated_radar
from twmhar_ros.errors import InputError
from twmhar_ros.files import digest
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.learning.shards import INFO_FILE, DataSetInfo, open_shards
from twmhar_ros.progress import with_progress
from twmhar_ros.radar.description import Radar
from twmhar_ros.rhacnet.architecture import SIZES, Architecture
from twmhar_ros.rhacnet.weights import SHIPPED_WEIGHTS, Card, Weights, misfit
from twmhar_ros.skeleton import ACTIVITIES
from twmhar_ros.workers import in_parallel

SCENES = 13_000
LEARNING_RATE, FINE_TUNING_RATE = 3e-3, 1e-3
# More passes than this over a small data set only learn it by heart.
PASSES = 12
MIN_STEPS = 200


def run(arguments: Namespace) -> None:
    if arguments.init == "shipped":
        arguments.init = SHIPPED_WEIGHTS
    start = Weights.load(arguments.init) if arguments.init else None
    if arguments.learning_rate is None:
        arguments.learning_rate = FINE_TUNING_RATE if start and arguments.data else LEARNING_RATE
    if not 0 < arguments.learning_rate < 1:
        raise InputError("--learning-rate must be between 0 and 1")
    arguments.scenes = arguments.scenes or (0 if arguments.data else SCENES)
    architecture = start.card.architecture if start else SIZES[arguments.size]
    recorded = {folder: DataSetInfo.load(folder / INFO_FILE) for folder in arguments.data}
    radar = stated_radar(arguments) or next((i.radar for i in recorded.values()), Radar.default())
    simulated = _simulated_info(arguments, radar, architecture)
    for folder, each in recorded.items():
        if why := misfit(radar, simulated.grid, each.radar, each.grid):
            raise InputError(f"{folder}: is of another radar: {why}")
        if each.stride_frames != architecture.stride_frames:
            raise InputError(f"{folder}: was built for another --size of network")
        if each.maps != simulated.maps:
            raise InputError(f"{folder}: holds other maps than {simulated.maps}")
    sources = [*recorded.values(), *[simulated] * bool(arguments.scenes)]
    activities = tuple(dict.fromkeys(name for each in sources for name in each.activities))
    card = Card(
        format_version=1,
        architecture=architecture,
        radar=radar,
        grid=simulated.grid,
        activities=activities,
        training_data=", ".join(each.origin for each in sources)
        + (f"; before that, {start.card.training_data}" if start else ""),
        training_steps=start.card.training_steps if start else 0,
        mirrors=all(each.mirrors for each in sources),
    )
    _train(arguments, card, start, simulated, recorded)


def _simulated_info(arguments: Namespace, radar: Radar, architecture: Architecture) -> DataSetInfo:
    motion = ""
    if arguments.motion:
        from twmhar_ros.simulation.library import load_segments

        load_segments(arguments.motion)
        motion = f"the training performers of {arguments.motion.resolve().name!r} and "
    return DataSetInfo(
        format_version=1,
        radar=radar,
        grid=Grid.for_radar(radar),
        activities=ACTIVITIES,
        stride_frames=architecture.stride_frames,
        origin=f"{arguments.scenes} simulated scenes of {motion}procedural motion",
        mirrors=radar.is_symmetric,
    )


def _train(
    arguments: Namespace,
    card: Card,
    start: Weights | None,
    simulated: DataSetInfo,
    recorded: dict[Path, DataSetInfo],
) -> None:
    import torch

    from twmhar_ros.learning.batches import BatchSampler
    from twmhar_ros.learning.team import joined
    from twmhar_ros.learning.training import Plan, Trainer
    from twmhar_ros.rhacnet.model.checkpoints import starting_network

    shards, validation = (
        [shard for folder, info in recorded.items() for shard in open_shards(folder / split, info)]
        for split in ("train", "validation")
    )
    with joined(arguments.device) as (team, device):
        if team.leads:
            claim_folder(arguments.output, card.model_dump(mode="json") | _origins(arguments))
        team.wait()
        workers = max(1, arguments.workers // team.size)
        _simulate(arguments, simulated, slice(team.rank, None, team.size), workers)
        team.wait()
        shards += open_shards(arguments.output / "data", simulated)
        if not shards:
            raise InputError("the data sets hold no training shards")
        torch.set_num_threads(workers)
        examples = sum(shard.frames for shard in shards)
        plan = Plan(
            arguments.steps or max(MIN_STEPS, PASSES * examples // arguments.batch_frames),
            arguments.learning_rate,
            arguments.seed,
            device,
            arguments.batch_frames,
        )
        network = starting_network(card, start, arguments.seed)
        trainer = Trainer(arguments.output, network, card, plan, team)
        info = simulated.model_copy(update={"activities": card.activities})
        held_out = BatchSampler(info, validation, card.architecture, False) if validation else None
        steps = trainer.run(BatchSampler(info, shards, card.architecture), held_out)
        for _ in (
            with_progress(steps, "training", plan.steps, trainer.step, _note)
            if team.leads
            else steps
        ):
            pass
        if team.leads:
            print(arguments.output / "weights.npz")


def _origins(arguments: Namespace) -> dict[str, object]:
    """What the run learns from. Names would not do: two data sets can share one."""
    read = {
        "--data": [folder / "train" for folder in arguments.data],
        "--motion": [arguments.motion] if arguments.motion else [],
        "--init": [Path(arguments.init)] if arguments.init else [],
    }
    digests = {name: digest(paths) if paths else None for name, paths in read.items()}
    return {"seed": arguments.seed, **digests}


def _note(losses: dict[str, float]) -> str:
    return f"activity loss {losses['activity']:.2f}, joint loss {losses['joints']:.2f}"


def _simulate(arguments: Namespace, info: DataSetInfo, share: slice, workers: int) -> None:
    from twmhar_ros.learning.synthesis import SCENES_PER_SHARD, shard_path, simulate_shard

    folder = arguments.output / "data"
    indices = range(math.ceil(arguments.scenes / SCENES_PER_SHARD))[share]
    missing = [index for index in indices if not shard_path(folder, index).exists()]
    work = functools.partial(
        simulate_shard, folder, info, arguments.motion, arguments.scenes, arguments.seed
    )
    in_parallel(work, missing, workers, "simulating", len(indices) - len(missing))
