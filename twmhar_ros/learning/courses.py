"""What each network learns from, and what it is asked to learn."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from torch import Tensor, nn

from twmhar_ros.learning.batches import Batch, BatchSampler
from twmhar_ros.learning.look_batches import LookSampler, PackedLooks, unpacked
from twmhar_ros.learning.shards import Shard
from twmhar_ros.rhacnet.model import close_up_loss, loss
from twmhar_ros.rhacnet.model.close_up import CloseUp
from twmhar_ros.rhacnet.model.network import RHACNet


class Sampler(Protocol):
    def packed(self, seeds: Sequence[Sequence[int]]) -> Any: ...

    def extend(self, shards: Sequence[Shard]) -> None: ...


class Course(Protocol):
    weights: dict[str, float]
    frames_per_run: int
    weight_decay: float

    @property
    def network(self) -> nn.Module: ...

    @property
    def sampler(self) -> Sampler: ...

    @property
    def held_out(self) -> Sampler | None: ...

    def losses(self, model: Callable, packed: Any) -> dict[str, Tensor]:
        """`model` is the network, or a wrapper of it."""


class DetectorCourse:
    weights = loss.WEIGHTS
    weight_decay = 0.05

    def __init__(
        self, network: RHACNet, sampler: BatchSampler, held_out: BatchSampler | None = None
    ) -> None:
        self.network, self.sampler, self.held_out = network, sampler, held_out
        self.frames_per_run = sampler.run_frames

    def losses(self, model: Callable, packed: Batch) -> dict[str, Tensor]:
        batch = self.sampler.unpacked(packed)
        peaks, layers = model(batch.horizontal, batch.vertical, batch.context, batch.windows)
        floor = self.network.decoder.floor
        return loss.losses(peaks, layers, floor, batch.keypoints_m, batch.activities)


class CloseUpCourse:
    weights = close_up_loss.WEIGHTS
    frames_per_run = 1  # it gets one run of looks for each of RHACNet's frames
    weight_decay = 0.2

    def __init__(
        self, network: CloseUp, sampler: LookSampler, held_out: LookSampler | None = None
    ) -> None:
        self.network, self.sampler, self.held_out = network, sampler, held_out

    def losses(self, model: Callable, packed: PackedLooks) -> dict[str, Tensor]:
        reading, joints_m = model(
            unpacked(packed), packed.company, packed.context, packed.slots, packed.activities
        )
        return close_up_loss.close_up_losses(
            reading, joints_m, packed.keypoints_m, packed.activities, packed.is_person, packed.fell
        )
