"""Holds what is said about a capture against its samples. Most of a room stands still, so each
loop of chirps is much like the last, and its echoes are a few tones at positive ranges."""

import contextlib

import numpy as np
import scipy.fft
import scipy.special

from twmhar_ros.errors import InputError
from twmhar_ros.radar.dca1000.orders import ORDERS, Order, swapped
from twmhar_ros.radar.dca1000.packets import MAX_PAYLOAD_BYTES
from twmhar_ros.radar.dca1000.samples import SampleLayout, numbers
from twmhar_ros.radar.formats.ti.stream import Stream
from twmhar_ros.radar.mirroring import DECISIVE_DB, mirror_excess_db

LOOKED_AT_BYTES = 1 << 19
# A wrong order splits each tone in two or four, which adds 0.7 or 1.4 to the spectrum's entropy.
DECISIVE_ENTROPY = 0.4
ALIKE, UNLIKE = 0.9, 0.5
# How many times better another length must repeat than the stated one, to overrule it.
DECISIVE_MISFIT = 10.0
MIN_PADDING_BYTES = 16
MAX_LOOPS_COMPARED, BYTES_OF_A_LOOP = 2100, 2048
MIN_PAUSES, PAUSE_CONTRAST = 8, 2.0


def first_frame_byte(stream: Stream, layout: SampleLayout, notes: list[str]) -> int:
    """Padding moves every frame. The zeros that stand in for lost packets move none."""
    zeros = 0
    while block := stream.read(zeros, LOOKED_AT_BYTES):
        zeros += (run := len(block) - len(block.lstrip(b"\0")))
        if run < len(block):
            break
    if zeros == stream.size:
        raise InputError("holds nothing but zeros")
    spare = stream.size % layout.frame_bytes
    if zeros < MIN_PADDING_BYTES:
        start = spare if _starts_with_junk(stream, layout, spare) else 0
    elif (zeros - spare) % layout.frame_bytes < MIN_PADDING_BYTES:
        # The first samples may be zero by chance.
        start = zeros - (zeros - spare) % layout.frame_bytes
    elif not spare or zeros % MAX_PAYLOAD_BYTES < MIN_PADDING_BYTES:
        start = zeros - zeros % layout.frame_bytes
    else:
        start = zeros - zeros % layout.sample_bytes
    if start:
        notes.append(f"its first {start} bytes are padding, and are left out")
    return start


def _starts_with_junk(stream: Stream, layout: SampleLayout, spare: int) -> bool:
    def likeness(start: int, count: int) -> float:
        one, other = (
            np.frombuffer(stream.read(start + lag, count), "<i2").astype(float)
            for lag in (0, layout.loop_bytes)
        )
        return 2 * one @ other / (one @ one + other @ other + 1)

    if spare < MIN_PADDING_BYTES or spare % 2 or stream.size < spare + 2 * layout.loop_bytes:
        return False
    count = min(spare, layout.loop_bytes)
    return likeness(spare - count, count) < UNLIKE and likeness(spare, count) > ALIKE


def looked_at(stream: Stream, start: int, layout: SampleLayout) -> bytes:
    wanted = min(max(LOOKED_AT_BYTES, 4 * layout.loop_bytes), stream.size - start)
    return stream.read(start, wanted - wanted % layout.loop_bytes)


def check_loop_length(payload: bytes, layout: SampleLayout) -> None:
    samples = numbers(layout.samples(payload))
    samples, stated, count = samples - samples.mean(), layout.loop_samples, len(samples)
    if count < 4 * stated:
        return
    lags = np.arange(count // 2)
    products = scipy.fft.ifft(np.abs(scipy.fft.fft(samples, 2 * count)) ** 2)[lags]
    energy = np.cumsum(np.abs(samples) ** 2, dtype=float)
    both = energy[count - 1 - lags] * (energy[-1] - np.append(0, energy)[lags])
    misfit = 1 - np.abs(products) / np.sqrt(both + 1e-30)
    # A sample is like its neighbours too, which is no repeat.
    others = np.where((lags > layout.radar.sweep.samples / 4) & (lags % stated > 0), misfit, 1)
    if misfit[stated] > max(1 - ALIKE, DECISIVE_MISFIT * others.min()):
        period = np.argmax(others <= max(2 * others.min(), 1e-4))
        tx, rx, length = layout.radar.frame_shape
        raise InputError(
            f"its samples repeat every {period}, but {tx} tx x {rx} rx x {length} samples make "
            f"{stated}; these are another capture's settings (--unchecked reads it regardless)"
        )


def evident_loops(stream: Stream, start: int, layout: SampleLayout) -> int | None:
    """Anything alive moves more in the pause between frames than from one loop to the next."""
    count = min(MAX_LOOPS_COMPARED, (stream.size - start) // layout.loop_bytes)
    size = min(layout.loop_bytes, BYTES_OF_A_LOOP)
    heads = b"".join(stream.read(start + n * layout.loop_bytes, size) for n in range(count))
    values = np.frombuffer(heads, "<i2").reshape(count, -1).astype(np.float32)
    steps = np.square(np.diff(values, axis=0)).mean(axis=1)
    for loops in range(2, count // MIN_PAUSES):
        is_pause = np.arange(1, count) % loops == 0
        if np.percentile(steps[is_pause], 25) > PAUSE_CONTRAST * np.percentile(
            steps[~is_pause], 75
        ):
            return loops
    return None


def evident_order(payload: bytes, stated: SampleLayout) -> tuple[Order, bool]:
    """The stated order unless the samples speak against it, and whether they decide the matter."""
    if stated.radar.sweep.sample_type == "real":
        return stated.order, True
    spectra = {}
    for order in ORDERS[ORDERS.index(stated.order) % 2 :: 2]:
        with contextlib.suppress(InputError):
            layout = SampleLayout(stated.radar, order, stated.loops, stated.bits)
            if layout.frame_bytes == stated.frame_bytes:
                spectra[order] = _spectrum(payload, layout)
    entropy = {order: scipy.special.entr(each).sum() for order, each in spectra.items()}
    best = min(entropy, key=entropy.__getitem__)
    if entropy[best] > entropy[stated.order] - DECISIVE_ENTROPY:
        best = stated.order
    excess_db = mirror_excess_db(spectra[best], stated.radar) * stated.radar.sweep.phase_sign
    return swapped(best) if excess_db > DECISIVE_DB else best, abs(excess_db) > DECISIVE_DB


def _spectrum(payload: bytes, layout: SampleLayout) -> np.ndarray:
    chirps = numbers(layout.chirps(payload))
    window = np.hanning(chirps.shape[-1] + 2)[1:-1]
    offset = (chirps @ window / window.sum())[..., None]
    power = np.square(np.abs(scipy.fft.fft((chirps - offset) * window))).sum(axis=(0, 1, 2))
    return power / (power.sum() or 1)
