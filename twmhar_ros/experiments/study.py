"""Trains and scores variants on one set of scenes. All is kept, so experiments share and resume."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch

from twmhar_ros.experiments.inputs import INPUTS, RADAR, open_inputs, write_inputs
from twmhar_ros.experiments.variants import Variant
from twmhar_ros.learning.batches import BatchSampler
from twmhar_ros.learning.scenes import CASES, scored_scenario, training_scenario
from twmhar_ros.learning.scoring import SceneScore
from twmhar_ros.learning.shards import Shard
from twmhar_ros.learning.summary import summarise
from twmhar_ros.learning.synthesis import shard_path
from twmhar_ros.learning.team import Team
from twmhar_ros.learning.training import Plan, Trainer
from twmhar_ros.mocap.interpolation import Skeleton
from twmhar_ros.occupants.results import Occupant, Result, Status
from twmhar_ros.occupants.tracker import merge_twins
from twmhar_ros.rhacnet.network import RHACNet, sliding_windows
from twmhar_ros.rhacnet.streaming import detections_from, presence
from twmhar_ros.skeleton import ACTIVITIES

# A shard's scenes are all in memory at once.
SCENES_PER_SHARD = 10
SCENE_SEED = 1
# Scored scenes for each one that is trained on, and the time from which their frames are kept.
SCORED = {"background": (0.2, 0.0), "motionless": (0.05, 17.0)}
MIN_PRESENCE = 0.5


@dataclass(frozen=True)
class Study:
    folder: Path
    motion_folder: Path | None
    scenes: int
    plan: Plan
    progress: Callable[[Iterable, str, int, int], Iterator]

    def missing_shards(self) -> list[tuple[str, int]]:
        return [
            (part, shard)
            for part in ("train", *SCORED)
            for shard in range(math.ceil(self._scene_count(part) / SCENES_PER_SHARD))
            if not shard_path(self.folder / "data" / part, shard).exists()
        ]

    def simulate(self, part_and_shard: tuple[str, int]) -> None:
        part, shard = part_and_shard
        indices = range(self._scene_count(part))[shard * SCENES_PER_SHARD :][:SCENES_PER_SHARD]
        motion, path = self.motion_folder, shard_path(self.folder / "data" / part, shard)
        if part == "train":
            write_inputs(path, (training_scenario(RADAR, motion, SCENE_SEED, i) for i in indices))
        else:
            scenarios = (scored_scenario(CASES[part], RADAR, motion, "test", i) for i in indices)
            write_inputs(path, scenarios, SCORED[part][1])

    def trained(self, variant: Variant) -> RHACNet:
        network, shards = variant.network(), self._shards("train", variant)
        sampler = BatchSampler(INPUTS[variant.inputs], shards, network.architecture)
        return self.train(variant.name, network, sampler, self.plan)

    def train(self, name: str, network: RHACNet, sampler: BatchSampler, plan: Plan) -> RHACNet:
        folder = self.folder / "runs" / re.sub(r"\W+", "-", name.lower())
        trainer = Trainer(folder, network, None, plan, Team())
        for _ in self.progress(trainer.run(sampler), name, plan.steps, trainer.step):
            pass
        return network.cpu().eval()

    def figures(
        self, network: RHACNet, variant: Variant, case: str, at_frame: int | None = None
    ) -> dict[str, Any]:
        """Over the case's scored frames, or only when the radar has seen `at_frame` frames."""
        ages_s = (CASES[case].scored_from_s, math.inf)
        if at_frame:
            ages_s = (at_frame - 0.5) / RADAR.frame_rate_hz, (at_frame + 0.5) / RADAR.frame_rate_hz
        return score(network, self._shards(case, variant), ages_s)

    def _shards(self, part: str, variant: Variant) -> list[Shard]:
        return open_inputs(self.folder / "data" / part, variant.inputs)

    def _scene_count(self, part: str) -> int:
        return math.ceil(self.scenes * (SCORED[part][0] if part in SCORED else 1))


@torch.inference_mode()
def score(network: RHACNet, shards: Sequence[Shard], ages_s: tuple[float, float]) -> dict[str, Any]:
    """The network alone, with no tracker to hide what it does."""
    architecture, info = network.architecture, shards[0].info
    sampler, scenes = BatchSampler(info, shards, architecture), []
    every = architecture.stride_frames // info.stride_frames
    for shard in shards:
        for start, end in zip(shard.scene_bounds, shard.scene_bounds[1:], strict=False):
            horizontal, vertical, labels = shard.read(slice(start, end))
            first, last = np.searchsorted(labels["age_s"], ages_s)
            batch = sampler.batch([(horizontal[:last], vertical[:last], labels[:last])])
            windows = sliding_windows(torch.zeros(last), architecture.taps, every)[first:]
            poses = network(batch.horizontal, batch.vertical, batch.context, windows)[1][-1]
            scenes.append(SceneScore(0))
            for label, *outputs in zip(
                labels[first:], *map(torch.Tensor.numpy, poses), strict=False
            ):
                scenes[-1].add(float(label["age_s"]), _result(*outputs), _people(label))
    return summarise(scenes, RADAR.frame_rate_hz / info.stride_frames)


def _people(label: np.void) -> dict[int, Skeleton]:
    return {
        person: Skeleton(keypoints_m, ACTIVITIES[activity])
        for person, (keypoints_m, activity) in enumerate(
            zip(label["keypoints_m"], label["activities"], strict=True)
        )
        if np.isfinite(keypoints_m).any()
    }


def _result(keypoints_m: np.ndarray, logits: np.ndarray, *rest: np.ndarray) -> Result:
    seen = merge_twins(detections_from(presence(logits), keypoints_m, logits, *rest))
    occupants = [
        Occupant(
            id=0,
            position_m=each.position_m,
            velocity_m_s=np.zeros(3),
            covariance_m2=np.diag(each.sigma_m**2),
            confidence=each.probability,
            activity=ACTIVITIES[np.asarray(each.activity_probabilities).argmax()],
            activity_probabilities={},
            keypoints_m=each.keypoints_m,
            breathing_rate_bpm=None,
            age_s=0,
            unseen_s=0,
        )
        for each in seen
        if each.probability > MIN_PRESENCE
    ]
    return Result(Status.OK, (), tuple(occupants))
