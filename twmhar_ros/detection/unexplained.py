"""Change above the noise that no occupant and no machine accounts for."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from twmhar_ros.detection import vitals
from twmhar_ros.detection.detections import BODY_M
from twmhar_ros.detection.rhythms import CLEAR_ENERGY, SUSPECT_ENERGY, Cause, Window
from twmhar_ros.detection.watch import Watch

# Noise's whole energy is never this many standard deviations above its mean.
SUSPECT_SIGMAS = 8.0
# What is left of drift once the window's trend is removed, as a share of the echo.
DRIFT_LEFT = 10 ** (-50 / 10)
# The ghosts of a machine hold up to this many times more slow change than quick.
GHOSTLY_SLOWNESS = 4.0
# Each costs a pass over the kept frames.
MAX_PROBES = 8


class Unexplained:
    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        self._stray: tuple[Window | None, list[np.ndarray]] = None, []

    def places_m(self, known_m: Sequence[np.ndarray]) -> list[np.ndarray]:
        """`known_m` are the places of those who are accounted for."""
        watch = self._watch
        suspects = [
            np.append(peak.place_m, watch.changes.height_m(peak))
            for peak in watch.arrivals
            if peak.margins.max() > 1 and not (len(known_m) and self._is_weighed(peak.place_m))
        ]
        suspects += [
            each.position_m
            for each in watch.breaths
            if each.energy > SUSPECT_ENERGY
            and each.recent_share > vitals.STOPPED_SHARE
            and not (each.outshone and len(known_m))
        ]
        # Anyone's echoes reach all over the room, so only an empty one is held to the noise.
        if not suspects and not len(known_m):
            suspects = self._strays() + [
                np.append(place_m, np.mean(watch.history.radar.area.z_m))
                for place_m in watch.changes.tremors.doubtful_places_m()
            ]
        places_m: list[np.ndarray] = []
        for place_m in suspects:
            others_m = (*known_m, *places_m)
            if all(math.dist(place_m[:2], other_m[:2]) > 1.5 * BODY_M for other_m in others_m):
                places_m.append(place_m)
        return places_m

    def _is_weighed(self, place_m: np.ndarray) -> bool:
        """Whether a detector has had its say on this place."""
        area = self._watch.history.radar.area
        return area.x_m[0] <= place_m[0] <= area.x_m[1] and area.y_m[0] <= place_m[1] <= area.y_m[1]

    def _strays(self) -> list[np.ndarray]:
        if self._watch.window is not self._stray[0]:
            window = self._watch.window
            self._stray = window, self._strongest_stray(window) if window else []
        return self._stray[1]

    def _strongest_stray(self, window: Window) -> list[np.ndarray]:
        """Whatever its rate, and whether or not it has one."""
        history, changes = self._watch.history, self._watch.changes
        allowed = GHOSTLY_SLOWNESS * changes.steady_excess + DRIFT_LEFT * changes.clutter
        allowed = np.maximum(allowed, changes.machine_power) / history.sample_noise_power
        allowed = window.dof * allowed + window.level * (
            window.dof + SUSPECT_SIGMAS * math.sqrt(window.dof)
        )
        for rhythm in window.rhythms:
            is_known = rhythm.cause not in (Cause.BREATH, Cause.DRIFT)
            if is_known and rhythm.energy > CLEAR_ENERGY and rhythm.footprint is not None:
                allowed = allowed + 2 * rhythm.footprint
        excess = window.top_view(window.energies) / allowed
        for probes in itertools.count():
            x, y = map(int, np.unravel_index(excess.argmax(), excess.shape))
            if excess[x, y] < 1:
                break
            column = window.energies.reshape(history.grid.volume_shape)[:, x, y]
            power = (column.max() / window.dof - window.level) * history.sample_noise_power
            voxel = int(column.argmax()), x, y
            if probes == MAX_PROBES or not changes.finds_a_machine(voxel, power):
                return [np.append(history.places_m[x, y], np.mean(history.radar.area.z_m))]
            excess[history.around((x, y), BODY_M / 3)] = 0
        return []
