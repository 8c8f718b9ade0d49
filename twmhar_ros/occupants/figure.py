"""One person's place and body, from the close-up's looks at them."""

import math

import numpy as np

from twmhar_ros.detection.detections import Detection
from twmhar_ros.detection.evidence import UNDECIDED
from twmhar_ros.rhacnet.looks import HEADINGS
from twmhar_ros.rhacnet.portraits import Portrait, softmax
from twmhar_ros.skeleton import CHAINS, PELVIS

# A build is the mean of the looks so far, up to this many.
BUILD_LOOKS = 50
# The share of a look's place that is taken, for someone who stays where they are.
PLACE_GAIN = 0.5
# The share of the rest that is taken too, for someone who travels.
TRAVEL_GAIN = 0.2
# A place that is this many of its errors from the last is a new one.
JUMP_SIGMAS = 2.0
# The share of a look that is taken for the heading, and for whether this is a person.
HEADING_GAIN, PERSON_GAIN = 0.7, 0.5
# The close-up and RHACNet see the same echoes, so their evidence does not simply add up.
PERSON_TRUST, PERSON_LOG_ODDS, MOST_PROBABLE = 0.8, (-5.0, 1.5), 0.995
# A ghost that RHACNet believes is a good one. Of those, the ones with these log odds are even.
EVEN_LOG_ODDS = 3.5
# A traveller faces their course with this sharpness for each m/s, unless they go backwards.
COURSE_SHARPNESS_S_M, FORWARDS = 8.0, 0.95
_BINS_RAD = 2 * np.pi / HEADINGS * np.arange(HEADINGS)
# Marks the headings that are within 45 degrees of each.
_NEAR = np.cos(_BINS_RAD[:, None] - _BINS_RAD) > math.cos(math.pi / 4) - 1e-6


class Figure:
    def __init__(self, portrait: Portrait, travelling: float, velocity_m_s: complex) -> None:
        self.portrait, self._looks = portrait, 0
        self._lengths_m, self._places_m = portrait.lengths_m, portrait.places_m
        self._headings = portrait.heading_probabilities
        self.person_log_odds, self._since_s, self._moved_s = portrait.person_log_odds, 0.0, 0.0
        self.take(portrait, travelling, velocity_m_s)

    def take(self, portrait: Portrait, travelling: float, velocity_m_s: complex) -> None:
        """`travelling` is the probability that the person walks or crawls. Velocity is x + iy."""
        expected_m = self._between_keys(self._places_m)
        surprise_m = portrait.places_m[0] - expected_m
        jumped = min(1, math.hypot(*surprise_m) / (JUMP_SIGMAS * portrait.sigma_m)) ** 2
        gain = PLACE_GAIN + (1 - PLACE_GAIN) * max(
            jumped * (1 - travelling), travelling * TRAVEL_GAIN
        )
        # The track knows a traveller's course better than one look does.
        course_m = np.outer(portrait.key_times_s, (velocity_m_s.real, velocity_m_s.imag))
        ahead_m = travelling * course_m + (1 - travelling) * (
            portrait.places_m - portrait.places_m[0]
        )
        self._places_m = expected_m + gain * surprise_m + ahead_m
        self._looks = min(self._looks + 1, BUILD_LOOKS)
        self._lengths_m = self._lengths_m + (portrait.lengths_m - self._lengths_m) / self._looks
        self.person_log_odds += PERSON_GAIN * (portrait.person_log_odds - self.person_log_odds)
        headings = _along_course(portrait, travelling, velocity_m_s)
        self._headings = self._headings + HEADING_GAIN * (headings - self._headings)
        self.portrait, self._since_s, self._moved_s = portrait, 0.0, 0.0
        self._choose_heading()

    def pass_time(self, step_s: float, stands: bool) -> None:
        self._since_s += step_s
        self._moved_s += 0 if stands else step_s

    @property
    def is_fresh(self) -> bool:
        """A look is due at the last key time, and one may be missed."""
        return self._since_s < 2.5 * self.portrait.key_times_s[-1]

    def second_opinion(self, detection: Detection) -> float:
        """The probability that this is a person, with the close-up's evidence added.

        It overrules neither a breath of their own nor the echoes' sign of a machine or a hole.
        """
        low, high = PERSON_LOG_ODDS
        low *= detection.rhythm is None
        # With no background, it takes a fan that swivels for someone who waves.
        high *= self.portrait.has_background and detection.probability > UNDECIDED
        log_odds = PERSON_TRUST * (self.person_log_odds - EVEN_LOG_ODDS)
        odds = math.exp(min(max(log_odds, low), high))
        probability = min(detection.probability, MOST_PROBABLE)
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


def _along_course(portrait: Portrait, travelling: float, velocity_m_s: complex) -> np.ndarray:
    """The chance of each heading. One look cannot see which way someone crosses the beam."""
    ahead_m_s = (velocity_m_s * np.exp(-1j * (_BINS_RAD + portrait.bearing_rad))).real
    share = FORWARDS * travelling
    prior = share * softmax(COURSE_SHARPNESS_S_M * ahead_m_s) + (1 - share) / HEADINGS
    headings = portrait.heading_probabilities * prior
    return headings / headings.sum()
