"""The training loop. It can be killed at any moment and resumed."""

import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from twmhar_ros.files import atomically
from twmhar_ros.learning.batches import Batch, BatchSampler
from twmhar_ros.learning.optimiser import Optimiser
from twmhar_ros.learning.shards import DataSetInfo, Shard
from twmhar_ros.rhacnet.checkpoints import weights_from
from twmhar_ros.rhacnet.loss import losses, total_loss
from twmhar_ros.rhacnet.network import RHACNet
from twmhar_ros.rhacnet.weights import Card, Weights

CHECKPOINT_EVERY_S = 60.0
FRAMES_PER_BATCH = 60


@dataclass(frozen=True)
class Plan:
    steps: int
    learning_rate: float = 3e-3
    seed: int = 0
    device: str = "cpu"


def starting_network(card: Card, start: Weights | None, seed: int) -> RHACNet:
    """Takes every array of `start` that fits, so another grid needs no fresh start."""
    torch.manual_seed(seed)
    network = RHACNet(card.architecture, card.grid, len(card.activities))
    if start:
        own = network.state_dict()
        fitting = {
            name: torch.from_numpy(array)
            for name, array in start.arrays.items()
            if name in own and array.shape == own[name].shape
        }
        network.load_state_dict(fitting, strict=False)
    return network


class Trainer:
    """Keeps `checkpoint.pt`, `weights.npz` and `losses.jsonl` in `folder`."""

    def __init__(self, folder: Path, network: RHACNet, card: Card, plan: Plan) -> None:
        self._folder, self._card, self._plan = folder, card, plan
        self._network = network.to(plan.device).train()
        self._optimiser = Optimiser(network, plan.learning_rate)
        self.step = 0
        if (folder / "checkpoint.pt").exists():
            state = torch.load(folder / "checkpoint.pt", plan.device, weights_only=True)
            network.load_state_dict(state["network"])
            self._optimiser.load_state_dict(state["optimiser"])
            self.step = state["step"]

    def run(self, info: DataSetInfo, shards: Sequence[Shard]) -> Iterator[dict[str, float]]:
        """Yields each step's losses."""
        plan, network = self._plan, self._network
        taps = network.architecture.taps
        sampler = BatchSampler(info, shards, taps, runs=max(1, FRAMES_PER_BATCH // (taps + 1)))
        device = torch.device(plan.device).type
        half = (
            torch.cuda.is_bf16_supported()
            if device == "cuda"
            else torch.cpu._is_avx512_bf16_supported()
        )
        saved_s, recent = time.monotonic(), []
        while self.step < plan.steps:
            # A batch depends on its step alone, so a resumed run continues exactly.
            batch = sampler.draw(np.random.default_rng([plan.seed, self.step]))
            batch = Batch(*(part.to(plan.device) for part in batch))
            with torch.autocast(device, torch.bfloat16, enabled=half):
                peaks, layers = network(
                    batch.horizontal, batch.vertical, batch.context, batch.windows
                )
            terms = losses(
                peaks, layers, network.decoder.floor, batch.keypoints_m, batch.activities
            )
            total_loss(terms).backward()
            self._optimiser.step(self.step, plan.steps)
            self.step += 1
            recent.append({name: value.item() for name, value in terms.items()})
            report = recent[-1]
            if self.step == plan.steps or time.monotonic() - saved_s > CHECKPOINT_EVERY_S:
                self._save(
                    {name: float(np.mean([each[name] for each in recent])) for name in terms}
                )
                saved_s, recent = time.monotonic(), []
            yield report

    def _save(self, mean_losses: dict[str, float]) -> None:
        card = self._card.model_copy(
            update={"training_steps": self._card.training_steps + self.step}
        )
        weights_from(self._network, card).save(self._folder / "weights.npz")
        state = {
            "network": self._network.state_dict(),
            "optimiser": self._optimiser.state_dict(),
            "step": self.step,
        }
        # Through a Python file, a full disk is an OSError that says so.
        with atomically(self._folder / "checkpoint.pt") as partial, open(partial, "wb") as file:
            torch.save(state, file)
        with open(self._folder / "losses.jsonl", "a") as log:
            print(
                json.dumps({"step": self.step} | {k: round(v, 4) for k, v in mean_losses.items()}),
                file=log,
            )
