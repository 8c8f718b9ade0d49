"""The processes of one training run: several under `torchrun`, and otherwise one."""

import contextlib
import datetime
import os
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, distributed

# One process may simulate for long after the others have finished.
PATIENCE = datetime.timedelta(hours=6)


@dataclass(frozen=True)
class Team:
    rank: int = 0
    size: int = 1

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def wait(self) -> None:
        if self.size > 1:
            distributed.barrier()

    def mean(self, values: list[Tensor]) -> list[float]:
        total = torch.stack(values).detach().float()
        if self.size > 1:
            distributed.all_reduce(total)
        return (total / self.size).tolist()


def default_device() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


@contextlib.contextmanager
def joined(device: str | None) -> Iterator[tuple[Team, str]]:
    """This process's place in the team, and its device."""
    device = device or default_device()
    if int(os.environ.get("WORLD_SIZE", "1")) == 1:
        yield Team(), device
        return
    if device == "cuda":
        device = f"cuda:{os.environ['LOCAL_RANK']}"
        torch.cuda.set_device(device)
    distributed.init_process_group("gloo" if device == "cpu" else "nccl", timeout=PATIENCE)
    try:
        yield Team(distributed.get_rank(), distributed.get_world_size()), device
    finally:
        distributed.destroy_process_group()
