"""Gathers evidence about one person's activity along their track."""

import numpy as np

from twmhar_ros.skeleton import UNKNOWN

# How often people change activity, and how long the network takes to say something new.
CHANGES_PER_S = 0.1
EVIDENCE_S = 0.25
MIN_LIKELIHOOD = 1e-3
# The two networks see the same echoes, so neither counts in full.
DETECTOR_SHARE, CLOSE_UP_SHARE = 0.6, 0.6
# Fitted on validation scenes, so that a probability of 0.9 is right nine times in ten.
TEMPERATURE = 1.9
SWITCH_ODDS = 1.5
MIN_DWELL_S = 0.5
# A lab's own classes may travel, for all we know.
IN_PLACE = ("standing", "sitting", "lying", "waving")


class ActivityFilter:
    """A hidden Markov filter. Strong evidence changes it at once; weak evidence adds up."""

    def __init__(self, names: tuple[str, ...], first: np.ndarray | None) -> None:
        self._names = names
        self._belief = None if first is None else _normalised(np.sqrt(first + MIN_LIKELIHOOD))
        self._current = 0 if first is None else int(first.argmax())
        self._travels = np.array([name not in IN_PLACE for name in names], float)
        self._newest = first
        self.held_s = 0.0
        self._is_first_guess = True

    @property
    def name(self) -> str:
        return UNKNOWN if self._belief is None else self._names[self._current]

    @property
    def probabilities(self) -> dict[str, float]:
        if self._belief is None:
            return {}
        return dict(
            zip(self._names, _normalised(self._belief ** (1 / TEMPERATURE)).tolist(), strict=True)
        )

    @property
    def travelling(self) -> float:
        """From the newest evidence alone, so that the track follows a first step."""
        return 0.5 if self._newest is None else float(self._newest @ self._travels)

    @property
    def index(self) -> int:
        return self._current

    def update(
        self,
        likelihood: np.ndarray | None,
        trust: float,
        step_s: float,
        close_up: np.ndarray | None = None,
    ) -> None:
        """`likelihood` is the detector's, and `trust` the probability that anyone is there."""
        self.held_s += step_s
        self._newest = self._newest if likelihood is None else likelihood
        if close_up is not None:
            seen = 1 if likelihood is None else (likelihood + MIN_LIKELIHOOD) ** DETECTOR_SHARE
            likelihood = _normalised(close_up**CLOSE_UP_SHARE * seen)
        if likelihood is None:
            return
        if self._belief is None:
            self._belief = _normalised(np.ones(len(self._names)))
            self._current = int(likelihood.argmax())
        change = min(1, CHANGES_PER_S * step_s)
        prior = (1 - change) * self._belief + change / len(self._names)
        self._belief = _normalised(
            prior * (likelihood + MIN_LIKELIHOOD) ** (trust * step_s / EVIDENCE_S)
        )
        best = int(self._belief.argmax())
        may_change = self._is_first_guess or self.held_s >= MIN_DWELL_S
        if may_change and self._belief[best] > SWITCH_ODDS * self._belief[self._current]:
            self._current, self.held_s, self._is_first_guess = best, 0.0, False


def _normalised(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum()
