"""Gives perception the detector that suits a radar."""

import functools

from twmhar_ros.detection.detections import Detector
from twmhar_ros.detection.waveforms import warm_kernels
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.imager import Imager
from twmhar_ros.occupants.perception import Perception
from twmhar_ros.radar.description import Radar
from twmhar_ros.rhacnet.streaming import StreamingDetector, engine_for
from twmhar_ros.rhacnet.weights import Weights


class DetectorChoice:
    def __init__(self, weights: Weights, device: str = "cpu") -> None:
        self._weights, self._device = weights, device

    def set_up(self, perception: Perception, radar: Radar, grid: Grid) -> str | None:
        """If the network cannot be used, returns the notice that results will carry."""
        misfit = self._weights.card.misfit(radar, grid)
        if not misfit:
            perception.use(radar, self._network)
            return None
        notice = (
            f"the weights do not fit this radar ({misfit}), so the detector that needs no weights "
            "is in use: no pose or activity. `twmhar train --radar FILE` makes weights for it"
        )
        perception.use(radar, None, [notice])
        return notice

    def warm_up(self) -> None:
        """Runs the network and every kernel once, so that no live frame is the slow one."""
        card = self._weights.card
        self._network(Imager(card.radar, grid=card.grid).heatmaps())
        warm_kernels()

    @functools.cached_property
    def _network(self) -> Detector:
        return StreamingDetector(self._weights, engine_for(self._weights, self._device))
