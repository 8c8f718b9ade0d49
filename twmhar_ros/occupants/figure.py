"""One person's place and body, from the close-up's looks at them."""

import math

import numpy as np

from twmhar_ros.rhacnet.looks import HEADINGS
from twmhar_ros.rhacnet.portraits import Portrait
from twmhar_ros.skeleton import CHAINS, PELVIS

# A build is the mean of the looks so far, up to this many.
BUILD_LOOKS = 50
# The share of a look's place that is taken, for someone who stays where they are.
PLACE_GAIN = 0.5
# A place that is this many of its errors from the last is a new one.
JUMP_SIGMAS = 2.0
# The share of a look that is taken for the heading, and for whether this is a person.
HEADING_GAIN, PERSON_GAIN = 0.7, 0.5
# The close-up and RHACNet see the same echoes, so their evidence does not simply add up.
PERSON_TRUST, LEAST_LOG_ODDS, MOST_PROBABLE = 0.7, -5.0, 0.995
_BINS_RAD = 2 * np.pi / HEADINGS * np.arange(HEADINGS)
# Marks the headings that are within 45 degrees of each.
_NEAR = np.cos(_BINS_RAD[:, None] - _BINS_RAD) > math.cos(math.pi / 4) - 1e-6


class Figure:
    def __init__(self, portrait: Portrait) -> None:
        self.portrait, self._looks = portrait, 0
        self._lengths_m, self._places_m = portrait.lengths_m, portrait.places_m
        self._headings = portrait.heading_probabilities
        self.person_log_odds, self._since_s, self._moved_s = portrait.person_log_odds, 0.0, 0.0
        self.take(portrait, travelling=1)

    def take(self, portrait: Portrait, travelling: float) -> None:
        """`travelling` is the probability that the person walks or crawls."""
        expected_m = self._between_keys(self._places_m)
        surprise_m = portrait.places_m[0] - expected_m
        jumped = min(1, math.hypot(*surprise_m) / (JUMP_SIGMAS * portrait.sigma_m)) ** 2
        gain = PLACE_GAIN + (1 - PLACE_GAIN) * max(jumped, travelling)
        self._places_m = portrait.places_m - (1 - gain) * surprise_m
        self._looks = min(self._looks + 1, BUILD_LOOKS)
        self._lengths_m = self._lengths_m + (portrait.lengths_m - self._lengths_m) / self._looks
        self.person_log_odds += PERSON_GAIN * (portrait.person_log_odds - self.person_log_odds)
        self._headings = self._headings + HEADING_GAIN * (
            portrait.heading_probabilities - self._headings
        )
        self.portrait, self._since_s, self._moved_s = portrait, 0.0, 0.0
        self._choose_heading()

    def pass_time(self, step_s: float, stands: bool) -> None:
        self._since_s += step_s
        self._moved_s += 0 if stands else step_s

    @property
    def is_fresh(self) -> bool:
        """A look is due at the last key time, and one may be missed."""
        return self._since_s < 2.5 * self.portrait.key_times_s[-1]

    def second_opinion(self, probability: float) -> float:
        """A detector's probability that this is a person, less the close-up's doubts.

        It is never raised, since it has been held down where the echoes show a machine or a hole.
        """
        odds = math.exp(min(max(PERSON_TRUST * self.person_log_odds, LEAST_LOG_ODDS), 0))
        probability = min(probability, MOST_PROBABLE)
        return probability * odds / (probability * odds + 1 - probability)

    def keypoints_m(self, activity: int) -> np.ndarray:
        """Of a body of this build that does this activity, now."""
        body = self._between_keys(self.portrait.bodies[activity])
        scales = self._lengths_m / (np.sqrt(np.square(body).sum(axis=1)) + 1e-9)
        joints_m = CHAINS @ (body * scales[:, None]) @ self._turn
        joints_m += (*self._between_keys(self._places_m), body[PELVIS, 2])
        return joints_m

    def _between_keys(self, values: np.ndarray) -> np.ndarray:
        """After the last key, it stands."""
        keys = min(self._moved_s / self.portrait.key_times_s[1], len(values) - 1)
        key = min(int(keys), len(values) - 2)
        return values[key] + (keys - key) * (values[key + 1] - values[key])

    def _choose_heading(self) -> None:
        """The likeliest quarter of the circle, and the mean within it."""
        best = (_NEAR @ self._headings + self._headings).argmax()
        within = self._headings * _NEAR[best]
        turn = within @ np.exp(1j * (_BINS_RAD + self.portrait.bearing_rad))
        self.heading_rad, self.heading_confidence = float(np.angle(turn)), float(within.sum())
        cos, sin = math.cos(self.heading_rad), math.sin(self.heading_rad)
        self._turn = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
