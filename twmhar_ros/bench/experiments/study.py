"""Trains and scores variants on one set of scenes. All is kept, so experiments share and resume."""

import math
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from twmhar_ros.bench.experiments.inputs import INPUTS, RADAR, open_inputs, write_inputs
from twmhar_ros.bench.experiments.scoring import score
from twmhar_ros.bench.experiments.variants import Variant
from twmhar_ros.evaluation.cases import CASES, scored_scenario
from twmhar_ros.evaluation.scenes import training_scenario
from twmhar_ros.learning.batches import BatchSampler
from twmhar_ros.learning.courses import DetectorCourse
from twmhar_ros.learning.shards import Shard
from twmhar_ros.learning.synthesis import shard_path
from twmhar_ros.learning.team import Team
from twmhar_ros.learning.training import Plan, Trainer
from twmhar_ros.rhacnet.model.network import RHACNet

# A shard's scenes are all in memory at once.
SCENES_PER_SHARD = 10
SCENE_SEED = 1
# Scored scenes for each one that is trained on, and the time from which their frames are kept.
SCORED = {"background": (0.2, 0.0), "motionless": (0.05, 17.0)}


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
        trainer = Trainer(folder, [DetectorCourse(network, sampler)], plan, Team())
        for _ in self.progress(trainer.run(), name, plan.steps, trainer.step):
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
