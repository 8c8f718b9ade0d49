"""What a detector sees in one frame, before tracking."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from twmhar_ros.imaging.heatmaps import Heatmaps


@dataclass(frozen=True)
class Detection:
    probability: float
    position_m: np.ndarray  # [3]
    sigma_m: np.ndarray  # [3], the standard deviation of the position's error
    activity_probabilities: np.ndarray | None = None
    keypoints_m: np.ndarray | None = None
    features: np.ndarray | None = None  # the network's own description of this person


class Detector(Protocol):
    activities: tuple[str, ...]
    uses_background: bool
    every_frames: int  # it looks at one frame in this many
    wavelength_m: float

    def __call__(self, heatmaps: Heatmaps) -> list[Detection]: ...

    def reset(self) -> None: ...
