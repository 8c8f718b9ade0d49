"""Runs the close-up on people as they are tracked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from twmhar_ros.radar.description import Radar
from twmhar_ros.rhacnet import looks
from twmhar_ros.rhacnet.fit import mount_m
from twmhar_ros.rhacnet.runtime import onnx_engine
from twmhar_ros.rhacnet.weights import CLOSE_UP, Weights

# About this share of the looks in training are at people, and the rest at ghosts and machines.
PERSON_SHARE = 0.8


@dataclass(frozen=True)
class Portrait:
    """What one look says of a person, in the radar's axes."""

    activity_probabilities: np.ndarray
    person_log_odds: float  # what the look adds to the odds that this is a person
    has_background: bool
    fall_probability: float
    heading_probabilities: np.ndarray  # [HEADINGS], anticlockwise from `bearing_rad`
    bearing_rad: float
    key_times_s: np.ndarray  # from now
    places_m: np.ndarray  # [keys, 2], of the pelvis
    sigma_m: float  # of the place now
    lengths_m: np.ndarray  # [17], of the bone that ends at each joint
    # [activities, keys, 17, 3], facing x: the pelvis's height in its row, then bones' directions.
    bodies: np.ndarray
    memory: np.ndarray  # for the next look at the same person


class Portraitist:
    def __init__(self, weights: Weights, radar: Radar) -> None:
        self._engine = onnx_engine(weights, CLOSE_UP)
        self.echoes = looks.EchoMemory(radar, mount_m(weights.card.radar, radar))
        self._key_times_s = np.array(looks.KEY_FRAMES) / radar.frame_rate_hz
        self._no_memory = np.zeros(self._engine.input_shapes["memory"], np.float32)

    def __call__(self, places_m: np.ndarray, before: Sequence[Portrait | None]) -> list[Portrait]:
        """At places `[people, 2]`, each with the last portrait of that person."""
        taken = self.echoes.looks(places_m)
        return [self._portrait(*each) for each in zip(taken, places_m, before, strict=True)]

    def _portrait(self, look: looks.Look, place_m: np.ndarray, before: Portrait | None) -> Portrait:
        inputs = [each[None] for each in (looks.as_real(look.echoes), look.company, look.context)]
        *outputs, memory = self._engine([*inputs, before.memory if before else self._no_memory])
        activity, person, fall, heading, offsets_m, log_error_m, lengths_m, bodies = (
            each[0].astype(float) for each in outputs
        )
        bearing_rad = float(look.context[looks.CONTEXT.index("bearing_rad")])
        cos, sin = np.cos(bearing_rad), np.sin(bearing_rad)
        return Portrait(
            softmax(activity),
            float(person - np.log(PERSON_SHARE / (1 - PERSON_SHARE))),
            bool(look.context[looks.CONTEXT.index("has_background")]),
            float(softmax(np.array([0, fall]))[1]),
            softmax(heading),
            bearing_rad,
            self._key_times_s,
            place_m + offsets_m @ np.array([[cos, sin], [-sin, cos]]),
            float(np.linalg.norm(np.exp(log_error_m.clip(-4.5, 0)))),
            lengths_m,
            bodies,
            memory,
        )


def softmax(logits: np.ndarray) -> np.ndarray:
    """Over the last axis. SciPy's costs several times as much on so few values."""
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)
