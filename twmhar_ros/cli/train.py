"""`twmhar train`."""

import shlex
import sys
from argparse import Namespace
from pathlib import Path

from twmhar_ros.cli.common import claim_folder, stated_radar
from twmhar_ros.errors import InputError
from twmhar_ros.evaluation.scenes import mounts_m
from twmhar_ros.files import digest
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.learning.shards import INFO_FILE, DataSetInfo, open_shards
from twmhar_ros.learning.synthesis import Scenes
from twmhar_ros.progress import with_progress
from twmhar_ros.radar.description import Radar
from twmhar_ros.rhacnet.architecture import SIZES, Architecture, CloseUpArchitecture
from twmhar_ros.rhacnet.fit import misfit
from twmhar_ros.rhacnet.weights import SHIPPED_WEIGHTS, Card, Weights
from twmhar_ros.skeleton import ACTIVITIES

SCENES = 13_000
SCENE_S = 6.6  # on average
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
        format_version=2,
        architecture=architecture,
        close_up=_close_up(arguments, start, recorded),
        radar=radar,
        grid=simulated.grid,
        activities=activities,
        training_data=", ".join(each.origin for each in sources)
        + (f"; before that, {start.card.training_data}" if start else ""),
        training_steps=start.card.training_steps if start else 0,
        training_command=_command(arguments),
        mirrors=all(each.mirrors for each in sources),
        mounts_m=mounts_m(radar) if arguments.scenes else (0, 0),
        crops=True,
    )
    _train(arguments, card, start, simulated, recorded)


def _close_up(
    arguments: Namespace, start: Weights | None, recorded: dict[Path, DataSetInfo]
) -> CloseUpArchitecture | None:
    """A close-up that had not learnt from a lab's data would overrule an RHACNet that had."""
    if arguments.no_close_up:
        return None
    if older := [folder for folder, info in recorded.items() if info.format_version == 1]:
        print(
            f"{older[0]} is of format 1 and holds no looks, so the weights get no close-up. "
            "Build it again with `twmhar dataset` to have one.",
            file=sys.stderr,
        )
        return None
    if start and not arguments.scenes:
        return start.card.close_up
    return (start and start.card.close_up) or CloseUpArchitecture()


def _command(arguments: Namespace) -> str:
    """All that decides the weights, with folders by their names alone."""
    words = ["twmhar", "train"]
    for name in ("data", "radar", "motion", "init"):
        if value := getattr(arguments, name):
            paths = value if isinstance(value, list) else [value]
            words += [f"--{name}", *(Path(path).resolve().name for path in paths)]
    for name in ("size", "scenes", "steps", "batch_frames", "learning_rate", "seed"):
        if (value := getattr(arguments, name)) is not None:
            words += [f"--{name.replace('_', '-')}", str(value)]
    return shlex.join(words + ["--no-close-up"] * arguments.no_close_up)


def _simulated_info(arguments: Namespace, radar: Radar, architecture: Architecture) -> DataSetInfo:
    motion = ""
    if arguments.motion:
        from twmhar_ros.simulation.library import load_segments

        load_segments(arguments.motion)
        motion = f"the training performers of {arguments.motion.resolve().name!r} and "
    return DataSetInfo(
        format_version=2,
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

    from twmhar_ros.learning.curriculum import Curriculum
    from twmhar_ros.learning.supply import simulated_supply
    from twmhar_ros.learning.team import joined
    from twmhar_ros.learning.training import Plan, Trainer

    shards, validation = (
        [shard for folder, info in recorded.items() for shard in open_shards(folder / split, info)]
        for split in ("train", "validation")
    )
    if not shards and not arguments.scenes:
        raise InputError("the data sets hold no training shards")
    scene_examples = SCENE_S * card.radar.frame_rate_hz / card.architecture.stride_frames
    examples = sum(shard.frames for shard in shards) + arguments.scenes * scene_examples
    steps = arguments.steps or max(MIN_STEPS, int(PASSES * examples / arguments.batch_frames))
    with joined(arguments.device) as (team, device):
        if team.leads:
            settings = card.model_dump(mode="json", exclude={"training_command"})
            claim_folder(arguments.output, settings | _origins(arguments))
        team.wait()
        workers = max(1, arguments.workers // team.size)
        plan = Plan(steps, arguments.learning_rate, arguments.seed, device, arguments.batch_frames)
        info = simulated.model_copy(update={"activities": card.activities})
        curriculum = Curriculum(card, start, info, shards, validation, arguments.seed)
        scenes = Scenes(
            arguments.output / "data", simulated, arguments.motion, arguments.scenes, arguments.seed
        )
        with simulated_supply(scenes, plan, team, workers) as supply:
            torch.set_num_threads(workers if device == "cpu" else 1)
            trainer = Trainer(arguments.output, curriculum.courses, plan, team)
            path = arguments.output / "weights.npz"
            if trainer.step and path.exists():
                curriculum.take_graphs(Weights.load(path))
            losses = trainer.run(supply, lambda step: curriculum.weights(step).save(path))
            if team.leads:
                losses = with_progress(losses, "training", steps, trainer.step, _note)
            for _ in losses:
                pass
        if team.leads:
            print(path)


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
