"""Picks the detector that suits a radar."""

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.occupants.detections import Detector
from twmhar_ros.radar.description import Radar
from twmhar_ros.rhacnet.weights import Weights


def choose_detector(radar: Radar, grid: Grid, weights: Weights, device: str = "cpu") -> tuple[Detector, str | None]:
    """The detector and, if it is not the network, a notice that says why."""
    if misfit := weights.card.misfit(radar, grid):
        raise InputError(misfit)
    # torch takes seconds to import, and only the network needs it.
    from twmhar_ros.rhacnet.streaming import StreamingDetector

    return StreamingDetector(weights, device), None
