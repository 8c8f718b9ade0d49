"""Puts sightings on the map, and joins those of one person into one place."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from twmhar_ros.search.poses import PoseError, rotation
from twmhar_ros.search.records import Place, Scan, Sighting

# Each side of a body echoes from a slightly different spot.
BODY_M = 0.08
# Past this deviation across the line of sight, a sighting is an arc and no longer an ellipse.
ARC_ABOVE_M = 0.75
ARC_PASSES = 6
_IDENTITY = np.eye(2)


@dataclass(frozen=True)
class Estimate:
    place_m: np.ndarray  # [2], on the map
    covariance_m2: np.ndarray  # [2, 2]


def inverse(matrix: np.ndarray) -> np.ndarray:
    """At this size, far quicker than LAPACK."""
    (a, b), (c, d) = matrix.tolist()
    return np.array([[d, -b], [-c, a]]) / (a * d - b * c)


def is_arc(sighting: Sighting) -> bool:
    return sighting.covariance_m2[1][1] > ARC_ABOVE_M**2


def present(sightings: Iterable[Sighting], scans: Mapping[int, Scan]) -> list[Sighting]:
    """The sightings that tell where a person is now, newest first, one for each viewpoint."""
    newest_first = sorted(sightings, key=lambda each: -each.last_s)
    if newest_first[0].travelling:
        return newest_first[:1]
    moved_s = last_travel_s(newest_first)
    best: dict[int, Sighting] = {}
    for sighting in newest_first:
        viewpoint = scans[sighting.scan_id].viewpoint
        if sighting.last_s >= moved_s and not sighting.travelling:
            best.setdefault(viewpoint, sighting)
    return list(best.values())


def last_travel_s(sightings: Iterable[Sighting]) -> float:
    times_s = (each.last_travel_s for each in sightings if each.last_travel_s is not None)
    return max(times_s, default=-math.inf)


class Fusion:
    def __init__(self, scans: Mapping[int, Scan], pose_error: PoseError) -> None:
        self.scans, self.pose_error = scans, pose_error

    def on_map(
        self, sighting: Sighting, near_m: np.ndarray | None = None, place_m: Place | None = None
    ) -> Estimate:
        """An arc is given as its tangent at `near_m`. `place_m` replaces the sighting's own."""
        scan = self.scans[sighting.scan_id]
        seen_m = place_m or sighting.place_m
        turn = rotation(scan.pose.yaw_rad)
        offset_m = turn @ seen_m
        if near_m is not None and is_arc(sighting):
            towards_m = near_m - scan.pose.place_m
            swing_rad = math.remainder(
                math.atan2(*towards_m[::-1]) - math.atan2(*offset_m[::-1]), math.tau
            )
            turn = rotation(scan.pose.yaw_rad + swing_rad)
            offset_m = turn @ seen_m
            across_m = np.array([-offset_m[1], offset_m[0]])
            offset_m = offset_m - swing_rad * across_m
        else:
            across_m = np.array([-offset_m[1], offset_m[0]])
        across_m *= self.pose_error.heading_rad
        covariance_m2 = turn @ sighting.covariance_m2 @ turn.T + across_m[:, None] * across_m
        covariance_m2 += (BODY_M**2 + self.pose_error.place_m**2) * _IDENTITY
        if scan.jumped_from:
            jump_m = scan.jumped_from.to_map(seen_m) - scan.pose.to_map(seen_m)
            covariance_m2 += jump_m[:, None] * jump_m
        return Estimate(scan.pose.place_m + offset_m, covariance_m2)

    def join(self, sightings: list[Sighting]) -> Estimate:
        """Each view is sharp in range, so views from different sides sharpen the place most."""
        if len(sightings) == 1:
            return self.on_map(sightings[0])
        joined = _product([self.on_map(each) for each in sightings])
        for _ in range(ARC_PASSES if any(map(is_arc, sightings)) else 0):
            joined = _product([self.on_map(each, joined.place_m) for each in sightings])
        return joined


def _product(estimates: list[Estimate]) -> Estimate:
    information, pull, origin_m = np.zeros((2, 2)), np.zeros(2), estimates[0].place_m
    for estimate in estimates:
        weight = inverse(estimate.covariance_m2)
        information += weight
        pull += weight @ (estimate.place_m - origin_m)
    covariance_m2 = inverse(information)
    return Estimate(origin_m + covariance_m2 @ pull, covariance_m2)
