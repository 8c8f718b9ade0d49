"""Where to park next: the pose that would cover most of what is unseen, or settle a doubt."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from twmhar_ros.imaging.coverage import Coverage
from twmhar_ros.search.floor import COVERED_PERCENT, Floor, cell_centres_m, is_inside
from twmhar_ros.search.poses import Pose
from twmhar_ros.search.records import Scan, chances_in
from twmhar_ros.search.robot_map import PARKING_EVERY_M, STAND_OFF_M, RobotMap
from twmhar_ros.search.settings import Rectangle

# A scan is expected to go like the best of this many before it, and never worse than this chance.
RECENT_SCANS = 5
LEAST_CHANCE = 0.2
SAMPLE_EVERY_M = 0.5
# Each scan that was aimed at a place and failed leaves this share of the hope for it.
HOPE_LEFT = 0.3
# Settling a doubt is worth as much as this much new floor, and a scan is not worth less than this.
DOUBT_M2 = 20.0
WORTHWHILE_M2 = 1.0
# A drive this long halves a pose's worth.
FAR_M = 40.0
# A nearer pose has the same shadows and the same ghosts.
NEW_VIEW_M = 0.9
SIDESTEPS_M = (1, 2, 3, 4, 6)
MAX_CANDIDATES = 300


@dataclass(frozen=True)
class Doubt:
    name: str
    place_m: np.ndarray  # [2]


@dataclass(frozen=True)
class Proposal:
    pose: Pose  # of the radar's frame
    reason: str


@dataclass(frozen=True)
class Ground:
    """What is known of the building, and where the robots are in it."""

    area_m: Rectangle | None
    robot_map: RobotMap | None
    radars: list[Pose]

    def is_wanted(self, places_m: np.ndarray, ahead_axis: int | None = None) -> np.ndarray:
        """Along `ahead_axis`, what lies past open floor belongs to another wall's scan."""
        wanted = is_inside(self.area_m, places_m)
        if self.robot_map:
            is_open = self.robot_map.is_open(places_m, self.radars)
            if ahead_axis is not None:
                is_open = np.logical_or.accumulate(is_open, ahead_axis)
            wanted &= ~(is_open | self.robot_map.is_wall(places_m))
        return wanted


def propose(
    floor: Floor, scans: list[Scan], doubts: list[Doubt], ground: Ground
) -> Proposal | None:
    """None when no pose would add anything."""
    recent = [scan.coverage for scan in scans if scan.coverage][-RECENT_SCANS:]
    poses = _unvisited(_candidates(scans, ground), scans)
    if not (recent and len(poses)):
        return None
    expected = max(recent, key=lambda coverage: coverage.chance.sum())
    drive_m = np.min([np.hypot(*(poses[:, :2] - each.place_m).T) for each in ground.radars], axis=0)
    # Of very many, the nearest, and a sprinkling of the rest.
    order = np.argsort(drive_m)
    near, far = order[:MAX_CANDIDATES], order[MAX_CANDIDATES:]
    chosen = np.concatenate([near, far[:: 1 + 3 * len(far) // MAX_CANDIDATES]])
    poses, drive_m = poses[chosen], drive_m[chosen]
    new_m2 = _new_floor_m2(poses, expected, floor, ground)
    settles = _settling(poses, expected, floor, doubts)
    worth_m2 = new_m2 + DOUBT_M2 * settles.sum(axis=1)
    if worth_m2.max() < WORTHWHILE_M2:
        return None
    best = int(np.argmax((worth_m2 >= WORTHWHILE_M2) * worth_m2 / (1 + drive_m / FAR_M)))
    names = [doubt.name for doubt, hope in zip(doubts, settles[best], strict=True) if hope]
    reasons = [f"cover about {new_m2[best]:.0f} m² more"] * bool(new_m2[best] >= WORTHWHILE_M2)
    reasons += [f"settle {', '.join(dict.fromkeys(names))}"] * bool(names)
    x_m, y_m, yaw_rad = poses[best].tolist()
    pose = Pose(x_m, y_m, math.remainder(yaw_rad, math.tau), scans[-1].pose.z_m)
    return Proposal(pose, f"to {' and '.join(reasons)}")


def _candidates(scans: list[Scan], ground: Ground) -> np.ndarray:
    if ground.robot_map:
        return ground.robot_map.parking(ground.radars)
    # With no map, the walls that are known are those scanned so far and the area's own.
    poses = [
        (*scan.pose.to_map((0, side * step_m)), scan.pose.yaw_rad)
        for scan in scans[-4 * RECENT_SCANS :]
        for step_m in SIDESTEPS_M
        for side in (1, -1)
    ]
    if ground.area_m:
        x0, x1, y0, y1 = ground.area_m
        for x_m in np.arange(x0 + PARKING_EVERY_M, x1, PARKING_EVERY_M):
            poses += [(x_m, y0 - STAND_OFF_M, math.pi / 2), (x_m, y1 + STAND_OFF_M, -math.pi / 2)]
        for y_m in np.arange(y0 + PARKING_EVERY_M, y1, PARKING_EVERY_M):
            poses += [(x0 - STAND_OFF_M, y_m, 0), (x1 + STAND_OFF_M, y_m, math.pi)]
    return np.reshape(poses, (-1, 3))


def _unvisited(poses: np.ndarray, scans: list[Scan]) -> np.ndarray:
    visited = np.reshape(
        [(s.pose.x_m, s.pose.y_m, s.pose.yaw_rad) for s in scans if s.trusted], (-1, 3)
    )
    apart = poses[:, None] - visited
    same = (np.hypot(apart[..., 0], apart[..., 1]) < NEW_VIEW_M) & (np.cos(apart[..., 2]) > 0.7)
    return poses[~same.any(axis=1)]


def _hopes(expected: Coverage, places_m: np.ndarray) -> np.ndarray:
    chances = chances_in(expected, places_m)
    return np.where(chances < 0, 0, np.maximum(chances, LEAST_CHANCE))


def _new_floor_m2(
    poses: np.ndarray, expected: Coverage, floor: Floor, ground: Ground
) -> np.ndarray:
    size_m = np.multiply(expected.chance.shape, expected.cell_m)
    shape = tuple(np.maximum(np.round(size_m / SAMPLE_EVERY_M).astype(int), 1))
    ahead_m = cell_centres_m(np.array(expected.origin_m), shape, SAMPLE_EVERY_M).reshape(-1, 2)
    # Places on the floor are complex numbers here, so that one product turns them all.
    turned = np.exp(1j * poses[:, 2:]) * (ahead_m @ (1, 1j)) + (poses[:, :2] @ (1, 1j))[:, None]
    places_m = turned.view(float).reshape(len(poses), *shape, 2)
    # A sliver beside covered floor, such as the strip along a wall, is too thin to hide anyone.
    covered = ndimage.binary_dilation(floor.percent >= COVERED_PERCENT)
    hope = np.where(covered, 0, HOPE_LEFT**floor.looks)
    hopes = floor.at(hope, places_m, 1) * ground.is_wanted(places_m, ahead_axis=1)
    return hopes.reshape(len(poses), -1) @ _hopes(expected, ahead_m) * SAMPLE_EVERY_M**2


def _settling(
    poses: np.ndarray, expected: Coverage, floor: Floor, doubts: list[Doubt]
) -> np.ndarray:
    """`[poses, doubts]`: the hope of settling each."""
    places_m = np.reshape([doubt.place_m for doubt in doubts], (-1, 2))
    ahead = (places_m @ (1, 1j) - (poses[:, :2] @ (1, 1j))[:, None]) * np.exp(-1j * poses[:, 2:])
    looks = np.maximum(floor.at(floor.looks, places_m, 1) - 1, 0)
    return _hopes(expected, np.stack([ahead.real, ahead.imag], axis=-1)) * HOPE_LEFT**looks


def covered_share(floor: Floor, ground: Ground) -> float:
    """Of the stated area or, with none, of all that the scans were aimed at."""
    wanted = ground.is_wanted(floor.centres_m())
    if not ground.area_m:
        wanted &= floor.looks > 0
    return float((floor.percent[wanted] >= COVERED_PERCENT).sum() / max(1, wanted.sum()))
