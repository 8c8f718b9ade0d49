"""What a detector sees in one frame, before tracking."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from twmhar_ros.imaging.heatmaps import Heatmaps

# Echoes this close together can be from one body.
BODY_M = 0.9
# The fastest that someone goes between two looks, which matters at a few frames a second.
MAX_SPEED_M_S = 1.5


@dataclass(frozen=True, eq=False)
class Detection:
    probability: float
    position_m: np.ndarray  # [3]
    sigma_m: np.ndarray  # [3], the standard deviation of the position's error
    activity_probabilities: np.ndarray | None = None
    keypoints_m: np.ndarray | None = None
    features: np.ndarray | None = None  # the network's own description of this person
    rhythm: int | None = None  # which of the watch's breaths is this person's
    is_only_a_rhythm: bool = False  # the detector itself saw nobody


class Detector(Protocol):
    activities: tuple[str, ...]
    every_frames: int  # it looks at one frame in this many

    def __call__(self, heatmaps: Heatmaps) -> list[Detection]: ...

    def reset(self) -> None: ...
