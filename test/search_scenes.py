"""Results as an ideal radar would give them, for people whose places on the map are known."""

import math
from types import SimpleNamespace as Fields

import numpy as np

from twmhar_ros.imaging.coverage import Coverage
from twmhar_ros.occupants.results import Occupant, Result, Status
from twmhar_ros.search.poses import Pose

WEST, WEST_AGAIN = Pose(0, 0, 0), Pose(0, 1.5, 0)
SOUTH = Pose(5, -5, math.pi / 2)


def coverage(chance=0.99):
    """From 0.5 to 10.5 m ahead, and 3 m to either side."""
    return Coverage((0.5, -3.0), 0.25, np.full((40, 24), chance), np.zeros((40, 24), bool))


def occupant(id, place_m, activity="lying", sigma_m=(0.05, 0.1), velocity_m_s=(0, 0), **more):
    usual = {
        "id": id,
        "position_m": np.array([*place_m, 0.2], float),
        "velocity_m_s": np.array([*velocity_m_s, 0], float),
        "covariance_m2": np.diag(np.square([*sigma_m, 0.1])),
        "confidence": 0.95,
        "activity": activity,
        "activity_probabilities": {activity: 1.0},
        "keypoints_m": None,
        "breathing_rate_bpm": None,
        "age_s": 0.0,
        "unseen_s": 0.0,
    }
    return Occupant(**usual | more)


def seen(id, pose, place_m, **more):
    """Someone at a place on the map."""
    return occupant(id, pose.from_map(place_m), **more)


def result(*occupants, chance=0.99, status=Status.OK, **more):
    return Result(status, (), occupants, coverage=coverage(chance), **more)


class Robot:
    def __init__(self, search, name="/robot"):
        self.search, self.name, self.time_s = search, name, 1000.0

    def hear(self, heard, pose):
        self.time_s += 1
        self.search.observe(self.name, self.time_s, heard, pose)
        return self.search.snapshot(self.time_s)

    def watch(self, pose, people, seconds=10, **more):
        """`people` gives the occupants at each second."""
        for second in range(seconds):
            snapshot = self.hear(result(*people(second), **more), pose)
        return snapshot

    def drive(self, seconds=5):
        for _ in range(seconds):
            self.hear(Result(Status.SENSOR_MOVING), Pose(-5, -5, 0))

    def scan(self, pose, *places_m, told=None, chance=0.99, **more):
        """Drives there, and sees people who keep still."""
        self.drive()

        def people(second):
            return [seen(n, pose, m, age_s=second, **more) for n, m in enumerate(places_m, 1)]

        return self.watch(told or pose, people, chance=chance)


def places(snapshot):
    return [entry.position_m[:2].round(2).tolist() for entry in snapshot.entries]


def transform(parent, child, time_s, place_m=(0, 0, 0), turn=(0, 0, 0, 1)):
    """With the fields of a `geometry_msgs/TransformStamped`."""
    sec, nanosec = divmod(round(time_s * 1e9), 10**9)
    return Fields(
        header=Fields(frame_id=parent, stamp=Fields(sec=sec, nanosec=nanosec)),
        child_frame_id=child,
        transform=Fields(
            translation=Fields(**dict(zip("xyz", place_m, strict=True))),
            rotation=Fields(**dict(zip("xyzw", turn, strict=True))),
        ),
    )


def yaw(degrees):
    return 0, 0, math.sin(math.radians(degrees) / 2), math.cos(math.radians(degrees) / 2)
