"""Skeletons at any instant, from captures at others. Live and offline matching both use it."""

import numpy as np

MAX_GAP_S = 0.1
# Stamps this close are the same instant.
SAME_TIME_S = 1e-4


def joints_at(offsets_s: np.ndarray, keypoints_m: np.ndarray, max_gap_s: float) -> np.ndarray:
    """Each joint at offset 0, between its own nearest sightings in `[captures, joints, 3]`.

    It never extrapolates, and a joint that was hidden for longer than `max_gap_s` is NaN.
    """
    seen, offsets_s = np.isfinite(keypoints_m).all(axis=-1), offsets_s[:, None]
    since_s = np.where(seen & (offsets_s <= SAME_TIME_S), np.abs(offsets_s), np.inf)
    until_s = np.where(seen & (offsets_s >= -SAME_TIME_S), np.abs(offsets_s), np.inf)
    gap_s = since_s.min(axis=0) + until_s.min(axis=0)
    joints = np.flatnonzero(gap_s <= max_gap_s + SAME_TIME_S)
    before_m, after_m = (
        keypoints_m[side.argmin(axis=0)[joints], joints] for side in (since_s, until_s)
    )
    share = since_s.min(axis=0)[joints] / np.maximum(gap_s[joints], SAME_TIME_S)
    result_m = np.full(keypoints_m.shape[1:], np.nan)
    result_m[joints] = before_m + share[:, None] * (after_m - before_m)
    return result_m


def neighbours(offsets_s: np.ndarray, max_gap_s: float) -> tuple[int, int] | None:
    """The captures on either side of offset 0, unless they are too far apart."""
    after = int(np.searchsorted(offsets_s, -SAME_TIME_S))
    if after == len(offsets_s):
        return None
    if offsets_s[after] <= SAME_TIME_S:
        return after, after
    if not after or offsets_s[after] - offsets_s[after - 1] > max_gap_s + SAME_TIME_S:
        return None
    return after - 1, after
