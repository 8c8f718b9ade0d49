"""Finds the alignment under which captured people explain what the radar saw."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter, minimum_filter1d
from scipy.optimize import OptimizeResult, least_squares
from scipy.signal import correlate

from twmhar_ros.errors import InputError
from twmhar_ros.mocap.alignment import Alignment
from twmhar_ros.mocap.walk_model import WalkModel

SEARCH_STEP_S = 0.05
SEARCHED_OFFSETS = 400
SEARCH_SIGHTINGS = 250
CANDIDATES = 5
MIN_OVERLAP_S = 4.0
DRIFT_OVERLAP_S = 60.0
INLIER_SIGMAS = 3.5
MIN_INLIER_SHARE = 0.7
# A sighting's error lasts about this long, so neighbours are not independent.
ERROR_MEMORY_S = 0.15
MAX_OFFSET_ERROR_S = 0.03
RIVAL_APART_S = 0.2
MIN_LEAD_S = 0.1
# A sighting that misses by this much, in robust cost, is not explained at all.
UNEXPLAINED_COST = 0.8
SLOPE_STEPS = np.array([0.03, 0.01, 0.01, 0.01, 10])
ADVICE = "Walk for 10 s or more, alone, with turns and without repeating a path"


class Fit(NamedTuple):
    guess: np.ndarray
    explained_s: float
    inlier_share: float
    offset_error_s: float
    residual_m: float
    overlap_s: float


def find_alignment(model: WalkModel, known: Alignment | None = None) -> Alignment:
    """With `known`, only the clock is sought, and any number of people may move."""
    if len(model.seen.times_s) * model.step_s < MIN_OVERLAP_S:
        raise InputError(f"the radar saw under {MIN_OVERLAP_S:g} s of movement. {ADVICE}")
    fits = [fit for start in _starts(model, known) if (fit := _refine(model, start, bool(known)))]
    if not fits:
        raise InputError(f"the capture has no {MIN_OVERLAP_S:g} s that could match. {ADVICE}")
    best, *rivals = sorted(fits, key=lambda fit: -fit.explained_s)
    if best.inlier_share < MIN_INLIER_SHARE:
        raise InputError(
            f"the best fit explains only {best.inlier_share:.0%} of the movement that the radar "
            "saw. Check that both are of the same take, that nothing else moved, and that the "
            "capture's axes and the radar's antennas are not mirrored"
        )
    if not best.offset_error_s <= MAX_OFFSET_ERROR_S:
        raise InputError(f"the walk fixes the clock only to {best.offset_error_s:.2g} s. {ADVICE}")
    for rival in rivals:
        apart_s = abs(rival.guess[0] - best.guess[0])
        if apart_s > RIVAL_APART_S and best.explained_s - rival.explained_s < MIN_LEAD_S:
            raise InputError(f"two fits, {apart_s:.1f} s apart, are about as good. {ADVICE}")
    offset_s, heading_rad, x_m, y_m, drift_ppm = best.guess.tolist()
    cos, sin = np.cos(heading_rad), np.sin(heading_rad)
    flat = np.array([[cos, -sin, 0, x_m], [sin, cos, 0, y_m], [0, 0, 1, 0], [0, 0, 0, 1]])
    transform = known.transform if known else flat @ model.take.levelling
    return Alignment(
        clock_offset_s=round(offset_s, 4),
        clock_drift_ppm=round(drift_ppm, 1),
        mocap_to_radar=(transform.round(5) + 0.0).tolist(),
        residual_m=round(best.residual_m, 3),
        clock_offset_error_s=round(best.offset_error_s, 4),
        overlap_s=round(best.overlap_s, 1),
    )


def _starts(model: WalkModel, known: Alignment | None) -> np.ndarray:
    """Paths give a short list of offsets, and the whole model ranks those."""
    guesses, doubts = _path_fits(model, known)
    count = len(model.seen.times_s)
    which = np.unique(np.linspace(0, count - 1, SEARCH_SIGHTINGS).astype(int))
    costs = np.full(len(guesses), np.inf)
    for index in np.argsort(doubts)[: min(SEARCHED_OFFSETS, np.isfinite(doubts).sum())]:
        costs[index] = -_explained(model.sigmas(guesses[index], which))
    width = 2 * round(RIVAL_APART_S / SEARCH_STEP_S) + 1
    valleys = np.flatnonzero(np.isfinite(costs) & (costs == minimum_filter1d(costs, width)))
    return guesses[valleys[np.argsort(costs[valleys])[:CANDIDATES]]]


def _explained(sigmas: np.ndarray) -> float:
    """The share of the sightings. It counts against a fit that overlaps only where it is easy."""
    costs = np.mean(np.hypot(1, sigmas) - 1, axis=0)
    return float(np.mean(np.fmax(0, 1 - costs / UNEXPLAINED_COST)))


def _path_fits(model: WalkModel, known: Alignment | None) -> tuple[np.ndarray, np.ndarray]:
    """A guess at every offset, and its doubt. The sums that these need are all correlations."""
    times_s, places_m, _ = model.seen
    radar_s = np.arange(times_s[0], times_s[-1], SEARCH_STEP_S)
    mocap_s = np.arange(model.take.times_s[0], model.take.times_s[-1], SEARCH_STEP_S)
    steady_m = median_filter(places_m.real, 7) + 1j * median_filter(places_m.imag, 7)
    following = times_s.searchsorted(radar_s)
    seen = (times_s[following] - radar_s < max(SEARCH_STEP_S, model.step_s)).astype(float)
    pose = _pose(model, known) if known else np.zeros(5)
    paths_m = model.centres_m(pose, mocap_s)
    tracked = np.isfinite(paths_m).any(axis=1).astype(float)
    count = np.maximum(correlate(seen, tracked), 1)
    guesses = np.tile(pose, (len(count), 1))
    guesses[:, 0] = radar_s[0] - mocap_s[-1] + SEARCH_STEP_S * np.arange(len(count))
    if known:
        doubts = -_nearness(steady_m[following], seen, paths_m) / count
    else:
        a, b = steady_m[following] * seen, np.nan_to_num(paths_m[:, 0])
        mean_a, mean_b = correlate(a, tracked) / count, correlate(seen, b).conj() / count
        turn = correlate(a, b) / count - mean_a * mean_b.conj()
        spread_m2 = (correlate(np.abs(a) ** 2, tracked) + correlate(seen, np.abs(b) ** 2)) / count
        spread_m2 -= np.abs(mean_a) ** 2 + np.abs(mean_b) ** 2
        doubts = 1 - 2 * np.abs(turn) / np.maximum(spread_m2, 0.1)
        shifts_m = mean_a - np.exp(1j * np.angle(turn)) * mean_b
        guesses[:, 1:4] = np.column_stack([np.angle(turn), shifts_m.real, shifts_m.imag])
    enough = max(MIN_OVERLAP_S / SEARCH_STEP_S, 0.6 * min(seen.sum(), tracked.sum()))
    return guesses, np.where(count >= enough, doubts, np.inf)


def _nearness(seen_m: np.ndarray, seen: np.ndarray, paths_m: np.ndarray) -> np.ndarray:
    """How often anyone is near the sighting, at every offset. A bell curve is a sum of waves."""
    waves_rad_m = np.random.default_rng(0).normal(0, 2, (48, 2)).view(complex)[:, 0]
    return np.sum(
        [
            correlate(
                seen * np.exp(1j * (wave * seen_m).real),
                np.nansum(np.exp(1j * (wave * paths_m).real), axis=1),
            ).real
            for wave in waves_rad_m
        ],
        axis=0,
    )


def _pose(model: WalkModel, known: Alignment) -> np.ndarray:
    flat = known.transform @ np.linalg.inv(model.take.levelling)
    if flat[2, 2] < 0.99:
        raise InputError("the known alignment has another up axis than this capture")
    return np.array([0, np.arctan2(flat[1, 0], flat[0, 0]), flat[0, 3], flat[1, 3], 0])


def _refine(model: WalkModel, start: np.ndarray, only_clock: bool) -> Fit | None:
    guess, everything = start.copy(), np.arange(len(model.seen.times_s))
    # The second pass takes the sightings that overlap once the offset has settled.
    for _ in range(2):
        which = np.flatnonzero(np.isfinite(model.misses_m(guess, everything)[0]))
        overlap_s = len(which) * model.step_s
        if overlap_s < MIN_OVERLAP_S:
            return None
        which = which[:: 1 + len(which) // (4 * SEARCH_SIGHTINGS)]
        free = [0] + [1, 2, 3] * (not only_clock) + [4] * (overlap_s >= DRIFT_OVERLAP_S)
        solution = _solve(model, guess, free, which)
        guess[free] = solution.x
    sigmas = model.sigmas(guess, which)
    # Scaled by the fit's own scatter, with a floor so that clean data is not trusted blindly.
    variance = max(float(np.nanmean(np.log1p(sigmas**2))), 0.1) * max(
        1, ERROR_MEMORY_S * len(which) / overlap_s
    )
    covariance = variance * np.linalg.inv(solution.jac.T @ solution.jac + 1e-9 * np.eye(len(free)))
    return Fit(
        guess,
        _explained(sigmas) * overlap_s,
        float(np.mean(np.hypot(*sigmas[:2]) < INLIER_SIGMAS)),
        float(np.sqrt(covariance[0, 0])),
        float(np.nanmedian(np.abs(model.misses_m(guess, which)[0]))),
        overlap_s,
    )


def _solve(
    model: WalkModel, start: np.ndarray, free: list[int], which: np.ndarray
) -> OptimizeResult:
    def sigmas(chosen: np.ndarray) -> np.ndarray:
        guess = start.copy()
        guess[free] = chosen
        return model.sigmas(guess, which).ravel()

    def slopes(chosen: np.ndarray) -> np.ndarray:
        """Over wide steps, so that noise in the capture does not pass for information."""
        steps = np.diag(SLOPE_STEPS[free])
        changes = [sigmas(chosen + step) - sigmas(chosen - step) for step in steps]
        return np.nan_to_num(changes).T / (2 * SLOPE_STEPS[free])

    return least_squares(
        lambda chosen: np.nan_to_num(sigmas(chosen)),
        start[free],
        slopes,
        loss="cauchy",
        x_scale=SLOPE_STEPS[free],
        ftol=1e-4,
        max_nfev=20,
    )
