"""What a bag holds for a search besides frames: transforms, and the robot's map."""

import heapq
from collections import deque
from dataclasses import dataclass
from pathlib import Path

from twmhar_ros.errors import InputError
from twmhar_ros.occupants.results import Result
from twmhar_ros.radar.bags.reader import BagRecording, bag_messages
from twmhar_ros.radar.bags.types import FRAMES_TOPIC
from twmhar_ros.radar.frames import seconds
from twmhar_ros.search.robot_map import MAP_TYPE, RobotMap
from twmhar_ros.search.survey import Observation
from twmhar_ros.search.transforms import TF_TYPE, Transforms

# The frames that stand still in the world, best first. A robot with no localiser has only odom.
FIXED_FRAMES = ("map", "world", "odom")


@dataclass(frozen=True)
class Stamped:
    """A result with its frame's header, and the recorder's time."""

    arrival_s: float
    frame_id: str
    stamp_s: float
    result: Result


def stamped(recording: BagRecording, results: dict[int, Result]) -> list[Stamped]:
    """`results` are keyed by the index of their frame."""
    return [
        Stamped(arrival_s, frame.header.frame_id, seconds(frame.header.stamp), results[index])
        for index, (_, arrival_s, frame) in enumerate(recording.messages(FRAMES_TOPIC))
        if index in results
    ]


def fixed_frame(path: Path) -> str:
    parents: set[str] = set()
    for _, _, message in bag_messages(path, TF_TYPE):
        parents |= {each.header.frame_id.lstrip("/") for each in message.transforms}
        if FIXED_FRAMES[0] in parents:
            break
    if not parents:
        raise InputError(
            f"{path}: holds no transforms; list it in a survey file, with position_m and yaw_deg"
        )
    for frame in FIXED_FRAMES:
        if frame in parents:
            return frame
    raise InputError(
        f"{path}: has transforms from {', '.join(sorted(parents)[:8])}, and none from "
        f"{', '.join(FIXED_FRAMES)}; name the fixed one with --map-frame"
    )


def located(
    path: Path, map_frame: str, radars: dict[str, list[Stamped]], prefix: str = ""
) -> tuple[list[list[Observation]], list[str]]:
    """Each result gets its pose from the transforms that had arrived by then, as in the node.

    `radars` are keyed by namespace, and named with `prefix` before it. Also returns the jumps.
    """
    transforms = Transforms(map_frame)
    observations: dict[str, list[Observation]] = {namespace: [] for namespace in radars}
    messages = bag_messages(path, TF_TYPE)
    message = next(messages, None)
    for namespace, each in heapq.merge(
        *([(namespace, each) for each in results] for namespace, results in radars.items()),
        key=lambda pair: pair[1].arrival_s,
    ):
        while message and message[1] <= each.arrival_s:
            transforms.add(message[0], message[2])
            message = next(messages, None)
        pose = transforms.place(namespace, each.result, each.frame_id, each.stamp_s, each.arrival_s)
        name = (prefix + namespace).rstrip("/") or "/"
        observations[namespace].append(Observation(name, each.arrival_s, each.result, pose))
    return list(observations.values()), transforms.take_jumps()


def last_map(path: Path, map_frame: str) -> RobotMap | None:
    maps = deque(
        (
            message
            for topic, _, message in bag_messages(path, MAP_TYPE)
            if topic.endswith("/map") and message.header.frame_id.lstrip("/") == map_frame
        ),
        maxlen=1,
    )
    return RobotMap.from_message(maps[0]) if maps else None
