"""The figures of many scored scenes."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from twmhar_ros.evaluation.scoring import MISSED, NOBODY, NULL_RATE_ERROR_BPM, ROW_TYPE, SceneScore

RANGE_EDGES_M = (4, 8, 12)
WALL_LOSS_EDGES_DB = (12, 17, 22, 27, 32)
THIN_WALL_DB = 15
BOOTSTRAP_DRAWS = 500
MAX_PCA_POINTS = 2000


def summarise(scenes: Sequence[SceneScore], frame_rate_hz: float) -> dict[str, Any]:
    per_scene = [np.array(scene.rows, ROW_TYPE) for scene in scenes]
    rows = np.concatenate(per_scene)
    by_count = sum((scene.frames_by_head_count for scene in scenes), Counter())
    frames, true_rows = by_count.total(), rows[rows["activity"] != NOBODY]
    rates = rows["rate_error_bpm"][rows["rate_error_bpm"] < NULL_RATE_ERROR_BPM]
    right, labelled, true, missed, false = np.transpose([_counts(each) for each in per_scene])
    scored = np.array([scene.frames_by_head_count.total() for scene in scenes])
    return {
        "scenes": len(scenes),
        "scored_minutes": round(frames / frame_rate_hz / 60, 2),
        **_figures(rows, frames),
        "accuracy_95_interval": _interval(right, labelled),
        "found_95_interval": _interval(true - missed, true),
        "false_per_frame_95_interval": _interval(false, scored),
        "false_tracks": sum(len(scene.false_ids) for scene in scenes),
        "id_switches": sum(scene.id_switches for scene in scenes),
        "wrongly_clear": _over(np.mean, [each.wrongly_clear for each in scenes if each.occupied]),
        "ok_by_20_s": _over(np.mean, [each.first_ok_s <= 20 for each in scenes]),
        "ok_by_20_s_behind_thin_walls": _over(
            np.mean, [each.first_ok_s <= 20 for each in scenes if each.wall_loss_db <= THIN_WALL_DB]
        ),
        "ok_by_the_end": _over(np.mean, [each.first_ok_s < np.inf for each in scenes]),
        "rates_given": round(len(rates) / max(1, len(true_rows)), 4),
        "rates_given_within_2_bpm": _over(np.mean, rates <= 2),
        "calibration_error": _calibration_error(_labelled(rows)),
        "status_frames": dict(sum((scene.statuses for scene in scenes), Counter())),
        "by_activity": {
            name: _figures(rows[rows["activity"] == name], frames)
            | figures
            | _false_figures(rows[rows["predicted"] == name], frames)
            for name, figures in _per_class(rows).items()
        },
        "by_range_m": _banded(rows, "range_m", RANGE_EDGES_M, frames),
        "by_wall_loss_db": _banded(rows, "wall_loss_db", WALL_LOSS_EDGES_DB, None),
        "by_head_count": {
            str(n): _figures(rows[rows["head_count"] == n], by_count[n]) for n in sorted(by_count)
        },
        "confusion": {
            name: dict(Counter(rows["predicted"][rows["activity"] == name]))
            for name in (*_per_class(rows), NOBODY)
        },
        "pca": _principal_components([each for scene in scenes for each in scene.features]),
    }


def _over(statistic: Callable, values: Sequence | np.ndarray) -> float | None:
    finite = np.array(values, float)
    finite = finite[np.isfinite(finite)]
    return round(float(statistic(finite)), 4) if len(finite) else None


def _labelled(rows: np.ndarray) -> np.ndarray:
    return rows[(rows["activity"] != "") & (rows["activity"] != NOBODY)]


def _figures(rows: np.ndarray, frames: int | None) -> dict[str, float | None]:
    """Precision, recall and F1 are means over the classes."""
    true_rows, labelled, classes = (
        rows[rows["activity"] != NOBODY],
        _labelled(rows),
        _per_class(rows),
    )
    return {
        "person_frames": len(true_rows),
        "accuracy": _over(np.mean, labelled["activity"] == labelled["predicted"]),
        **{
            name: _over(np.mean, [each[name] for each in classes.values()])
            for name in ("precision", "recall", "f1")
        },
        "found": _over(np.mean, true_rows["predicted"] != MISSED),
        "misses": int(np.sum(true_rows["predicted"] == MISSED)),
        **_false_figures(rows, frames),
        "position_error_m": _over(np.median, rows["position_error_m"]),
        "joint_error_m": _over(np.mean, rows["joint_error_m"]),
        "shape_error_m": _over(np.mean, rows["shape_error_m"]),
        "bones_off": _over(np.mean, rows["bones_off"]),
        "rate_error_bpm": _over(np.median, rows["rate_error_bpm"]),
    }


def _false_figures(rows: np.ndarray, frames: int | None) -> dict[str, float | None]:
    count = int(np.sum(rows["activity"] == NOBODY))
    return {"false_people": count, "false_per_frame": round(count / frames, 4) if frames else None}


def _per_class(rows: np.ndarray) -> dict[str, dict[str, float]]:
    """A miss counts against recall, and a false person against precision."""
    classes, known = {}, rows[rows["activity"] != ""]
    for name in sorted(set(_labelled(rows)["activity"])):
        is_true, is_predicted = known["activity"] == name, known["predicted"] == name
        hits, true, predicted = np.sum([is_true & is_predicted, is_true, is_predicted], 1).tolist()
        classes[name] = {
            "precision": round(hits / max(1, predicted), 4),
            "recall": round(hits / true, 4),
            "f1": round(2 * hits / (true + predicted), 4),
        }
    return classes


def _banded(
    rows: np.ndarray, column: str, edges: Sequence[float], frames: int | None
) -> dict[str, dict[str, float | None]]:
    rows = rows[np.isfinite(rows[column])]
    bands, bounds = np.digitize(rows[column], edges), [0, *edges, ""]
    return {
        f"{bounds[band]}-{bounds[band + 1]}": _figures(rows[bands == band], frames)
        for band in np.unique(bands)
    }


def _counts(rows: np.ndarray) -> list[int]:
    """Of person-frames that are right, labelled, true, missed and false."""
    activity, predicted = rows["activity"], rows["predicted"]
    true = activity != NOBODY
    kinds = [activity == predicted, true & (activity != ""), true, predicted == MISSED, ~true]
    return np.sum(kinds, axis=1).tolist()


def _interval(counts: np.ndarray, totals: np.ndarray) -> list[float] | None:
    """By bootstrap over scenes, since the frames of one scene are not independent."""
    pairs = np.column_stack([counts, totals])
    if len(pairs) < 2 or not pairs[:, 1].any():
        return None
    draws = np.random.default_rng(0).integers(len(pairs), size=(BOOTSTRAP_DRAWS, len(pairs)))
    count, total = pairs[draws].sum(axis=1).T
    return np.percentile(count / np.maximum(total, 1), [2.5, 97.5]).round(4).tolist()


def _calibration_error(rows: np.ndarray) -> float | None:
    """The mean gap between the stated probability and the share that is right, in ten bins."""
    rows = rows[np.isfinite(rows["probability"])]
    if not len(rows):
        return None
    excess = rows["probability"] - (rows["activity"] == rows["predicted"])
    bins = np.minimum(rows["probability"] * 10, 9).astype(int)
    return round(float(np.abs(np.bincount(bins, excess)).sum() / len(rows)), 4)


def _principal_components(features: list[tuple[str, np.ndarray]]) -> dict[str, list]:
    """The first two, of the decoder's features for each true class."""
    if len(features) < 3:
        return {}
    names, vectors = map(
        np.array, zip(*features[:: 1 + len(features) // MAX_PCA_POINTS], strict=True)
    )
    left, scales, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    points = (left[:, :2] * scales[:2]).astype(float).round(2)
    return {name: points[names == name].tolist() for name in sorted(set(names.tolist()))}
