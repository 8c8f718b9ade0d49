"""How the card lays a frame's int16 values out."""

import math
from typing import Literal

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.description import Radar

Order = Literal["iiqq", "qqii", "four_lanes", "iq"]


class SampleLayout:
    """A frame is `loops` rounds of one chirp for each transmitter. The rounds are averaged."""

    def __init__(self, radar: Radar, order: Order, loops: int = 1) -> None:
        self._shape = (loops, *radar.frame_shape)
        self._order, self._parts = order, 1 if radar.sweep.sample_type == "real" else 2
        self.frame_bytes = 2 * self._parts * math.prod(self._shape)
        _, rx, samples = radar.frame_shape
        if order == "four_lanes" and rx > 4:
            raise InputError(
                f"order: four_lanes carries at most 4 receivers, and antennas.rx has {rx}"
            )
        if order == "four_lanes":
            # Lanes with no receiver are still sent, filled with zeros.
            self.frame_bytes = self.frame_bytes // rx * 4
        elif order != "iq" and self._parts == 2 and samples % 2:
            raise InputError(
                f"order: {order} sends samples in twos, and sweep.samples is {samples}"
            )

    def decode(self, payload: bytes | bytearray) -> np.ndarray:
        """Gives `[tx, rx, samples, 2]`, or `[tx, rx, samples]` for real samples."""
        values = np.frombuffer(payload, "<i2")
        loops, tx, rx, samples = self._shape
        if self._order == "four_lanes":
            values = values.reshape(loops, tx, samples, self._parts, 4)[..., :rx].transpose(
                0, 1, 4, 2, 3
            )
        elif self._order != "iq" and self._parts == 2:
            values = values.reshape(-1, 2, 2).swapaxes(1, 2)[
                ..., :: -1 if self._order == "qqii" else 1
            ]
        rounds = values.reshape(*self._shape, self._parts)
        frame = rounds[0] if loops == 1 else rounds.mean(axis=0, dtype=np.float32)
        return frame if self._parts == 2 else frame[..., 0]
