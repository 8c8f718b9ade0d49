"""The training loop. It can be killed at any moment and resumed."""

import contextlib
import io
import json
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from tensorboardX import SummaryWriter
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from twmhar_ros.errors import InputError
from twmhar_ros.files import atomically
from twmhar_ros.learning.batches import Batch, BatchSampler
from twmhar_ros.learning.optimiser import Optimiser
from twmhar_ros.learning.team import Team
from twmhar_ros.rhacnet.model.checkpoints import weights_from
from twmhar_ros.rhacnet.model.loss import losses, total_loss
from twmhar_ros.rhacnet.model.network import RHACNet
from twmhar_ros.rhacnet.weights import Card

CHECKPOINT_EVERY_S = 60.0
VALIDATION_BATCHES = 8


@dataclass(frozen=True)
class Plan:
    steps: int
    learning_rate: float = 3e-3
    seed: int = 0
    device: str = "cpu"
    batch_frames: int = 60  # over all processes, so their number does not change the run


class Trainer:
    """Keeps `checkpoint.pt`, `losses.jsonl`, `tensorboard/` and, given a card, `weights.npz`."""

    def __init__(
        self, folder: Path, network: RHACNet, card: Card | None, plan: Plan, team: Team
    ) -> None:
        self._folder, self._card, self._plan, self._team = folder, card, plan, team
        try:
            self._network = network.to(plan.device).train()
        except (RuntimeError, AssertionError) as error:
            raise InputError(f"cannot use the device {plan.device!r}: {error}") from error
        self._optimiser = Optimiser(network, plan.learning_rate)
        self.step = 0
        if (folder / "checkpoint.pt").exists():
            state = torch.load(folder / "checkpoint.pt", plan.device, weights_only=True)
            network.load_state_dict(state["network"])
            self._optimiser.load_state_dict(state["optimiser"])
            self.step = state["step"]

    def run(
        self, sampler: BatchSampler, held_out: BatchSampler | None = None
    ) -> Iterator[dict[str, float]]:
        """Yields each step's losses."""
        plan, team = self._plan, self._team
        runs = range(max(team.size, plan.batch_frames // sampler.run_frames))
        model = DistributedDataParallel(self._network) if team.size > 1 else self._network
        saved_s, recent = time.monotonic(), []
        while self.step < plan.steps:
            # A batch depends on its step alone, so a resumed run continues exactly.
            seeds = [(plan.seed, self.step, run) for run in runs[team.rank :: team.size]]
            terms = self._losses(model, sampler.draw(seeds))
            total_loss(terms).backward()
            self._optimiser.step(self.step, plan.steps)
            self.step += 1
            report = dict(zip(terms, team.mean(list(terms.values())), strict=True))
            recent.append(report)
            if self.step == plan.steps or time.monotonic() - saved_s > CHECKPOINT_EVERY_S:
                if team.leads:
                    self._save()
                    self._log(_mean(recent), self._validate(held_out, runs) if held_out else {})
                saved_s, recent = time.monotonic(), []
            yield report

    def _losses(self, model: nn.Module, batch: Batch) -> dict[str, Tensor]:
        batch = Batch(*(part.to(self._plan.device) for part in batch))
        device = batch.horizontal.device.type
        if device == "cuda":
            half = torch.cuda.is_bf16_supported()
        else:
            half = torch.cpu._is_avx512_bf16_supported()
        with torch.autocast(device, torch.bfloat16, enabled=half):
            peaks, layers = model(batch.horizontal, batch.vertical, batch.context, batch.windows)
        floor = self._network.decoder.floor
        return losses(peaks, layers, floor, batch.keypoints_m, batch.activities)

    @torch.no_grad()
    def _validate(self, sampler: BatchSampler, runs: range) -> dict[str, float]:
        self._network.eval()
        batches = (sampler.draw([(i, run) for run in runs]) for i in range(VALIDATION_BATCHES))
        each_terms = [self._losses(self._network, batch) for batch in batches]
        self._network.train()
        return _mean([{name: value.item() for name, value in each.items()} for each in each_terms])

    def _save(self) -> None:
        if self._card:
            steps = self._card.training_steps + self.step
            card = self._card.model_copy(update={"training_steps": steps})
            weights_from(self._network, card).save(self._folder / "weights.npz")
        state = {
            "network": self._network.state_dict(),
            "optimiser": self._optimiser.state_dict(),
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
