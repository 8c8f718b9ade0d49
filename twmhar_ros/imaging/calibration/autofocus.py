"""Finds each antenna's gain, phase and delay from a walker whose place is not known.

It takes turns: where is the walker in each look, given the errors; and which errors make all the
looks add up best, given those places. A tilt of the whole picture fits as well as none.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from twmhar_ros.imaging.calibration.errors import ChannelErrors, virtual_places_m
from twmhar_ros.imaging.calibration.looks import Looks
from twmhar_ros.radar.description import Radar

ROUNDS = 4
# Directions are sines, to the left and up. A search reaches this far, a quarter beam at a time.
WIDEST_SINES = (1.0, 0.35)
STEPS_PER_BEAM = 4
MAX_STEPS_EACH_WAY = 48
STEEPEST_SINE = 0.9
# A walker keeps one direction for about this many looks, and one such stretch makes a start.
START_LOOKS = 6
STARTS_TRIED = 24


class Focus(NamedTuple):
    sines: np.ndarray  # [looks, 2]
    aligned: np.ndarray  # the looks, with the errors and each one's paths undone
    coherence: np.ndarray  # [looks]: 1 for a point and a perfect array

    @property
    def decibels(self) -> float:
        return 10 * math.log10(self.coherence.mean())


class Autofocus:
    def __init__(self, looks: Looks, radar: Radar, by_channel: bool = False) -> None:
        """`by_channel` gives each pair of antennas errors of its own, as some switches do."""
        self.looks, self.radar, self._gate = looks, radar, looks.gate
        self.by_channel = by_channel
        self._places_m = virtual_places_m(radar)
        self._wide, self._narrow = self._directions(None), self._directions(STEPS_PER_BEAM // 2)

    def first_guess(self) -> ChannelErrors:
        """Takes the walker to be straight ahead in the stretch where they are most like a point."""
        ahead = self._towards(self.looks.echoes, np.zeros((len(self.looks.echoes), 2)))
        guesses = []
        for first in np.linspace(0, len(ahead) - START_LOOKS, STARTS_TRIED).astype(int):
            stretch = ahead[first : first + START_LOOKS]
            tx, rx = (size // 2 for size in stretch.shape[1:3])
            errors = self._antenna_errors(
                (stretch * stretch[:, tx, None].conj()).sum(axis=(0, 2)),
                (stretch * stretch[:, :, rx, None].conj()).sum(axis=(0, 1)),
            )
            guesses.append((coherence_of(stretch / errors.response(self._gate)).mean(), errors))
        return max(guesses, key=lambda guess: guess[0])[1]

    def refined(self, errors: ChannelErrors) -> tuple[ChannelErrors, Focus]:
        focus = self.focus(errors)
        for _ in range(ROUNDS):
            errors *= self.residual(focus.aligned, focus.coherence)
            focus = self.focus(errors, focus.sines)
        return errors, focus

    def focus(self, errors: ChannelErrors, sines: np.ndarray | None = None) -> Focus:
        """Looks for the walker near `sines`, or everywhere."""
        echoes = self.looks.echoes / errors.response(self._gate)
        if sines is None:
            sines = self._best(echoes, np.zeros((len(echoes), 2)), self._wide)
        sines = self._best(echoes, sines, self._narrow)
        aligned = self._towards(echoes, sines)
        return Focus(sines, aligned, coherence_of(aligned))

    def residual(self, aligned: np.ndarray, coherence: np.ndarray) -> ChannelErrors:
        """The looks that are most like one point count for most."""
        weights = coherence**2
        cross = np.einsum(
            "ltrk,lk->trk", aligned, weights[:, None] * aligned.mean(axis=(1, 2)).conj()
        )
        power = np.einsum("l,ltrk->tr", weights, np.square(np.abs(aligned)))
        if self.by_channel:
            errors = ChannelErrors.fitted(cross, self._gate)
        else:
            errors = self._antenna_errors(cross.sum(axis=1), cross.sum(axis=0))
            power = np.outer(power.mean(axis=1), power.mean(axis=0))
        gains = np.maximum(np.sqrt(power / power.mean()), 1e-6)
        return ChannelErrors(errors.gains * gains, errors.delays_m - errors.delays_m.mean())

    def places_m(self, sines: np.ndarray) -> np.ndarray:
        wall, centre_m = self.radar.wall, self.radar.antennas.positions_m.mean(axis=0)
        in_wall_m = wall.thickness_m * (math.sqrt(wall.permittivity) - 1) if wall else 0
        ranges_m = np.maximum(self.looks.ranges_m - in_wall_m, self.looks.ranges_m / 4)
        ahead = np.sqrt(1 - np.square(sines).sum(axis=1))
        return centre_m + ranges_m[:, None] * np.column_stack([ahead, sines])

    def _towards(self, echoes: np.ndarray, sines: np.ndarray) -> np.ndarray:
        """Before the tilt is known, a direction may be past what is possible."""
        possible = sines / np.maximum(1, np.hypot(*sines.T) / STEEPEST_SINE)[:, None]
        aligned = self._gate.focused(echoes, self.radar, self.places_m(possible))
        if (past := (sines != possible).any(axis=1)).any():
            paths_m = np.einsum("tra,la->ltr", self._places_m, (sines - possible)[past])
            aligned[past] *= self._gate.phasors(paths_m)
        return aligned

    def _directions(self, most_steps: int | None) -> np.ndarray:
        axes = []
        for extent_m, widest in zip(np.ptp(self._places_m, axis=(0, 1)), WIDEST_SINES, strict=True):
            beams = widest * extent_m / self.radar.sweep.wavelength_m
            steps = min(int(STEPS_PER_BEAM * max(beams, beams > 0.05)), MAX_STEPS_EACH_WAY)
            reach = min(steps, most_steps or steps)
            axes.append(np.arange(-reach, reach + 1) * widest / max(steps, 1))
        return np.array(list(itertools.product(*axes)))

    def _best(self, echoes: np.ndarray, sines: np.ndarray, offsets: np.ndarray) -> np.ndarray:
        aligned = self._towards(echoes, sines).reshape(len(echoes), -1, self._gate.bins)
        steering = self._gate.phasors(self._places_m.reshape(-1, 2) @ offsets.T)
        power = np.zeros((len(echoes), len(offsets)), np.float32)
        for each in range(self._gate.bins):
            beams = np.ascontiguousarray(aligned[..., each]) @ np.ascontiguousarray(
                steering[..., each]
            )
            power += np.square(np.abs(beams))
        return sines + offsets[power.argmax(axis=1)]

    def _antenna_errors(self, tx_spectra: np.ndarray, rx_spectra: np.ndarray) -> ChannelErrors:
        """A delay that all share is a matter of range, and is left out."""
        tx, rx = (ChannelErrors.fitted(each, self._gate) for each in (tx_spectra, rx_spectra))
        delays_m = tx.delays_m[:, None] + rx.delays_m
        return ChannelErrors(np.outer(tx.gains, rx.gains), delays_m - delays_m.mean())


def coherence_of(aligned: np.ndarray) -> np.ndarray:
    together = np.square(np.abs(aligned.mean(axis=(1, 2)))).sum(axis=1)
    return together / np.square(np.abs(aligned)).mean(axis=(1, 2)).sum(axis=1)
