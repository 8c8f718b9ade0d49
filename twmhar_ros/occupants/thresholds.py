"""The detector that needs no weights: adaptive thresholds on the dynamic and breathing maps."""

import math
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter
from scipy.special import expit

from twmhar_ros.imaging.breathing import decimation
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.occupants.detections import Detection
from twmhar_ros.radar.description import Radar

# Noise, jitter and fans are as strong from frame to frame as over a second, and stay in one place.
# So each cell is judged against its own fast change, never against one level for the whole map.
SLOW_OVER_FAST_DB = 14.0
LINE_OVER_FAST_DB = 11.0
TRAIL_DB = 9.0
RHYTHMIC_QUALITY = 0.4
MOTION_OVER_USUAL_DB = 14.0
USUAL_RISE_DB_S = 0.5
SETTLED_S = 0.5
MIN_SLOW_S = 1.5
SOFTNESS_DB = 1.0
BODY_M = 0.9
SIDELOBE_DB = 5.0
GHOST_DB = 0.0
SAME_RATE_BPM = 1.0
MAX_PEAKS = 24


class _Peak(NamedTuple):
    place_m: np.ndarray
    range_m: float
    power_db: float
    rate_bpm: float
    cell: tuple[int, int]


class ThresholdDetector:
    activities: tuple[str, ...] = ()
    uses_background = False
    every_frames = 1

    def __init__(self, radar: Radar, grid: Grid) -> None:
        self._grid = grid
        self._centre_m = radar.antennas.positions_m.mean(axis=0)
        self._averaging_db = 10 * math.log10(decimation(radar.frame_rate_hz))
        wavelength_m = self.wavelength_m = radar.sweep.wavelength_m
        self._beams_rad = wavelength_m / np.maximum(radar.antennas.aperture_m, wavelength_m)
        self._range_sigma_m = max(0.1, radar.sweep.range_resolution_m / 2)
        self.reset()

    def reset(self) -> None:
        self._usual_db: np.ndarray | None = None
        self._age_s = 0.0

    def __call__(self, heatmaps: Heatmaps) -> list[Detection]:
        step_s, self._age_s = heatmaps.age_s - self._age_s, heatmaps.age_s
        motion_db, fast_db, recent_db, steady_db, line_db = map(
            heatmaps.top_view,
            ("motion", "motion_sustained", "breathing_recent", "breathing_steady", "breathing"),
        )
        if self._usual_db is None or heatmaps.age_s < SETTLED_S:
            self._usual_db = fast_db
        self._usual_db = np.minimum(fast_db, self._usual_db + USUAL_RISE_DB_S * step_s)
        usual_db = np.maximum(self._usual_db, 0)
        moving_db = motion_db - usual_db - MOTION_OVER_USUAL_DB
        # Slow change must be both lasting and recent, which a passer-by's trail is not.
        noise_db = usual_db - self._averaging_db
        slow_db = np.minimum(recent_db, steady_db + 2)
        resting_db = np.maximum(
            slow_db - noise_db - SLOW_OVER_FAST_DB,
            np.minimum(line_db - noise_db - LINE_OVER_FAST_DB, slow_db - noise_db - 4),
        )
        is_trail = recent_db > heatmaps.top_view("dynamic") + TRAIL_DB
        is_trail &= heatmaps.top_view("breathing_quality") < RHYTHMIC_QUALITY
        resting_db = np.where(is_trail | (heatmaps.age_s < MIN_SLOW_S), -np.inf, resting_db)
        margin_db = np.maximum(moving_db, resting_db)
        power_db = np.maximum(
            np.where(moving_db > -2, motion_db, -99), np.where(resting_db > -2, slow_db, -99)
        )
        return [
            self._detection(peak, heatmaps, margin_db[peak.cell], moving_db[peak.cell] > 0)
            for peak in self._people(power_db, heatmaps)
        ]

    def _people(self, power_db: np.ndarray, heatmaps: Heatmaps) -> list[_Peak]:
        """Peaks, strongest first, less those that a stronger one explains."""
        cells = np.argwhere((power_db > -99) & (power_db == maximum_filter(power_db, 3)))
        rates_bpm = np.where(
            heatmaps.top_view("breathing_quality") > RHYTHMIC_QUALITY,
            heatmaps.top_view("breathing_rate_bpm"),
            np.nan,
        )
        people: list[_Peak] = []
        for x, y in cells[np.argsort(-power_db[tuple(cells.T)])[:MAX_PEAKS]].tolist():
            place_m = self._grid.origin_m[:2] + self._grid.cell_m[:2] * (x + 0.5, y + 0.5)
            range_m = math.dist(place_m, self._centre_m[:2])
            peak = _Peak(place_m, range_m, power_db[x, y], rates_bpm[x, y], (x, y))
            if not any(_explains(stronger, peak) for stronger in people):
                people.append(peak)
        return people

    def _detection(
        self, peak: _Peak, heatmaps: Heatmaps, margin_db: float, moves: bool
    ) -> Detection:
        height_m = heatmaps.top_view("motion_height_m" if moves else "breathing_steady_height_m")[
            peak.cell
        ]
        # Along an axis with no aperture, the person may be anywhere in the area.
        sigma_m = np.where(
            np.array(self._grid.cells) > 1,
            np.maximum(peak.range_m * self._beams_rad / 6, 0.15),
            self._grid.size_m / math.sqrt(12),
        )
        sigma_m[0] = self._range_sigma_m
        return Detection(
            float(expit(margin_db / SOFTNESS_DB)), np.append(peak.place_m, height_m), sigma_m
        )


def _explains(stronger: _Peak, peak: _Peak) -> bool:
    if math.dist(stronger.place_m, peak.place_m) < BODY_M:
        return True
    weaker_db, behind_m = stronger.power_db - peak.power_db, peak.range_m - stronger.range_m
    if abs(behind_m) < BODY_M:
        return weaker_db > SIDELOBE_DB
    # A bounce arrives later, and weaker than another person would be at that range.
    spreading_db = 40 * math.log10(peak.range_m / stronger.range_m)
    rates_apart_bpm = abs(peak.rate_bpm - stronger.rate_bpm)
    if behind_m < 0 or rates_apart_bpm > SAME_RATE_BPM:
        return weaker_db > 20 + max(0, spreading_db)
    return rates_apart_bpm <= SAME_RATE_BPM or weaker_db - spreading_db > GHOST_DB
