"""The training loop. It can be killed at any moment and resumed."""

import contextlib
import io
import json
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from tensorboardX import SummaryWriter
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torch.utils.data import DataLoader, Dataset

from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically
from twmhar_ros.learning.courses import Course, Sampler
from twmhar_ros.learning.optimiser import Optimiser
from twmhar_ros.learning.precision import has_bfloat16
from twmhar_ros.learning.shards import Shard
from twmhar_ros.learning.team import Team

CHECKPOINT_EVERY_S = 60.0
VALIDATION_BATCHES = 8
# Processes that draw batches while a GPU works.
LOADERS = 4


@dataclass(frozen=True)
class Plan:
    steps: int
    learning_rate: float = 3e-3
    seed: int = 0
    device: str = "cpu"
    batch_frames: int = 60  # over all processes, so their number does not change the run


@dataclass(frozen=True)
class Supply:
    """Shards that join the samplers as training goes on, so that it need not wait for them all."""

    count_at: Callable[[int], int] = lambda _: 0  # for a step; returns once that many exist
    shard: Callable[[int], Shard] | None = None


class _Batches(Dataset):
    """A batch depends on its step alone, so a resumed run continues exactly."""

    def __init__(self, courses: Sequence[Course], plan: Plan, team: Team, supply: Supply) -> None:
        self._courses, self._plan, self._team, self._supply = courses, plan, team, supply
        self._supplied = 0

    def __getitem__(self, step_and_shards: tuple[int, int]) -> list[Any]:
        step, shards = step_and_shards
        if self._supply.shard and shards > self._supplied:
            fresh = [self._supply.shard(index) for index in range(self._supplied, shards)]
            for course in self._courses:
                course.sampler.extend(fresh)
            self._supplied = shards
        return [self.draw(each, each.sampler, (self._plan.seed, step)) for each in self._courses]

    def draw(self, course: Course, sampler: Sampler, seed: tuple[int, ...]) -> Any:
        runs = range(max(self._team.size, self._plan.batch_frames // course.frames_per_run))
        return sampler.packed([(*seed, run) for run in runs[self._team.rank :: self._team.size]])


class Trainer:
    """Keeps `checkpoint.pt`, `losses.jsonl` and `tensorboard/`."""

    def __init__(self, folder: Path, courses: Sequence[Course], plan: Plan, team: Team) -> None:
        self._folder, self._courses, self._plan, self._team = folder, courses, plan, team
        try:
            self._networks = nn.ModuleList(each.network for each in courses).to(plan.device).train()
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"cannot use the device {plan.device!r}: {error}") from error
        self._optimisers = [
            Optimiser(each.network, plan.learning_rate, each.weight_decay) for each in courses
        ]
        self._on_gpu = torch.device(plan.device).type == "cuda"
        if self._on_gpu:
            torch.set_float32_matmul_precision("high")
        self.step = 0
        if (folder / "checkpoint.pt").exists():
            state = torch.load(folder / "checkpoint.pt", plan.device, weights_only=True)
            self._networks.load_state_dict(state["networks"])
            for optimiser, saved in zip(self._optimisers, state["optimisers"], strict=True):
                optimiser.load_state_dict(saved)
            self.step = state["step"]

    def run(
        self, supply: Supply | None = None, on_save: Callable[[int], None] | None = None
    ) -> Iterator[dict[str, float]]:
        """Yields each step's losses."""
        plan, team, supply = self._plan, self._team, supply or Supply()
        models = [DistributedDataParallel(n) if team.size > 1 else n for n in self._networks]
        batches = _Batches(self._courses, plan, team, supply)
        loader = DataLoader(
            batches,
            batch_size=None,
            sampler=((step, supply.count_at(step)) for step in range(self.step, plan.steps)),
            num_workers=LOADERS * self._on_gpu,
            pin_memory=self._on_gpu,
        )
        saved_s, recent = time.monotonic(), []
        for packed in loader:
            torch.manual_seed(hash((plan.seed, self.step, team.rank)))
            terms: dict[str, Tensor] = {}
            for course, model, batch in zip(self._courses, models, packed, strict=True):
                terms |= self._losses(course, model, batch)
                weighted = [weight * terms[name] for name, weight in course.weights.items()]
                torch.stack(weighted).sum().backward()
            for optimiser in self._optimisers:
                optimiser.step(self.step, plan.steps)
            self.step += 1
            report = dict(zip(terms, team.mean(list(terms.values())), strict=True))
            recent.append(report)
            if self.step == plan.steps or time.monotonic() - saved_s > CHECKPOINT_EVERY_S:
                if team.leads:
                    if on_save:
                        on_save(self.step)
                    self._save()
                    self._log(_mean(recent), self._validate(batches))
                saved_s, recent = time.monotonic(), []
            yield report

    def _losses(self, course: Course, model: nn.Module, packed: Any) -> dict[str, Tensor]:
        packed = type(packed)(*(part.to(self._plan.device, non_blocking=True) for part in packed))
        device = torch.device(self._plan.device)
        in_half = torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device))
        return course.losses(in_half(model), packed)

    @torch.no_grad()
    def _validate(self, batches: _Batches) -> dict[str, float]:
        self._networks.eval()
        figures: dict[str, float] = {}
        for course in self._courses:
            if sampler := course.held_out:
                drawn = (batches.draw(course, sampler, (i,)) for i in range(VALIDATION_BATCHES))
                terms = [self._losses(course, course.network, batch) for batch in drawn]
                figures |= _mean([{k: value.item() for k, value in each.items()} for each in terms])
        self._networks.train()
        return figures

    def _save(self) -> None:
        state = {
            "networks": self._networks.state_dict(),
            "optimisers": [optimiser.state_dict() for optimiser in self._optimisers],
            "step": self.step,
        }
        # Through memory, since torch's own error for a full disk does not say so.
        torch.save(state, buffer := io.BytesIO())
        with atomically(self._folder / "checkpoint.pt") as partial:
            partial.write_bytes(buffer.getbuffer())

    def _log(self, training: dict[str, float], validation: dict[str, float]) -> None:
        figures = training | {f"validation/{name}": value for name, value in validation.items()}
        with open(self._folder / "losses.jsonl", "a") as log:
            print(json.dumps({"step": self.step} | figures), file=log)
        # A new file each time, so that a kill can cut none short.
        writer = SummaryWriter(str(self._folder / "tensorboard"), filename_suffix=f".{self.step}")
        with contextlib.closing(writer):
            for name, value in figures.items():
                writer.add_scalar(name, value, self.step)


def _mean(rows: list[dict[str, float]]) -> dict[str, float]:
    return {name: round(float(np.mean([row[name] for row in rows])), 4) for name in rows[0]}
