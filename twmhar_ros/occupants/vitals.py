"""A clear breath, and the end of one, overrule the network on who is there."""

import numpy as np

from twmhar_ros.imaging.heatmaps import Heatmaps

# A spectral line needs this long to mean anything.
MIN_AGE_S = 10.0
SURE = 0.9
BODY_M = 1.0
# Noise alone gives lines of up to -11 dB.
CLEAR_LINE_DB = -6.0
CLEAR_QUALITY = 0.72
SAME_RATE_BPM = 1.2
MAX_LINES = 6
# A breath changes little from one frame to the next, and a fan's blades change a lot.
LINE_OVER_MOTION_DB = 14.0
NO_MOTION_DB = 1.5
# A slower line is as likely a fan that swivels, and is left to the network.
MIN_RATE_BPM = 9.5
# A line this far above what moves now is left over from someone who has gone.
STALE_DB = 8.0
QUIET_DB = 2.5
# A body's echo is at least 15 dB above its breath's, unless the background has cancelled it.
CANCELLED_DB = 6.0
UNCOVERED_DB = 10.0
STILL_DB = 35.0
Cell = tuple[int, int]


class Vitals:
    def __init__(self) -> None:
        # The breath, in dB, of each person who was there when the background was taken.
        self._in_background_db: dict[Cell, float] = {}

    def corroborate(
        self, someone: np.ndarray, places_m: np.ndarray, heatmaps: Heatmaps
    ) -> np.ndarray:
        """`someone` is the probability of a person at each of `places_m`, `[queries, 2]`."""
        if heatmaps.age_s < MIN_AGE_S:
            return someone
        someone, grid = someone.copy(), heatmaps.grid
        echo_db, moving_db, line_db = map(heatmaps.top_view, ("static", "dynamic", "breathing"))

        def near(cell: Cell) -> np.ndarray:
            centre_m = grid.origin_m[:2] + grid.cell_m[:2] * np.add(cell, 0.5)
            return np.linalg.norm(places_m - centre_m, axis=1) < BODY_M

        # Once they go, their absence from the room is an echo in their shape.
        for cell, breath_db in self._in_background_db.items():
            still_db = max(QUIET_DB, echo_db[cell] - STILL_DB)
            if echo_db[cell] > breath_db + UNCOVERED_DB and moving_db[cell] < still_db:
                someone[near(cell)] = 0
        for cell in _breaths(heatmaps):
            if heatmaps.has_background and echo_db[cell] < line_db[cell] + CANCELLED_DB:
                self._in_background_db[cell] = float(line_db[cell])
            is_quick = heatmaps.top_view("breathing_rate_bpm")[cell] > MIN_RATE_BPM
            if is_quick and (queries := near(cell)).any() and someone[queries].sum() < SURE:
                someone[np.argmax((someone + 1) * queries)] = SURE
        return someone


def _breaths(heatmaps: Heatmaps) -> list[Cell]:
    """The strongest cell at each rate. The rest at that rate are its sidelobes and ghosts."""
    line_db, rate_bpm = heatmaps.top_view("breathing"), heatmaps.top_view("breathing_rate_bpm")
    unexplained = np.flatnonzero(line_db > CLEAR_LINE_DB)
    powers_db, rates_bpm = line_db.flat[unexplained], rate_bpm.flat[unexplained]
    cells = []
    for _ in range(MAX_LINES):
        if powers_db.max(initial=-np.inf) == -np.inf:
            break
        cell = divmod(int(unexplained[powers_db.argmax()]), line_db.shape[1])
        for harmonic in (1, 2):
            powers_db[abs(rates_bpm - harmonic * rate_bpm[cell]) < SAME_RATE_BPM] = -np.inf
        slow_db = max(NO_MOTION_DB, line_db[cell] - LINE_OVER_MOTION_DB)
        is_slow = heatmaps.top_view("motion_sustained")[cell] < slow_db
        is_fresh = line_db[cell] < heatmaps.top_view("dynamic")[cell] + STALE_DB
        is_clear = heatmaps.top_view("breathing_quality")[cell] > CLEAR_QUALITY
        if is_slow and is_fresh and is_clear:
            cells.append(cell)
    return cells
