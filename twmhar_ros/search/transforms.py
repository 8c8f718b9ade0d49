"""Finds each radar's pose on the map from TF messages, whether live or out of a bag."""

import bisect
import math
import posixpath
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.occupants.results import Result, Status
from twmhar_ros.radar.frames import seconds
from twmhar_ros.search.poses import Pose

TF_TYPE = "tf2_msgs/msg/TFMessage"
# A transform holds for this long either side of its stamp. Localisers send one a second or more.
FRESH_S = 2.0
# Longer than a frame takes to arrive. With more, a slow clock would find an old pose unnoticed.
KEPT_S = 3.0
MAX_FRAMES = 10_000
MAX_SAMPLES = 5_000
MAX_TILT_RAD = math.radians(10)
# A localiser's ordinary corrections to odometry are far smaller.
JUMP_M = 1.0
Sample = tuple[float, float, float, float, float, float, float]  # x, y, z, then a quaternion


@dataclass
class _Edge:
    parent: str
    static: bool
    times_s: list[float] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)

    def add(self, time_s: float, sample: Sample) -> None:
        # A clock that starts again, as when a bag loops, voids all that came before.
        if self.static or (self.times_s and time_s < self.times_s[-1] - KEPT_S):
            self.times_s, self.samples = [], []
        place = bisect.bisect(self.times_s, time_s)
        self.times_s.insert(place, time_s)
        self.samples.insert(place, sample)
        old = max(bisect.bisect(self.times_s, time_s - KEPT_S), len(self.times_s) - MAX_SAMPLES)
        del self.times_s[:old], self.samples[:old]

    def at(self, time_s: float, child: str) -> np.ndarray:
        """The nearest sample in time: a radar that sees anything is standing still."""
        after = bisect.bisect(self.times_s, time_s)
        nearest = min(
            range(max(0, after - 1), min(after + 1, len(self.times_s))),
            key=lambda index: abs(self.times_s[index] - time_s),
        )
        late_s = time_s - self.times_s[nearest]
        name = f"the transform from {self.parent} to {child}"
        if not self.static and late_s > FRESH_S:
            raise InputError(
                f"{name} is stale, {late_s:.0f} s older than the radar's frame: its publisher "
                "has stopped, or their clocks disagree"
            )
        if not self.static and late_s < -FRESH_S:
            raise InputError(
                f"{name} is {-late_s:.0f} s newer than the radar's frame: their clocks disagree, "
                "or the frame came late"
            )
        return _matrix(self.samples[nearest], name)


def _matrix(sample: Sample, name: str) -> np.ndarray:
    *place_m, x, y, z, w = sample
    length = math.hypot(x, y, z, w)
    if not (math.isfinite(sum(place_m)) and abs(length - 1) < 0.01):
        raise InputError(f"{name} holds NaN, or a quaternion whose length is not 1")
    x, y, z, w = x / length, y / length, z / length, w / length
    return np.array(
        [
            [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), place_m[0]],
            [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), place_m[1]],
            [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), place_m[2]],
            [0, 0, 0, 1],
        ]
    )


def _sample(place: Any, turn: Any) -> Sample:
    return place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w


def _level_pose(matrix: np.ndarray, name: str) -> Pose:
    tilt_rad = math.acos(min(1, max(-1, matrix[2, 2])))
    if tilt_rad > MAX_TILT_RAD:
        raise InputError(
            f"{name} leans {math.degrees(tilt_rad):.0f} degrees on the map, past the limit of "
            f"{math.degrees(MAX_TILT_RAD):.0f}; its z must point up"
        )
    x_m, y_m, z_m = matrix[:3, 3].tolist()
    return Pose(x_m, y_m, math.atan2(matrix[1, 0], matrix[0, 0]), z_m)


def pose_from_message(message: Any, name: str) -> Pose:
    """A `geometry_msgs/Pose`."""
    return _level_pose(_matrix(_sample(message.position, message.orientation), name), name)


class Transforms:
    """A robot that has TF topics in its own namespace gets a tree of its own, as in nav2."""

    def __init__(self, map_frame: str = "map") -> None:
        self.map_frame = map_frame.lstrip("/")
        self._trees: dict[str, dict[str, _Edge]] = defaultdict(dict)
        self._claims: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
        self._jumps: list[str] = []

    def add(self, topic: str, message: Any) -> None:
        """Takes a `tf2_msgs/TFMessage`."""
        namespace, name = posixpath.split(topic)
        tree, static = self._trees[namespace or "/"], name == "tf_static"
        for stamped in message.transforms:
            parent, child = stamped.header.frame_id.lstrip("/"), stamped.child_frame_id.lstrip("/")
            edge = tree.get(child)
            if edge is None and len(tree) >= MAX_FRAMES:
                continue
            if edge is None or (edge.parent, edge.static) != (parent, static):
                edge = tree[child] = _Edge(parent, static)
            sample = _sample(stamped.transform.translation, stamped.transform.rotation)
            if parent == self.map_frame and child.endswith("odom") and edge.samples:
                self._watch_for_jump(child, math.dist(sample[:2], edge.samples[-1][:2]))
            edge.add(seconds(stamped.header.stamp), sample)

    def _watch_for_jump(self, child: str, step_m: float) -> None:
        if step_m > JUMP_M:
            self._jumps.append(
                f"localisation jumped: {child} moved {step_m:.1f} m on the map. If the map itself "
                "was redrawn, scan the earlier places again"
            )

    def take_jumps(self) -> list[str]:
        jumps, self._jumps = self._jumps, []
        return jumps

    def place(
        self, radar: str, result: Result, frame_id: str, stamp_s: float, now_s: float
    ) -> Pose | InputError:
        """A result's pose, or why it has none."""
        if result.status == Status.NO_DATA:
            # Its frame is only a guess until the first real one has come.
            return InputError("it has no data")
        try:
            return self.locate(radar, frame_id, stamp_s, now_s)
        except InputError as error:
            return error

    def locate(self, radar: str, frame_id: str, stamp_s: float, now_s: float) -> Pose:
        """The pose of the radar in this namespace, or an InputError that says why there is none."""
        frame_id = frame_id.lstrip("/")
        namespace = self._tree_for(radar)
        claims = self._claims[namespace, frame_id]
        claims[radar] = now_s
        rivals = [name for name, heard_s in claims.items() if abs(now_s - heard_s) <= FRESH_S]
        if len(rivals) > 1:
            raise InputError(
                f"the radars in {' and '.join(sorted(rivals))} both use the frame {frame_id}; give "
                "each a frame_id of its own"
            )
        # What the robot's own topics lack, such as the map's place in a world, may be on /tf.
        tree = self._trees["/"] | self._trees[namespace] if namespace != "/" else self._trees["/"]
        from_radar, from_map = _ancestry(tree, frame_id), _ancestry(tree, self.map_frame)
        if from_radar[-1] != from_map[-1]:
            known = f"; it leads only to {from_radar[-1]}" if len(from_radar) > 1 else ""
            raise InputError(f"there is no transform from {self.map_frame} to {frame_id}{known}")
        matrix = np.eye(4)
        for child in from_radar:
            if child not in from_map:
                matrix = tree[child].at(stamp_s, child) @ matrix
        for child in reversed(from_map):
            if child not in from_radar:
                matrix = np.linalg.solve(tree[child].at(stamp_s, child), matrix)
        return _level_pose(matrix, f"the frame {frame_id}")

    def _tree_for(self, radar: str) -> str:
        namespace = posixpath.join("/", radar).rstrip("/") or "/"
        while namespace != "/" and namespace not in self._trees:
            namespace = posixpath.dirname(namespace)
        return namespace


def _ancestry(tree: dict[str, _Edge], frame_id: str) -> list[str]:
    frames = [frame_id]
    while edge := tree.get(frames[-1]):
        if edge.parent in frames:
            raise InputError(f"the transforms above {frame_id} form a loop at {edge.parent}")
        frames.append(edge.parent)
    return frames
