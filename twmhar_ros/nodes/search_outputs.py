"""Publishes a search's snapshots."""

import array
import functools
import math
import time

import numpy as np
from builtin_interfaces.msg import Duration, Time
from geometry_msgs import msg as geometry
from nav_msgs.msg import OccupancyGrid
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from twmhar_ros import msg
from twmhar_ros.display.search_documents import URGENCY_COLOURS
from twmhar_ros.nodes import qos
from twmhar_ros.nodes.conversion import points
from twmhar_ros.search.building import Snapshot
from twmhar_ros.search.entries import Entry, State
from twmhar_ros.search.floor import CELL_M, Floor
from twmhar_ros.search.poses import Pose

# Markers that have not changed are sent again only this often, and vanish if this node dies.
REDRAW_ALL_S = 25.0
LIFETIME = Duration(sec=30)
MARKER_CHANGES = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def _stamp(time_s: float) -> Time:
    sec, nanosec = divmod(max(0, round(time_s * 1e9)), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def _pose_to_message(pose: Pose) -> geometry.Pose:
    return geometry.Pose(
        position=points(np.array([pose.x_m, pose.y_m, pose.z_m]))[0],
        orientation=geometry.Quaternion(z=math.sin(pose.yaw_rad / 2), w=math.cos(pose.yaw_rad / 2)),
    )


def _or_nan(value: float | None) -> float:
    return math.nan if value is None else float(value)


@functools.lru_cache(maxsize=1024)
def _entry_to_message(entry: Entry) -> msg.FoundPerson:
    return msg.FoundPerson(
        id=entry.id,
        state=entry.state.value,
        remarks=entry.remarks,
        note=entry.note,
        position=points(entry.position_m)[0],
        position_covariance=entry.covariance_m2.ravel(),
        activity=entry.activity,
        roaming=entry.roaming,
        breathing_rate_bpm=_or_nan(entry.breathing_rate_bpm),
        breathing_trend_bpm_per_min=_or_nan(entry.breathing_trend_bpm_per_min),
        first_seen=_stamp(entry.first_seen_s),
        last_seen=_stamp(entry.last_seen_s),
        seen_by=array.array("I", entry.seen_by),
        missed_by=array.array("I", entry.missed_by),
    )


def _on_floor(places_m: np.ndarray) -> list[geometry.Point]:
    return points(np.pad(places_m, ((0, 0), (0, 1))))


def _list_to_message(snapshot: Snapshot, header: Header) -> msg.FoundPersonArray:
    message = msg.FoundPersonArray(
        header=header,
        simulated=snapshot.simulated,
        people=[_entry_to_message(entry) for entry in snapshot.entries],
        possible_people=_on_floor(snapshot.possible_people_m),
        covered_share=snapshot.covered_share,
        problems=snapshot.problems,
    )
    if proposal := snapshot.proposal:
        message.has_next_pose, message.next_pose_reason = True, proposal.reason
        message.next_pose = _pose_to_message(proposal.pose)
    return message


def _floor_to_message(floor: Floor | None, header: Header) -> OccupancyGrid:
    grid = OccupancyGrid(header=header)
    grid.info.resolution = CELL_M
    if floor:
        grid.data = array.array("b", floor.percent.T.tobytes())
        grid.info.width, grid.info.height = floor.percent.shape
        grid.info.origin.position.x, grid.info.origin.position.y = floor.origin_m.tolist()
    return grid


def _marker(frame: str, ns: str, id: int, kind: int, colour: str, size_m: float) -> Marker:
    red, green, blue = (channel / 255 for channel in bytes.fromhex(colour[1:]))
    return Marker(
        header=Header(frame_id=frame),
        ns=ns,
        id=id,
        type=kind,
        scale=geometry.Vector3(x=size_m, y=size_m, z=size_m),
        color=ColorRGBA(r=red, g=green, b=blue, a=1.0),
        lifetime=LIFETIME,
    )


@functools.lru_cache(maxsize=1024)
def _entry_markers(entry: Entry, frame: str, simulated: bool) -> tuple[Marker, Marker]:
    words = [str(entry.id), entry.activity, *[entry.state.value] * (entry.state != State.LIKELY)]
    if entry.breathing_rate_bpm is not None:
        words.append(f"{entry.breathing_rate_bpm:.0f}/min")
    return _ball_and_label(
        frame,
        entry.id,
        tuple(entry.position_m.round(1).tolist()),
        URGENCY_COLOURS[entry.urgency],
        0.45 if entry.is_person else 0.25,
        " ".join(words) + " (simulated)" * simulated,
    )


@functools.lru_cache(maxsize=1024)
def _ball_and_label(
    frame: str, id: int, place_m: tuple[float, ...], colour: str, size_m: float, text: str
) -> tuple[Marker, Marker]:
    """The same objects while they look the same, so that they are not sent again."""
    ball = _marker(frame, "found", id, Marker.SPHERE, colour, size_m)
    label = _marker(frame, "found_labels", id, Marker.TEXT_VIEW_FACING, "#ffffff", 0.25)
    ball.pose.position, label.pose.position = points(np.add(place_m, [(0, 0, 0), (0, 0, 0.6)]))
    label.text = text
    return ball, label


class SearchOutputs:
    def __init__(self, node: Node, map_frame: str) -> None:
        self._frame = map_frame
        self._people = node.create_publisher(msg.FoundPersonArray, "search/people", qos.LATCHED)
        self._coverage = node.create_publisher(OccupancyGrid, "search/coverage", qos.LATCHED)
        self._next = node.create_publisher(geometry.PoseStamped, "search/next_pose", qos.LATCHED)
        self._markers = node.create_publisher(MarkerArray, "search/markers", MARKER_CHANGES)
        self._last: Snapshot | None = None
        self._drawn: dict[tuple[str, int], Marker] = {}
        self._viewers, self._redrawn_s = 0, -math.inf

    def publish(self, snapshot: Snapshot) -> None:
        header, last = Header(stamp=_stamp(snapshot.time_s), frame_id=self._frame), self._last
        self._people.publish(_list_to_message(snapshot, header))
        if snapshot.floor is not (last and last.floor):
            self._coverage.publish(_floor_to_message(snapshot.floor, header))
        if snapshot.proposal and snapshot.proposal != (last and last.proposal):
            pose = _pose_to_message(snapshot.proposal.pose)
            self._next.publish(geometry.PoseStamped(header=header, pose=pose))
        viewers = self._markers.get_subscription_count()
        if viewers:
            self._draw(snapshot, viewers > self._viewers)
        self._last, self._viewers = snapshot, viewers

    def _draw(self, snapshot: Snapshot, newcomer: bool) -> None:
        markers = [
            marker
            for entry in snapshot.entries
            for marker in _entry_markers(entry, self._frame, snapshot.simulated)
        ]
        if len(snapshot.possible_people_m):
            markers.append(_marker(self._frame, "possible", 0, Marker.SPHERE_LIST, "#f0e442", 0.25))
            markers[-1].points = _on_floor(snapshot.possible_people_m)
        if snapshot.proposal:
            markers.append(_marker(self._frame, "next_pose", 0, Marker.ARROW, "#56b4e9", 0.15))
            markers[-1].pose, markers[-1].scale.x = _pose_to_message(snapshot.proposal.pose), 1.0
        drawn = {(marker.ns, marker.id): marker for marker in markers}
        if newcomer or time.monotonic() - self._redrawn_s > REDRAW_ALL_S:
            self._redrawn_s = time.monotonic()
        else:
            markers = [each for key, each in drawn.items() if each is not self._drawn.get(key)]
        markers += [
            Marker(header=Header(frame_id=self._frame), ns=ns, id=id, action=Marker.DELETE)
            for ns, id in sorted(self._drawn.keys() - drawn.keys())
        ]
        self._drawn = drawn
        self._markers.publish(MarkerArray(markers=markers))
