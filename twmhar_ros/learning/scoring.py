"""Scores results against the truth."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from twmhar_ros.occupants.results import Occupant, Result, Status
from twmhar_ros.skeleton import PELVIS

MATCH_M = 0.75
MISSED = "missed"
NULL_RATE_ERROR_BPM = 60.0
RANGE_EDGES_M = (4, 8, 12)
WALL_LOSS_EDGES_DB = (12, 17, 22, 27, 32)
BOOTSTRAP_DRAWS = 500
# One true person in one frame. Errors are NaN where the person was missed.
ROW_TYPE = np.dtype([
    ("activity", "U32"), ("predicted", "U32"), ("probability", float), ("range_m", float),
    ("position_error_m", float), ("joint_error_m", float), ("rate_error_bpm", float),
    ("head_count", int), ("wall_loss_db", float),
])  # fmt: skip


def match_on_floor(true_m: np.ndarray, found_m: np.ndarray) -> list[tuple[int, int]]:
    """As many pairs within reach as possible, then the least total distance."""
    distance_m = np.linalg.norm(true_m[:, None, :2] - found_m[:, :2], axis=-1)
    near = distance_m <= MATCH_M
    pairs = linear_sum_assignment(np.where(near, distance_m, 1e6))
    return [
        (int(true), int(found)) for true, found in zip(*pairs, strict=True) if near[true, found]
    ]


@dataclass
class SceneScore:
    scored_from_s: float
    breathing_rates_bpm: Sequence[float]
    wall_loss_db: float = np.nan
    rows: list[tuple] = field(default_factory=list)
    frames: int = 0
    false_frames: int = 0
    id_switches: int = 0
    wrongly_clear: bool = False
    occupied: bool = False
    statuses: Counter[str] = field(default_factory=Counter)
    false_ids: set[int] = field(default_factory=set)
    _ids: dict[int, int] = field(default_factory=dict)

    def add(
        self,
        time_s: float,
        result: Result,
        keypoints_m: np.ndarray,
        activities: Sequence[str | None],
    ) -> None:
        """Absent people are NaN in `keypoints_m`, and an activity of None is not scored."""
        present = np.flatnonzero(np.isfinite(keypoints_m[:, PELVIS, 0]))
        self.occupied |= bool(len(present))
        self.wrongly_clear |= (
            bool(len(present)) and result.status == Status.OK and not result.occupants
        )
        if time_s < self.scored_from_s - 1e-9:
            return
        self.frames += 1
        self.statuses[result.status] += 1
        found_m = np.reshape([occupant.position_m for occupant in result.occupants], (-1, 3))
        pairs = match_on_floor(keypoints_m[present, PELVIS], found_m)
        matched = {int(present[true]): result.occupants[found] for true, found in pairs}
        self.false_frames += len(result.occupants) - len(matched)
        self.false_ids |= {each.id for each in result.occupants} - {
            each.id for each in matched.values()
        }
        for person in present.tolist():
            self._add_person(
                person, keypoints_m[person], activities[person], matched.get(person), len(present)
            )

    def _add_person(
        self,
        person: int,
        true_m: np.ndarray,
        activity: str | None,
        occupant: Occupant | None,
        head_count: int,
    ) -> None:
        verdict, errors = (MISSED, np.nan), (np.nan, np.nan, np.nan)
        if occupant:
            self.id_switches += self._ids.get(person, occupant.id) != occupant.id
            self._ids[person] = occupant.id
            rate_bpm, keypoints_m = occupant.breathing_rate_bpm, occupant.keypoints_m
            verdict = (
                occupant.activity,
                occupant.activity_probabilities.get(occupant.activity, np.nan),
            )
            errors = (
                float(np.linalg.norm((occupant.position_m - true_m[PELVIS])[:2])),
                np.nan
                if keypoints_m is None
                else np.nanmean(np.linalg.norm(keypoints_m - true_m, axis=1)),
                NULL_RATE_ERROR_BPM
                if rate_bpm is None
                else abs(rate_bpm - self.breathing_rates_bpm[person]),
            )
        range_m = np.hypot(*true_m[PELVIS, :2])
        self.rows.append(
            (activity or "", *verdict, range_m, *errors, head_count, self.wall_loss_db)
        )


def summarise(scenes: Sequence[SceneScore], frame_rate_hz: float) -> dict[str, object]:
    per_scene = [np.array(scene.rows, ROW_TYPE) for scene in scenes]
    rows = np.concatenate(per_scene)
    frames = sum(scene.frames for scene in scenes)
    occupied = [scene.wrongly_clear for scene in scenes if scene.occupied]
    rates = rows["rate_error_bpm"][rows["rate_error_bpm"] < NULL_RATE_ERROR_BPM]
    labelled = rows[rows["activity"] != ""]
    classes = _per_class(labelled)
    return {
        "scenes": len(scenes),
        "scored_minutes": round(frames / frame_rate_hz / 60, 2),
        **_figures(rows),
        "accuracy_95_interval": _accuracy_interval(per_scene),
        "macro_f1": _over(np.mean, [figures["f1"] for figures in classes.values()]),
        "false_per_frame": round(sum(scene.false_frames for scene in scenes) / max(1, frames), 4),
        "false_tracks": sum(len(scene.false_ids) for scene in scenes),
        "id_switches": sum(scene.id_switches for scene in scenes),
        "wrongly_clear": _over(np.mean, occupied),
        "rates_given": round(len(rates) / max(1, len(rows)), 4),
        "rates_given_within_2_bpm": _over(np.mean, rates <= 2),
        "calibration_error": _calibration_error(labelled),
        "status_frames": dict(sum((scene.statuses for scene in scenes), Counter())),
        "by_activity": classes,
        "by_range_m": _banded(rows, "range_m", RANGE_EDGES_M),
        "by_wall_loss_db": _banded(rows, "wall_loss_db", WALL_LOSS_EDGES_DB),
        "by_head_count": {
            str(n): _figures(rows[rows["head_count"] == n]) for n in np.unique(rows["head_count"])
        },
        "confusion": {
            name: dict(Counter(labelled["predicted"][labelled["activity"] == name].tolist()))
            for name in classes
        },
    }


def _over(statistic: Callable, values: Sequence | np.ndarray) -> float | None:
    finite = np.array(values, float)
    finite = finite[np.isfinite(finite)]
    return round(float(statistic(finite)), 4) if len(finite) else None


def _figures(rows: np.ndarray) -> dict[str, float | None]:
    labelled = rows[rows["activity"] != ""]
    return {
        "person_frames": len(rows),
        "accuracy": _over(np.mean, labelled["activity"] == labelled["predicted"]),
        "found": _over(np.mean, rows["predicted"] != MISSED),
        "position_error_m": _over(np.median, rows["position_error_m"]),
        "joint_error_m": _over(np.mean, rows["joint_error_m"]),
        "rate_error_bpm": _over(np.median, rows["rate_error_bpm"]),
    }


def _per_class(rows: np.ndarray) -> dict[str, dict[str, float | None]]:
    classes = {}
    for name in np.unique(rows["activity"]).tolist():
        is_true, is_predicted = rows["activity"] == name, rows["predicted"] == name
        hits = np.sum(is_true & is_predicted)
        classes[name] = _figures(rows[is_true]) | {
            "precision": _over(np.mean, is_true[is_predicted]),
            "recall": _over(np.mean, is_predicted[is_true]),
            "f1": round(float(2 * hits / (is_true.sum() + is_predicted.sum())), 4),
        }
    return classes


def _banded(
    rows: np.ndarray, column: str, edges: Sequence[float]
) -> dict[str, dict[str, float | None]]:
    rows = rows[np.isfinite(rows[column])]
    bands, bounds = np.digitize(rows[column], edges), [0, *edges, ""]
    return {
        f"{bounds[band]}-{bounds[band + 1]}": _figures(rows[bands == band])
        for band in np.unique(bands)
    }


def _accuracy_interval(per_scene: list[np.ndarray]) -> list[float] | None:
    """By bootstrap over scenes, since the frames of one scene are not independent."""
    counts = np.array(
        [(np.sum(r["activity"] == r["predicted"]), np.sum(r["activity"] != "")) for r in per_scene]
    )
    if not counts[:, 1].any():
        return None
    draws = np.random.default_rng(0).integers(len(counts), size=(BOOTSTRAP_DRAWS, len(counts)))
    right, total = counts[draws].sum(axis=1).T
    return np.percentile(right / np.maximum(total, 1), [2.5, 97.5]).round(4).tolist()


def _calibration_error(rows: np.ndarray) -> float | None:
    """The mean gap between the stated probability and the share that is right, in ten bins."""
    rows = rows[np.isfinite(rows["probability"])]
    if not len(rows):
        return None
    excess = rows["probability"] - (rows["activity"] == rows["predicted"])
    bins = np.minimum(rows["probability"] * 10, 9).astype(int)
    return round(float(np.abs(np.bincount(bins, excess)).sum() / len(rows)), 4)
