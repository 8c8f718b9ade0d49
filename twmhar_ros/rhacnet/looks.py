"""What the close-up is given: the recent complex echoes around one place, with their phase."""

import math
from typing import NamedTuple

import numpy as np
import scipy.fft

from twmhar_ros.imaging.backprojection import antenna_paths_m
from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S, Radar

# A look is taken this often. It holds the newest frames, and the means between earlier looks.
LOOK_FRAMES = 8
FRAMES, BLOCKS = 12, 12
# Then come the frames' mean less the background, and that mean as it is.
STATIC, STILL = FRAMES + BLOCKS, FRAMES + BLOCKS + 1
SLICES = STILL + 1
# A look says where the joints are now, and will be this many frames on.
KEY_FRAMES = (0, 4, 8)
HEADINGS = 24
RANGES, RANGE_STEP_M, NEAREST_M = 20, 0.12, -1.02
FOCUS_HEIGHT_M = 1.0
# Three beams lie side by side, this share of the range apart.
BEAMS, BEAM_SHARE, MIN_BEAM_M = 3, 0.08, 0.25
GATE_M = 4.8
# What else changes, from this many cells nearer to this many farther. A ghost has a parent there.
COMPANY_CELLS, COMPANY_CELL_M = (27, 9), 0.3
COMPANY_SHAPE = sum(COMPANY_CELLS), 5
CONTEXT = ("range_m", "bearing_rad", "mount_m", "age_s", "has_background")


class Look(NamedTuple):
    echoes: np.ndarray  # complex [SLICES, tx, BEAMS, ranges], over the noise of one frame
    # For each cell: the log power of the static echo and of the fast and slow change, and how
    # closely the fast and the slow change follow those at this place.
    company: np.ndarray
    context: np.ndarray


def ordered_transmitters(radar: Radar) -> np.ndarray:
    """From the lowest up, so that weights do not depend on the order of the cables."""
    return np.lexsort(np.transpose(radar.antennas.tx))


def range_offsets_m(spare: int = 0) -> np.ndarray:
    return NEAREST_M + RANGE_STEP_M * np.arange(-spare, RANGES + spare)


def as_real(echoes: np.ndarray) -> np.ndarray:
    """Looks' echoes as the network takes them: `[..., ranges, (real, imaginary) x tx x beams]`."""
    ranges_first = np.moveaxis(echoes, -1, -3).reshape(*echoes.shape[:-3], echoes.shape[-1], -1)
    return np.concatenate([ranges_first.real, ranges_first.imag], axis=-1)


class EchoMemory:
    """Range profiles of the last frames and blocks, from which any place can be looked at."""

    def __init__(self, radar: Radar, mount_m: float = 0.0, spare_ranges: int = 0) -> None:
        """`mount_m` is how much higher the antennas are than the weights' card says."""
        sweep, (tx, rx, samples) = radar.sweep, radar.frame_shape
        self._radar, self._mount_m, self._order = radar, mount_m, ordered_transmitters(radar)
        self.centre_m = radar.antennas.positions_m.mean(axis=0)
        self._bin_m = sweep.range_resolution_m
        self._gate = 2 * max(2, round(GATE_M / self._bin_m / 2))
        self._cell_bins = max(1, round(COMPANY_CELL_M / self._bin_m))
        corners_m = np.array([[radar.area.x_m[1], y_m, FOCUS_HEIGHT_M] for y_m in radar.area.y_m])
        reach_m = antenna_paths_m(radar, corners_m).max() + GATE_M / 2
        self._bins = min(samples, math.ceil(reach_m / self._bin_m))
        # Frames and blocks are kept less the reference, which comes last. The last bin stays 0.
        self._profiles = np.zeros((self._bins + 1, FRAMES + BLOCKS + 1, tx, rx), np.complex64)
        shares = np.arange(self._gate) / self._gate
        self._cycles_per_m = (sweep.start_frequency_hz + shares * sweep.bandwidth_hz) / (
            SPEED_OF_LIGHT_M_S
        )
        about_centre = self._cycles_per_m - self._cycles_per_m[self._gate // 2]
        offsets_m = range_offsets_m(spare_ranges)
        self._to_ranges = _turned(np.outer(about_centre, -2 * offsets_m)) / (self._gate * rx**0.5)
        self._on_body = np.abs(offsets_m + RANGE_STEP_M / 2) < 0.4
        self.reset()

    def reset(self) -> None:
        self._frames = self._blocks = 0
        self._resets: int | None = None

    def follow(self, heatmaps: Heatmaps) -> bool:
        """Takes heatmaps as they come, with gaps and restarts. Returns whether a block ended."""
        if heatmaps.resets != self._resets or heatmaps.frame_count < self._frames:
            self.reset()
            self._resets = heatmaps.resets
        before = self._frames
        if heatmaps.frame_count == before:
            return False
        self.push(heatmaps.echoes, heatmaps.background_echoes, heatmaps.frame_count - before)
        has_ended = self._frames // LOOK_FRAMES > before // LOOK_FRAMES
        if has_ended:
            self.end_block(heatmaps.echo_noise_power)
        return has_ended

    def push(self, echoes: np.ndarray, background: np.ndarray | None, repeats: int = 1) -> None:
        """A frame in the form of `Heatmaps.echoes`. It stands in for those that were lost."""
        if not self._frames:
            self._has_background = background is not None
            self._reference = echoes.copy() if background is None else background
            self._profiles[:-1, -1] = self._profile(self._reference)
        change = self._profile(echoes - self._reference)
        for frame in range(min(repeats, FRAMES) if self._frames else FRAMES):
            self._profiles[:-1, (self._frames + frame) % FRAMES] = change
        self._frames += repeats

    def end_block(self, noise_power: float) -> None:
        """Call every LOOK_FRAMES, and before `looks`. The noise is that of a bin and channel."""
        newest = (self._frames - 1 - np.arange(LOOK_FRAMES)) % FRAMES
        mean = self._profiles[:, newest].mean(axis=1)
        for block in range(1 if self._blocks else BLOCKS):
            self._profiles[:, FRAMES + (self._blocks + block) % BLOCKS] = mean
        self._blocks += 1
        self._gain, self._mean = 1 / math.sqrt(max(noise_power, 1e-20)), mean

    def looks(self, places_m: np.ndarray) -> list[Look]:
        """At places on the floor, `[places, 2]`."""
        oldest_first = np.concatenate([
            (self._frames + np.arange(FRAMES)) % FRAMES,
            FRAMES + (self._blocks + np.arange(BLOCKS)) % BLOCKS,
        ])  # fmt: skip
        sights = places_m[:, 0] - self.centre_m[0] + 1j * (places_m[:, 1] - self.centre_m[1])
        paths_m = [self._paths_m(sight) for sight in sights]
        bins = [round(each[:, BEAMS // 2].mean() / self._bin_m) for each in paths_m]
        cells = self._cells(oldest_first, max(bins))
        looks = []
        for sight, each_m, at in zip(sights, paths_m, bins, strict=True):
            echoes = self._slices(self._focused(each_m, at), oldest_first)
            age_s = self._frames / self._radar.frame_rate_hz
            context = abs(sight), np.angle(sight), self._mount_m, age_s, self._has_background
            company = self._company(cells, echoes, at)
            looks.append(Look(echoes, company, np.array(context, np.float32)))
        return looks

    def _profile(self, echoes: np.ndarray) -> np.ndarray:
        return scipy.fft.fft(echoes)[self._order, :, : self._bins].transpose(2, 0, 1)

    def _paths_m(self, sight: complex) -> np.ndarray:
        """From each antenna to each beam's place, right to left."""
        range_m = max(abs(sight), MIN_BEAM_M)
        step_rad = max(BEAM_SHARE, MIN_BEAM_M / range_m)
        beams = sight * np.exp(1j * step_rad * (np.arange(BEAMS) - BEAMS // 2))
        beams += complex(*self.centre_m[:2])
        places_m = np.column_stack([beams.real, beams.imag, np.full(BEAMS, FOCUS_HEIGHT_M)])
        return antenna_paths_m(self._radar, places_m)

    def _focused(self, paths_m: np.ndarray, at: int) -> np.ndarray:
        """The bins of one gate are a short sweep, and that is focused frequency by frequency."""
        _, rows, tx, rx = self._profiles.shape
        bins = at - self._gate // 2 + np.arange(self._gate)
        gate = self._profiles[np.where((bins >= 0) & (bins < self._bins), bins, -1)]
        to_sweep = _turned(np.outer(np.arange(self._gate), bins) / self._gate)
        sweeps = (to_sweep @ gate.reshape(self._gate, -1)).reshape(self._gate, -1, rx)
        steering = _turned(-self._cycles_per_m[:, None, None] * paths_m)
        beams = (sweeps @ steering[:, tx:]).reshape(self._gate, rows, tx, BEAMS)
        beams *= self._gain * steering[:, None, self._order, BEAMS // 2, None]
        return (beams.reshape(self._gate, -1).T @ self._to_ranges).reshape(rows, tx, BEAMS, -1)

    def _slices(self, focused: np.ndarray, oldest_first: np.ndarray) -> np.ndarray:
        echoes = np.empty((SLICES, *focused.shape[1:]), np.complex64)
        echoes[:STATIC] = focused[oldest_first]
        mean = echoes[:FRAMES].mean(axis=0)
        echoes[:FRAMES] -= mean
        echoes[FRAMES:STATIC] -= echoes[FRAMES:STATIC].mean(axis=0)
        echoes[STATIC], echoes[STILL] = mean * self._has_background, mean + focused[-1]
        return echoes

    def _cells(self, oldest_first: np.ndarray, farthest_bin: int) -> tuple[np.ndarray, ...]:
        """For each cell of range, the static power, and the fast and slow changes over time."""
        size, channels = self._cell_bins, math.prod(self._profiles.shape[2:])
        count = min(self._bins // size, farthest_bin // size + COMPANY_CELLS[1])
        scale = self._gain**2 / (size * channels)
        static = self._mean[: count * size].reshape(count, -1).view(np.float32)
        parts = [np.einsum("ci,ci->c", static, static) * scale * self._has_background]
        for first, rows in ((0, FRAMES), (FRAMES, BLOCKS)):
            series = self._profiles[: count * size, first : first + rows].reshape(
                -1, rows, channels
            )
            products = (series @ series.conj().swapaxes(1, 2)).reshape(count, size, rows, rows)
            centred = _centring(rows)[:, np.argsort(oldest_first[first : first + rows])]
            parts.append(scale * centred @ products.sum(axis=1) @ centred.T)
        return tuple(parts)

    def _company(self, cells: tuple[np.ndarray, ...], echoes: np.ndarray, at: int) -> np.ndarray:
        static, *changes = cells
        wanted = at // self._cell_bins + np.arange(-COMPANY_CELLS[0], COMPANY_CELLS[1])
        known = (wanted >= 0) & (wanted < len(static))
        company = np.zeros(COMPANY_SHAPE, np.float32)
        company[known, 0] = np.log1p(static[wanted[known]])
        bands = (slice(FRAMES), 1.0), (slice(FRAMES, STATIC), 1 / LOOK_FRAMES)
        for band, (theirs, (rows, noise)) in enumerate(zip(changes, bands, strict=True)):
            series = echoes[rows, :, BEAMS // 2][..., self._on_body].reshape(len(theirs[0]), -1)
            floor = noise * _centring(len(series))
            own = (series @ series.conj().T / series.shape[1] - floor).ravel()
            theirs = theirs[wanted[known]]
            power = np.trace(theirs, axis1=1, axis2=2).real / floor.trace().real
            company[known, 1 + band] = np.log1p(np.maximum(power, 0))
            theirs = (theirs - floor).reshape(len(theirs), own.size)
            # The noise in these sums keeps two faint cells from looking alike.
            sizes = (np.linalg.norm(theirs, axis=1) + noise) * (np.linalg.norm(own) + noise)
            company[known, 3 + band] = (theirs @ own.conj()).real / sizes
        return company


def _turned(cycles: np.ndarray) -> np.ndarray:
    angles_rad = (2 * np.pi * (cycles - np.rint(cycles))).astype(np.float32)
    return np.cos(angles_rad) + 1j * np.sin(angles_rad)


def _centring(rows: int) -> np.ndarray:
    return np.eye(rows, dtype=np.complex64) - 1 / rows
