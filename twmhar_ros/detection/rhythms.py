"""Finds each breath in the window, and takes it out everywhere before looking for the next.

Every ghost and sidelobe of a chest repeats that chest's waveform, in step. So one waveform is one
person however many places show it, and the person is at the nearest of them. Two people who
breathe at one rate are out of step, and the second is left when the first is taken out.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from scipy.special import gammaincinv

from twmhar_ros.detection import waveforms as wf
from twmhar_ros.detection.changes import Changes
from twmhar_ros.detection.detections import BODY_M
from twmhar_ros.detection.history import EchoHistory, power_of
from twmhar_ros.detection.shaking import moves_the_scene

# Energies are in units of the noise's in one sample. A line must have a cycle and a bit to be one.
MIN_WATCHED_S = 8.0
MIN_CYCLES = 1.25
# Noise alone passes this in about one voxel of a window's 20,000.
FAINTEST_ENERGY = 14.0
# Noise gives a line of this energy in about one window in fifty.
SUSPECT_ENERGY = 19.5
MAX_CANDIDATES = 400
MAX_TRIES = 12
# The share of a place's change that its best line must hold, after each failed try. A walker
# leaves hundreds of strong lines, which must not use up the tries before a chest has its turn.
LEAST_LINE_SHARES = (1 / 6, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8)
WANDER_WITNESSES = 7
# What may be left at a breath's own place, as a share of it, beyond the noise and one other breath.
MAX_IMPURITY = 0.5
# A bounce can be this much stronger than the direct echo, which the floor may all but cancel.
GHOST_GAIN = 10 ** (12 / 10)
# Noise this strong is too rare to be taken for a rhythm's nearest place.
CLEAR_ENERGY = 24.0
# One waveform never holds all of a chest. What it leaves in a ghost is up to this many times the
# share that it leaves in the chest itself, and this share more.
LEFTOVER_SPREAD, LEFTOVER_SHARE = 10.0, 10 ** (-17 / 10)
# A breath's harmonic is at most this strong.
HARMONIC_SHARE = 10 ** (-7 / 10)
# Two chests light up the room in ways that have less than this share in common.
ALIKE_SHARE = 0.2


class Cause(Enum):
    BREATH = auto()
    LEFTOVER = auto()  # more of an earlier rhythm, which one waveform could not hold
    MACHINE = auto()
    SHAKING = auto()
    DRIFT = auto()


@dataclass(frozen=True, eq=False)
class Rhythm:
    cause: Cause
    voxel: tuple[int, int, int]
    position_m: np.ndarray
    rate_bpm: float
    energy: float  # over the noise at its own place
    waveform: np.ndarray | None = None  # none for one that is too faint to show in one window
    footprint: np.ndarray | None = None  # [x, y], the waveform's energy in each place
    recent_share: float = 1.0  # of its usual strength, in the last breath or so
    power: float = 0.0  # in one sample, in the units of the history's powers
    prominence: float = 0.0  # its energy over that of the rates beside it
    outshone: bool = False  # someone restless could have cast it
    signature: np.ndarray | None = None  # its complex amplitude in each voxel, as a unit vector

    @property
    def lasts(self) -> bool:
        """Whether it fills the window, and still goes on at its own place."""
        fills = self.waveform is None or wf.lasts(self.waveform)
        return fills and self.recent_share > 2 * wf.LEAST_THIRD

    def shares_a_body_with(self, other: "Rhythm") -> bool:
        """One body has several rhythms when it sways, or when its breath stops or starts."""
        apart_m = math.dist(self.position_m[:2], other.position_m[:2])
        if self.signature is None or other.signature is None or apart_m > BODY_M:
            return apart_m < BODY_M / 3
        alike = abs(np.vdot(self.signature, other.signature)) ** 2
        return bool(apart_m < BODY_M / 3 or alike > ALIKE_SHARE)


class Window:
    """One analysis of the history. `rhythms` come strongest first."""

    def __init__(self, history: EchoHistory, changes: Changes) -> None:
        self._history, self._changes = history, changes
        self._shape, order = history.grid.volume_shape, history.order
        scale = np.float32(history.sample_noise_power**-0.5)
        self.series = wf.calmed(history.ring.reshape(len(history.ring), -1), order, scale)
        self.span_s = len(order) * history.period_s
        nyquist_bpm = 30 / history.period_s
        usable = (wf.RATES_BPM + wf.RATE_STEP_BPM) * self.span_s / 60 >= MIN_CYCLES
        self.rates_bpm = wf.RATES_BPM[usable & (nyquist_bpm > wf.RATES_BPM)]
        self.removed = wf.trends(len(order))
        _take_out(self.removed, self.series)
        self.dof = len(order) - len(self.removed)
        self.energies = _column_energies(self.series)
        self.level = _noise_level(self.energies, self.dof)
        # Jitter and interference are noise too, and are as strong in a jerk as in a slow sample.
        self.noise = self.level + changes.steady_excess / history.noise_power
        self.rhythms: list[Rhythm] = []
        pairs = wf.line_pairs(self.rates_bpm, history.period_s, self.removed)
        self.lines = wf.strongest_lines(pairs, self.series)
        self._slants_m = history.slants_m
        self._find_rhythms()
        footprints = (each.footprint for each in self.rhythms if each.footprint is not None)
        # Energy that is neither noise nor a rhythm's.
        self.restless = self.above_noise(self.top_view(self.energies) - sum(footprints))
        self.wander = self._wander()

    def top_view(self, values: np.ndarray) -> np.ndarray:
        return values.reshape(self._shape).max(axis=0)

    def above_noise(self, energies: np.ndarray | float) -> np.ndarray:
        """Whole energies, less the most that noise would put in them."""
        return np.maximum(energies - self.level * (self.dof + 2.5 * math.sqrt(self.dof)), 0)

    def _wander(self) -> float:
        """The share of themselves by which the room's strong echoes change, with no rhythm."""
        history, clutter = self._history, self._changes.clutter
        rows = history.strongest_rows(clutter.max(axis=1))[:WANDER_WITNESSES]
        cells = rows, clutter[rows].argmax(axis=1)
        power = self.restless[cells] / self.dof * history.sample_noise_power
        return float(np.median(power / (clutter[cells] + history.sample_noise_power)))

    def _find_rhythms(self) -> None:
        history = self._history
        promising = (self.lines > FAINTEST_ENERGY) & _is_crest(self.lines.reshape(self._shape))
        voxels = np.flatnonzero(promising)
        shares = self.lines[voxels] / np.maximum(self.above_noise(self.energies[voxels]), 1)
        voxels, shares = (each[shares > LEAST_LINE_SHARES[0]] for each in (voxels, shares))
        voxels = voxels[np.argsort(-self.lines[voxels] * shares.clip(0, 1) ** 4)[:MAX_CANDIDATES]]
        series, places_m = self.series.take(voxels, axis=1), self._places_m(voxels)
        removed, is_open = self.removed, np.ones(len(voxels), bool)
        lines, failures = None, 0
        for _ in range(MAX_TRIES * bool(len(voxels))):
            if lines is None:
                pairs = wf.line_pairs(self.rates_bpm, history.period_s, removed)
                lines = wf.line_energies(pairs, series)
                left = self.above_noise(power_of(wf.without(removed, series)).sum(axis=0))
            best = lines.max(axis=0)
            best *= is_open & (best > LEAST_LINE_SHARES[failures] * left)
            index = int(best.argmax())
            if best[index] < FAINTEST_ENERGY:
                break
            own = wf.without(removed, series[:, index].astype(complex))
            rate_bpm = float(self.rates_bpm[lines[:, index].argmax()])
            waveform = wf.waveform_at(own, rate_bpm, history.period_s, removed, best[index])
            if not self._is_pure(own, waveform, removed):
                is_open &= np.linalg.norm(places_m - places_m[index], axis=1) > BODY_M / 2
                failures = min(failures + 1, len(LEAST_LINE_SHARES) - 1)
                continue
            rhythm = self._rhythm(int(voxels[index]), waveform, rate_bpm, removed)
            assert rhythm.waveform is not None
            self.rhythms.append(rhythm)
            removed, lines = np.vstack([removed, rhythm.waveform]), None

    def _is_pure(self, own: np.ndarray, waveform: np.ndarray, removed: np.ndarray) -> bool:
        """A restless body moves in many ways at once, and a chest in one. Two chests make two."""
        energy, rest = abs(waveform @ own) ** 2, wf.without(waveform[None], own)
        if self.above_noise(power_of(rest).sum()) < MAX_IMPURITY * energy:
            return True
        removed, period_s = np.vstack([removed, waveform]), self._history.period_s
        pairs = wf.line_pairs(self.rates_bpm, period_s, removed)
        lines = wf.line_energies(pairs, rest.astype(np.complex64)[:, None])[:, 0]
        other = wf.waveform_at(rest, self.rates_bpm[lines.argmax()], period_s, removed, lines.max())
        left = self.above_noise(power_of(wf.without(other[None], rest)).sum())
        return bool(left < MAX_IMPURITY**3 * energy)

    def _rhythm(
        self, voxel: int, waveform: np.ndarray, rate_bpm: float, removed: np.ndarray
    ) -> Rhythm:
        history, signature = self._history, self._signature(waveform)
        source = self._source(voxel, power_of(signature), rate_bpm, removed)
        own = wf.without(removed, self.series[:, source].astype(complex))
        energy = float(power_of(signature[source]))
        # The waveform is best taken from the chest itself, in case the first place was another's.
        if source != voxel and energy > 10 * FAINTEST_ENERGY:
            waveform = wf.waveform_at(own, rate_bpm, history.period_s, removed, energy)
            signature = self._signature(waveform)
        if energy < 2 * FAINTEST_ENERGY:
            # So faint a waveform has been fitted partly to the noise, which flatters it.
            energy = min(float(power_of(signature).max()), float(self.lines[[voxel, source]].max()))
        z, x, y = map(int, np.unravel_index(source, self._shape))
        volume = power_of(signature).reshape(self._shape)
        cause = self._cause((z, x, y), rate_bpm, energy, signature.reshape(self._shape))
        # A place that does not keep to rhythms, and yet has more of this one, may be its parent.
        stronger = np.flatnonzero(volume > max(energy, CLEAR_ENERGY))
        stronger = stronger[self._slants_m[stronger] < self._slants_m[source] + BODY_M]
        outshone = not self._keeps_to(stronger, volume.ravel(), removed).all()
        recent = waveform.copy()
        recent[: -max(2, round(max(3, 60 / rate_bpm) / history.period_s))] = 0
        recent -= recent.sum() / np.count_nonzero(recent) * (recent != 0)
        usual = abs(signature[source]) ** 2 * np.count_nonzero(recent) / len(recent)
        seen = abs(recent @ self.series[:, source]) ** 2 / (recent @ recent + 1e-30)
        return Rhythm(
            cause, (z, x, y), self._centroid_m(volume, (z, x, y)), rate_bpm,
            float(energy / self.noise[x, y]), waveform, volume.max(axis=0),
            (seen + FAINTEST_ENERGY / 2) / usual,
            energy * history.sample_noise_power / len(waveform),
            energy / self._continuum(own, waveform, rate_bpm, removed), outshone,
            signature / np.linalg.norm(signature),
        )  # fmt: skip

    def _continuum(
        self, own: np.ndarray, waveform: np.ndarray, rate_bpm: float, removed: np.ndarray
    ) -> float:
        """The noise as this place has it at about this rate, which is more where it flickers."""
        rates_bpm = rate_bpm * np.array([0.4, 0.5, 0.6, 0.7, 1.3, 1.45, 1.6, 1.75])
        pairs = wf.line_pairs(rates_bpm, self._history.period_s, np.vstack([removed, waveform]))
        return max(1, float(np.median(power_of(pairs @ own).sum(axis=0))) / 3)

    def _signature(self, waveform: np.ndarray) -> np.ndarray:
        return (waveform.astype(np.float32) @ self.series.view(np.float32)).view(np.complex64)

    def _keeps_to(
        self, voxels: np.ndarray, footprint: np.ndarray, removed: np.ndarray
    ) -> np.ndarray:
        """Whether each voxel holds little but this waveform and the earlier ones."""
        earlier = power_of(removed.astype(np.float32) @ self.series[:, voxels]).sum(axis=0)
        left = self.energies[voxels] - earlier - footprint[voxels]
        return self.above_noise(left) < MAX_IMPURITY * footprint[voxels]

    def _source(
        self, voxel: int, footprint: np.ndarray, rate_bpm: float, removed: np.ndarray
    ) -> int:
        """The nearest place that clearly shows the waveform, and little else."""
        voxels = np.flatnonzero(footprint >= max(footprint[voxel] / GHOST_GAIN, CLEAR_ENERGY))
        voxels = np.append(voxels[self._keeps_to(voxels, footprint, removed)], voxel)
        # A machine's ghosts tremble as it does, so what is steady at its strongest is no machine's.
        trembles = self._trembles(voxels, footprint[voxels], rate_bpm)
        voxels = voxels if trembles[-1] else voxels[~trembles]
        voxels = voxels[self._slants_m[voxels] <= self._slants_m[voxels].min() + BODY_M * 2 / 3]
        # Close to the antennas, an echo has false images steeply above and below it.
        depths_m = self._places_m(voxels)[:, 0] - self._history.centre_m[0]
        return int(voxels[(footprint[voxels] * depths_m / self._slants_m[voxels]).argmax()])

    def _trembles(
        self, voxels: np.ndarray, energies: np.ndarray | float, rate_bpm: float
    ) -> np.ndarray:
        """Whether each voxel has the quick change of a machine with that much slow change."""
        power = energies * self._history.sample_noise_power / len(self.series)
        own = self._changes.machine_power_of(rate_bpm) * power
        return power + own < self._changes.machine_power.take(voxels, mode="wrap")

    def _cause(
        self, voxel: tuple[int, int, int], rate_bpm: float, energy: float, signature: np.ndarray
    ) -> Cause:
        history, cell = self._history, voxel[1:]
        if rate_bpm == self.rates_bpm[0]:
            return Cause.MACHINE if self._is_a_machines(voxel, rate_bpm, energy) else Cause.DRIFT
        footprint = power_of(signature).max(axis=0)
        if any(self._is_left_of(each, cell, rate_bpm, footprint) for each in self.rhythms):
            return Cause.LEFTOVER
        still = history.sample() / math.sqrt(history.sample_noise_power)
        if moves_the_scene(signature, still, voxel, history, len(self.series)):
            return Cause.SHAKING
        is_machine = rate_bpm == self.rates_bpm[-1] or self._is_a_machines(voxel, rate_bpm, energy)
        return Cause.MACHINE if is_machine else Cause.BREATH

    def _is_a_machines(self, voxel: tuple[int, int, int], rate_bpm: float, energy: float) -> bool:
        index = np.array(np.ravel_multi_index(voxel, self._shape))
        if self._trembles(index, energy, rate_bpm):
            return True
        power = energy * self._history.sample_noise_power / len(self.series)
        return energy > SUSPECT_ENERGY and self._changes.finds_a_machine(voxel, power)

    def _is_left_of(
        self, earlier: Rhythm, cell: tuple[int, int], rate_bpm: float, footprint: np.ndarray
    ) -> bool:
        assert earlier.footprint is not None
        history, theirs = self._history, earlier.voxel[1:]
        share = footprint[cell] / earlier.footprint[theirs]
        doubt_bpm = 45 / self.span_s + wf.WANDER_SHARE / 2 * rate_bpm
        is_same = abs(rate_bpm - earlier.rate_bpm) <= doubt_bpm
        is_harmonic = abs(rate_bpm - 2 * earlier.rate_bpm) <= doubt_bpm and share < HARMONIC_SHARE
        distance_m = math.dist(history.places_m[theirs], history.places_m[cell])
        if earlier.cause == Cause.MACHINE and (is_same or distance_m < 2 * BODY_M):
            return True
        if distance_m < BODY_M:
            is_on_them = is_same and distance_m < BODY_M * 2 / 3
            return is_on_them or is_harmonic or share < LEFTOVER_SHARE
        left = footprint[history.around(theirs, BODY_M / 2)].max() / earlier.footprint[theirs]
        # Their own place holds a sidelobe of any rhythm, which is none of their doing.
        if left < share / 2:
            left = 0
        shown = earlier.footprint[history.around(cell, BODY_M / 2)].max()
        allowed = LEFTOVER_SPREAD * left + LEFTOVER_SHARE * (is_same or is_harmonic)
        return bool(footprint[cell] < allowed * shown)

    def _places_m(self, voxels: np.ndarray) -> np.ndarray:
        return self._history.places_m.reshape(-1, 2)[voxels % self._history.ranges_m.size]

    def _centroid_m(self, volume: np.ndarray, voxel: tuple[int, int, int]) -> np.ndarray:
        _, x, y = voxel
        rows, columns = slice(max(0, x - 1), x + 2), slice(max(0, y - 1), y + 2)
        weights = np.square(volume[:, rows, columns].astype(float))
        weights /= weights.sum()
        place_m = np.tensordot(weights.sum(axis=0), self._history.places_m[rows, columns], 2)
        height_m = weights.sum(axis=(1, 2)) @ self._history.grid.centres_m(2)
        return np.append(place_m, height_m)


def _take_out(rows: np.ndarray, series: np.ndarray) -> None:
    values, rows = series.view(np.float32), rows.astype(np.float32)
    values -= rows.T @ (rows @ values)


def _column_energies(series: np.ndarray) -> np.ndarray:
    values = series.view(np.float32)
    parts = np.einsum("tv,tv->v", values, values)
    return parts[::2] + parts[1::2]


def _noise_level(energies: np.ndarray, dof: int) -> float:
    """The noise in the quieter voxels, over what was expected. A drifting gain changes it.

    False lines grow exponentially with it. Where it seems doubled, people fill the room instead.
    """
    quartile = np.percentile(energies, 25) / gammaincinv(dof, 0.25)
    return float(np.clip(quartile, 1, 2))


def _is_crest(volume: np.ndarray) -> np.ndarray:
    """The highest of its column, and no lower than the columns before and behind it."""
    top = volume.max(axis=0)
    padded = np.pad(top, ((1, 1), (0, 0)))
    return ((volume == top) & (top >= padded[:-2]) & (top >= padded[2:])).ravel()
