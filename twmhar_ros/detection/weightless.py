"""The detector that needs no weights: the first arrivals of change are people."""

import math

import numpy as np
from scipy.special import expit

from twmhar_ros.detection.detections import Detection
from twmhar_ros.detection.watch import TRACKING_RATE_HZ, Watch
from twmhar_ros.imaging.heatmaps import Heatmaps

SOFTNESS_DB = 1.0
# The strongest echo wanders over the body by about this much.
BODY_SIGMA_M = 0.15
# With no bearing, a person is somewhere in a beam that spreads by about this share of the range.
UNKNOWN_SPREAD = 0.5


class WeightlessDetector:
    activities: tuple[str, ...] = ()

    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self.every_frames = max(1, round(watch.history.radar.frame_rate_hz / TRACKING_RATE_HZ))

    def reset(self) -> None:
        """The watch holds all that is remembered."""

    def __call__(self, heatmaps: Heatmaps) -> list[Detection]:
        watch = self._watch
        return [
            Detection(
                float(expit(10 * math.log10(peak.margins.max()) / SOFTNESS_DB)),
                np.append(peak.place_m, watch.changes.height_m(peak)),
                echo_sigma_m(watch, peak.range_m),
            )
            for peak in watch.arrivals
        ]


def echo_sigma_m(watch: Watch, range_m: float) -> np.ndarray:
    """How far a person may be from their echo, along each axis."""
    radar = watch.history.radar
    wavelength_m, aperture_m = radar.sweep.wavelength_m, radar.antennas.aperture_m
    spread = np.where(
        aperture_m > wavelength_m / 4,
        wavelength_m / np.maximum(aperture_m, wavelength_m) / 6,
        UNKNOWN_SPREAD,
    )
    sigma_m = np.maximum(range_m * spread, BODY_SIGMA_M)
    sigma_m[0] = max(BODY_SIGMA_M, radar.sweep.range_resolution_m / 2)
    sigma_m[2] = min(sigma_m[2], np.ptp(radar.area.z_m) / math.sqrt(12))
    return sigma_m
