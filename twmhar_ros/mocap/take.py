"""A whole take of motion capture: people's joints over time, in metres."""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.mocap import anatomy
from twmhar_ros.mocap.interpolation import MAX_GAP_S, joints_at, neighbours
from twmhar_ros.mocap.mapping import Mapping, find_bodies
from twmhar_ros.mocap.readers import read_markers
from twmhar_ros.skeleton import People, Skeleton

ABSENT = "absent"


@dataclass(frozen=True)
class Take:
    times_s: np.ndarray  # on the capture's own clock
    people: tuple[str, ...]
    keypoints_m: np.ndarray  # [times, people, 17, 3] in the capture's axes, NaN where not seen
    # [times, people] of names: empty where not known, and ABSENT for someone out of the room.
    activities: np.ndarray
    stated_up: str | None = None

    @classmethod
    def load(cls, path: Path, mapping: Mapping | None = None) -> Self:
        markers, mapping = read_markers(path), mapping or Mapping()
        names, bodies_m = [], []
        try:
            for body in find_bodies(markers.names, mapping):
                joints = body.joints(markers.positions)
                bodies_m.append(in_metres(joints, mapping, markers.units))
                names.append(body.name or path.stem)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        unknown = np.full((len(markers.times_s), len(names)), "", object)
        return cls(markers.times_s, tuple(names), np.stack(bodies_m, axis=1), unknown, mapping.up)

    @functools.cached_property
    def max_gap_s(self) -> float:
        """The longest that is bridged. A slow capture's own period is no gap."""
        period_s = np.median(np.diff(self.times_s)) if len(self.times_s) > 1 else 0
        return max(MAX_GAP_S, min(1.5 * float(period_s), 1.0))

    @functools.cached_property
    def levelling(self) -> np.ndarray:
        if not np.isfinite(self.keypoints_m).any():
            raise InputError("nobody in the motion capture is ever seen")
        up = anatomy.AXES[self.stated_up] if self.stated_up else anatomy.up_axis(self.keypoints_m)
        return anatomy.levelling(self.keypoints_m, up)

    def at(self, time_s: float) -> People | None:
        """Those in the room, by their index in `people`. None where nothing was captured."""
        max_gap_s = self.max_gap_s
        near = slice(*np.searchsorted(self.times_s, [time_s - max_gap_s, time_s + max_gap_s]))
        offsets_s = self.times_s[near] - time_s
        if not neighbours(offsets_s, max_gap_s):
            return None
        activities = self.activities[near][np.abs(offsets_s).argmin()]
        return {
            person: Skeleton(joints_at(offsets_s, self.keypoints_m[near, person], max_gap_s), name)
            for person, name in enumerate(activities)
            if name != ABSENT
        }


def in_metres(joints: np.ndarray, mapping: Mapping, units: str | None) -> np.ndarray:
    """One body's joints, checked against what a body can be."""
    joints_m = mapping.flipped(joints) * anatomy.metres_per_unit(joints, mapping.units or units)
    anatomy.refuse_mirrored(joints_m)
    return joints_m
