"""The networks of one training run, with their data, and the weights that they make."""

import dataclasses
from collections.abc import Sequence

from twmhar_ros.learning.batches import BatchSampler
from twmhar_ros.learning.courses import CloseUpCourse, Course, DetectorCourse
from twmhar_ros.learning.look_batches import LookSampler
from twmhar_ros.learning.shards import DataSetInfo, Shard
from twmhar_ros.rhacnet.model.checkpoints import starting_close_up, starting_network, weights_from
from twmhar_ros.rhacnet.model.graphs import exported
from twmhar_ros.rhacnet.weights import Card, Weights


class Curriculum:
    def __init__(
        self,
        card: Card,
        start: Weights | None,
        info: DataSetInfo,
        shards: Sequence[Shard],
        validation: Sequence[Shard],
        seed: int,
    ) -> None:
        self._card, self._network = card, starting_network(card, start, seed)
        held_out = BatchSampler(info, validation, card.architecture, False) if validation else None
        sampler = BatchSampler(info, shards, card.architecture)
        self.courses: list[Course] = [DetectorCourse(self._network, sampler, held_out)]
        self._close_up = starting_close_up(card, start, seed) if card.close_up else None
        if self._close_up:
            has_looks = any(len(shard.look_bounds) > 1 for shard in validation)
            unseen = LookSampler(info, validation, False) if has_looks else None
            self.courses.append(CloseUpCourse(self._close_up, LookSampler(info, shards), unseen))
        self._graphs: dict[str, bytes] = {}
        if start:
            self.take_graphs(start)

    def take_graphs(self, weights: Weights) -> None:
        """If they fit. Exporting them again would take a quarter of a minute."""
        if _shapes(weights.card) == _shapes(self._card):
            self._graphs = weights.graphs

    def weights(self, steps: int) -> Weights:
        card = self._card.model_copy(update={"training_steps": self._card.training_steps + steps})
        weights = weights_from(self._network, card, self._close_up)
        # A graph does not depend on the values of the weights.
        self._graphs = self._graphs or exported(weights).graphs
        return dataclasses.replace(weights, graphs=self._graphs)


def _shapes(card: Card) -> tuple:
    """All that a graph depends on."""
    radar = card.radar.antennas.tx, card.radar.sweep.wavelength_m
    return card.architecture, card.close_up, card.grid, len(card.activities), radar
