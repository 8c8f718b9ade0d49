"""The whole system with no ROS: raw frames in, people out."""

import dataclasses
import functools
import itertools
import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from twmhar_ros.detection.detections import Detector
from twmhar_ros.detection.waveforms import warm_kernels
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.imaging.imager import Imager
from twmhar_ros.imaging.stream import HeatmapStream
from twmhar_ros.imaging.zones import zones_from
from twmhar_ros.occupants.perception import Perception
from twmhar_ros.occupants.results import Result
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import Frame
from twmhar_ros.rhacnet.portraits import Portraitist
from twmhar_ros.rhacnet.runtime import onnx_engine
from twmhar_ros.rhacnet.streaming import StreamingDetector, engine_for
from twmhar_ros.rhacnet.weights import CLOSE_UP, SHIPPED_WEIGHTS, Weights

BATCH_FRAMES = 32


class DetectorChoice:
    """Gives perception the detector that suits a radar."""

    def __init__(self, weights: Weights, device: str = "cpu") -> None:
        self._weights, self._device = weights, device

    def set_up(self, perception: Perception, radar: Radar, grid: Grid) -> str | None:
        """If the network cannot be used, returns the notice that results will carry."""
        card = self._weights.card
        misfit = card.misfit(radar, grid)
        if not misfit:
            close_up = Portraitist(self._weights, radar) if card.close_up else None
            perception.use(radar, self._network, close_up=close_up)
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
        if card.close_up:
            onnx_engine(self._weights, CLOSE_UP)
        warm_kernels()

    @functools.cached_property
    def _network(self) -> Detector:
        return StreamingDetector(self._weights, engine_for(self._weights, self._device))


class Pipeline:
    """The same two stages that the imaging and inference nodes run."""

    def __init__(
        self,
        radar: Radar,
        background: Iterable[np.ndarray] | None = None,
        *,
        weights: Weights | Path | str = SHIPPED_WEIGHTS,
        device: str = "cpu",
        method: str = "backprojection",
        masked_zones_m: Sequence[float] = (),
        simulated: bool = False,
    ) -> None:
        weights = weights if isinstance(weights, Weights) else Weights.load(weights)
        self.perception = Perception(zones_from(masked_zones_m))
        self.stream = HeatmapStream(radar, background, method)
        self._choice, self._method, self._simulated = (
            DetectorChoice(weights, device),
            method,
            simulated,
        )
        self._follow(radar, self.stream.imager.grid)

    def push(
        self, frame: np.ndarray, sequence: int | None = None, time_s: float | None = None
    ) -> Result:
        """Takes the next frame. Its heatmaps are then in `self.heatmaps`."""
        return self._perceive(self.stream.push(frame, sequence, time_s))

    def process(self, frame: Frame) -> Result:
        """Takes the next frame of a recording or a source, with all that it carries."""
        return self._perceive(self._image(frame), frame)

    def process_all(self, frames: Iterable[Frame]) -> Iterator[Result]:
        """The results of `process`, sooner: each stage keeps the CPU's caches for many frames.

        It reads ahead, so it suits recordings and not a live radar.
        """
        imaged = ((self._image(frame), frame) for frame in frames)
        while batch := list(itertools.islice(imaged, BATCH_FRAMES)):
            yield from [self._perceive(*each) for each in batch]

    def _image(self, frame: Frame) -> Heatmaps:
        if frame.radar:
            counts = self.stream.resets + 1, self.stream.scenes
            self.stream = HeatmapStream(frame.radar, None, self._method, *counts)
        return self.stream.process(frame)

    def _perceive(self, heatmaps: Heatmaps, frame: Frame | None = None) -> Result:
        if frame and frame.radar:
            self._follow(frame.radar, heatmaps.grid)
        if frame and frame.masked_zones_m is not None:
            self.perception.set_masked_zones(zones_from(frame.masked_zones_m))
        self.heatmaps = heatmaps
        return dataclasses.replace(self.perception.push(heatmaps), simulated=self._simulated)

    def _follow(self, radar: Radar, grid: Grid) -> None:
        if notice := self._choice.set_up(self.perception, radar, grid):
            logging.getLogger(__name__).warning(notice)
