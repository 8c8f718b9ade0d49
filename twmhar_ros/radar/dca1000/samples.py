"""How the card lays a frame's int16 values out."""

import math

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.dca1000.orders import ORDERS, RUN_LENGTHS, Order
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.loops import join_loops

LANES = 4
MAX_FRAME_BYTES = 1 << 26


class SampleLayout:
    """A frame is `loops` rounds of one chirp for each transmitter."""

    def __init__(self, radar: Radar, order: Order, loops: int = 1, bits: int = 16) -> None:
        self.radar, self.order, self.loops, self.bits = radar, order, loops, bits
        self.four_lanes = order.startswith("four_lanes")
        self._is_real = radar.sweep.sample_type == "real"
        tx, rx, samples = radar.frame_shape
        if self.four_lanes and rx > LANES:
            raise InputError(
                f"order: {order} carries at most {LANES} receivers, and antennas.rx has {rx}"
            )
        if RUN_LENGTHS[order] == 2 and not self._is_real and samples % 2:
            raise InputError(
                f"order: {order} sends samples in twos, and sweep.samples is {samples}"
            )
        # Lanes with no receiver are still sent, filled with zeros.
        self.loop_samples = math.prod((tx, LANES if self.four_lanes else rx, samples))
        self.sample_bytes = 2 if self._is_real else 4
        self.loop_bytes = self.sample_bytes * self.loop_samples
        self.frame_bytes = loops * self.loop_bytes
        if not 0 < self.frame_bytes <= MAX_FRAME_BYTES:
            raise InputError(
                f"loops: a frame of {self.frame_bytes} bytes is past the limit of {MAX_FRAME_BYTES}"
            )

    def samples(self, payload: bytes | bytearray) -> np.ndarray:
        """In the order sent, as `[samples, 2]` holding I and Q, or `[samples, 1]` if real."""
        values = np.frombuffer(payload, "<i2")
        if self.bits < 16:
            # A narrower converter's sign is not carried into the top bits.
            values = values << 16 - self.bits
        if self._is_real:
            return values[:, None]
        pairs = values.reshape(-1, 2, RUN_LENGTHS[self.order]).swapaxes(1, 2)
        return pairs[..., :: -1 if ORDERS.index(self.order) % 2 else 1].reshape(-1, 2)

    def chirps(self, payload: bytes | bytearray) -> np.ndarray:
        """Whole loops, as `[loops, tx, rx, samples, 2]`, with a last axis of 1 if real."""
        values = self.samples(payload)
        tx, rx, samples = self.radar.frame_shape
        if self.four_lanes:
            return values.reshape(-1, tx, samples, LANES, values.shape[1]).swapaxes(2, 3)[:, :, :rx]
        return values.reshape(-1, tx, rx, samples, values.shape[1])

    def decode(self, payload: bytes | bytearray) -> np.ndarray:
        """One frame, in a form that a recording holds."""
        chirps = self.chirps(payload)
        if self._is_real:
            return join_loops(chirps[..., 0], in_turn=True)
        return chirps[0] if self.loops == 1 else join_loops(numbers(chirps), in_turn=True)


def numbers(values: np.ndarray) -> np.ndarray:
    """Takes away a last axis that holds I and Q, or one real value."""
    floats = np.ascontiguousarray(values, np.float32)
    return (floats.view(np.complex64) if values.shape[-1] == 2 else floats)[..., 0]
