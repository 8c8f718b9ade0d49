"""Picks the detector that suits a radar."""

import functools

import numpy as np

from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.heatmaps import HORIZONTAL_MAPS, VERTICAL_MAPS, Heatmaps
from twmhar_ros.occupants.detections import Detector
from twmhar_ros.occupants.thresholds import ThresholdDetector
from twmhar_ros.radar.description import Radar
from twmhar_ros.rhacnet.streaming import StreamingDetector, engine_for
from twmhar_ros.rhacnet.weights import Weights


class DetectorChoice:
    def __init__(self, weights: Weights, device: str = "cpu") -> None:
        self._weights, self._device = weights, device

    def for_radar(self, radar: Radar, grid: Grid) -> tuple[Detector, str | None]:
        """The detector and, if it is not the network, a notice that says why."""
        if misfit := self._weights.card.misfit(radar, grid):
            notice = (
                f"the weights do not fit this radar ({misfit}), so the detector that needs no "
                "weights is "
                "in use: no pose or activity. `twmhar train --radar FILE` makes weights for it"
            )
            return ThresholdDetector(radar, grid), notice
        return self._network, None

    def warm_network(self) -> Detector:
        """Runs the network once, so that the first real frame is not the slow one."""
        grid = self._weights.card.grid
        x, y, z = grid.cells
        views = (
            np.zeros((len(HORIZONTAL_MAPS), x, y), np.float32),
            np.zeros((len(VERTICAL_MAPS), x, z), np.float32),
        )
        self._network(
            Heatmaps(grid, *views, frame_count=1, age_s=0, noise_floor=1, has_background=False)
        )
        return self._network

    @functools.cached_property
    def _network(self) -> Detector:
        return StreamingDetector(self._weights, engine_for(self._weights, self._device))
