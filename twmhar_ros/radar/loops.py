"""Makes one frame of a burst of chirp loops, keeping both what moves and what stands still.

The loops' mean has the least noise, but a walker turns through many cycles during a burst and
cancels in it. So the frame is the middle loop, rebuilt from the mean and from those cells of the
range-Doppler map that stand above the noise.
"""

import numpy as np
import scipy.fft
import scipy.special

from twmhar_ros.radar.frames import is_saturated, zero_runs

FALSE_MOVERS_PER_FRAME = 1e-3
# With fewer, a range's own Doppler cells are too few to tell its noise.
LOOPS_FOR_LOCAL_NOISE = 16
HANN_NOISE_GAIN = 1.5


def join_loops(loops: np.ndarray, *, in_turn: bool) -> np.ndarray:
    """Takes real or complex `[loops, tx, rx, samples]`. `in_turn`: the transmitters take turns."""
    count, tx, rx, samples = loops.shape
    if count == 1:
        return loops[0]
    is_real = not np.iscomplexobj(loops)
    loops = np.ascontiguousarray(loops, np.complex64)
    frame = _damaged_loop(loops)
    if frame is None:
        cells = scipy.fft.fftn(loops, axes=(0, 3))
        power = np.square(np.abs(cells)).sum(axis=(1, 2))
        # Noise summed over the channels has a gamma distribution.
        tails = [FALSE_MOVERS_PER_FRAME / (count * samples), 0.5]
        rare, median = scipy.special.gammainccinv(tx * rx, tails)
        noise = np.median(power[1:])
        if count >= LOOPS_FOR_LOCAL_NOISE:
            # A mover between two Doppler cells leaks into all, unless a Hann window holds it in.
            windowed = cells - (np.roll(cells, 1, axis=0) + np.roll(cells, -1, axis=0)) / 2
            local = np.square(np.abs(windowed)).sum(axis=(1, 2)) / HANN_NOISE_GAIN
            noise = np.maximum(noise, np.median(local, axis=0))
        kept = np.clip(1 - rare / median * noise / np.maximum(power, 1e-30), 0, None)
        kept[0] = 1
        # Each transmitter is read at the same moment, or a mover's speed would bend its angle.
        moments = count // 2 - in_turn * np.arange(tx) / tx
        turn = np.exp(2j * np.pi * np.outer(np.fft.fftfreq(count), moments)) / count
        weights = (turn[:, :, None, None] * kept[:, None, None, :]).astype(np.complex64)
        frame = scipy.fft.ifft((cells * weights).sum(axis=0))
    return frame.real if is_real else frame


def _damaged_loop(loops: np.ndarray) -> np.ndarray | None:
    """Joining would hide a hole or clipping from the checks on frames, so such a loop stands."""
    gaps = zero_runs(loops)
    if gaps.any():
        holes = (gaps & ~gaps.all(axis=0)).sum(axis=(1, 2, 3))
        return loops[holes.argmax()] if holes.any() else None
    middle = loops[len(loops) // 2]
    return middle if is_saturated(middle) or not np.isfinite(middle).all() else None
