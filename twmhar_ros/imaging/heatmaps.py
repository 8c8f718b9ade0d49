"""What imaging hands to every later stage."""

from dataclasses import dataclass

import numpy as np

from twmhar_ros.imaging.grid import Grid

# Powers, in dB over the noise of one frame. These are in both views.
POWER_MAPS = (
    "static",  # the latest frames less the background
    "static_mean",  # the same after coherent averaging, which leaves out what moves
    "dynamic",  # the latest frames less the running mean
    "motion",  # change from one frame to the next
    "motion_sustained",  # the same over a longer time
    "breathing_recent",  # slow change over the last seconds
    "breathing_steady",  # slow change that has lasted, with passers-by discounted
)
HEIGHT_SOURCES = ("static", "dynamic", "motion", "motion_sustained", "breathing_steady")
SPREAD_SOURCES = ("static", "dynamic")
VERTICAL_MAPS = POWER_MAPS
HORIZONTAL_MAPS = (
    *POWER_MAPS,
    "breathing",  # the strongest line between 0.1 and 0.7 Hz, in dB like the powers
    *(f"{name}_height_m" for name in HEIGHT_SOURCES),
    *(f"{name}_spread_m" for name in SPREAD_SOURCES),
    "doppler",  # -1 to 1, positive for slow movement away from the radar
    "breathing_quality",  # the share of the band's power that is in that line
    "breathing_rate_bpm",
    "clutter",  # all that stands still now, background or none, in dB like the powers
)
FLOOR_DB = -20.0


@dataclass(frozen=True)
class Heatmaps:
    grid: Grid
    horizontal: np.ndarray  # float32 [HORIZONTAL_MAPS, x, y]
    vertical: np.ndarray  # float32 [VERTICAL_MAPS, x, z]
    frame_count: int  # frames since the filters last started afresh
    age_s: float  # the time that those frames cover
    noise_floor: float  # RMS noise of one sample, in the frames' own units
    has_background: bool
    # The frame itself, `[tx, rx, samples]`: calibrated, steadied, windowed and scaled.
    echoes: np.ndarray
    echo_noise_power: float  # in one range bin of one channel of `echoes`
    background_echoes: np.ndarray | None = None  # the empty room, in the form of `echoes`
    resets: int = 0
    scenes: int = 0  # how often the radar was moved, rewound or given another background
    sensor_moving: bool = False
    faults: tuple[str, ...] = ()

    def top_view(self, name: str) -> np.ndarray:
        return self.horizontal[HORIZONTAL_MAPS.index(name)]

    def side_view(self, name: str) -> np.ndarray:
        return self.vertical[VERTICAL_MAPS.index(name)]
