"""RViz markers: skeletons, labels, the status, the wall and the radar."""

from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Pose, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from twmhar_ros.display.palette import activity_colour, headline, occupant_label, status_colour
from twmhar_ros.nodes.conversion import points
from twmhar_ros.occupants.results import Occupant, Result
from twmhar_ros.radar.description import Radar
from twmhar_ros.skeleton import BONES

# Markers vanish by themselves if this node dies.
LIFETIME = Duration(sec=1)
_BONE_ENDS = [joint for bone in BONES for joint in bone]


def _marker(
    namespace: str,
    kind: int,
    colour: str,
    size_m: Any,
    at_m: Any = (0, 0, 0),
    alpha: float = 1.0,
    **fields: Any,
) -> Marker:
    red, green, blue = (channel / 255 for channel in bytes.fromhex(colour[1:]))
    x, y, z = np.broadcast_to(size_m, 3).astype(float).tolist()
    return Marker(
        ns=namespace,
        type=kind,
        pose=Pose(position=points(at_m)[0]),
        scale=Vector3(x=x, y=y, z=z),
        color=ColorRGBA(r=red, g=green, b=blue, a=alpha),
        lifetime=LIFETIME,
        **fields,
    )


class Markers:
    def __init__(self) -> None:
        self._shown: set[tuple[str, int]] = set()
        self._radar: Radar | None = None
        self._fixtures: list[Marker] = []

    def draw(self, result: Result, radar: Radar | None, header: Header) -> MarkerArray:
        if radar is not self._radar:
            self._radar, self._fixtures = radar, _fixtures(radar) if radar else []
        status = _marker(
            "status",
            Marker.TEXT_VIEW_FACING,
            status_colour(result.status),
            0.35,
            (1, 0, 3),
            text=headline(result),
        )
        markers = [status, *self._fixtures]
        for occupant in result.occupants:
            markers += _person(occupant, result.simulated)
        shown = {(marker.ns, marker.id) for marker in markers}
        markers += [
            Marker(ns=ns, id=number, action=Marker.DELETE)
            for ns, number in sorted(self._shown - shown)
        ]
        self._shown = shown
        for marker in markers:
            marker.header = header
        return MarkerArray(markers=markers)


def _person(occupant: Occupant, simulated: bool) -> list[Marker]:
    colour, keypoints_m = activity_colour(occupant.activity), occupant.keypoints_m
    if keypoints_m is None:
        top_m = occupant.position_m[2] + 0.3
        body = _marker(
            "people", Marker.SPHERE, colour, 0.5, occupant.position_m, 0.8, id=occupant.id
        )
    else:
        top_m, joints = keypoints_m[:, 2].max(), points(keypoints_m)
        ends = [joints[joint] for joint in _BONE_ENDS]
        body = _marker(
            "people", Marker.LINE_LIST, colour, (0.05, 0, 0), id=occupant.id, points=ends
        )
    text = occupant_label(occupant) + " (simulated)" * simulated
    above_m = (*occupant.position_m[:2], top_m + 0.35)
    return [
        body,
        _marker(
            "labels", Marker.TEXT_VIEW_FACING, colour, 0.22, above_m, id=occupant.id, text=text
        ),
    ]


def _fixtures(radar: Radar) -> list[Marker]:
    (near_m, far_m), (right_m, left_m), (low_m, high_m) = (
        radar.area.x_m,
        radar.area.y_m,
        radar.area.z_m,
    )
    outline_m = [
        (near_m, right_m, 0),
        (far_m, right_m, 0),
        (far_m, left_m, 0),
        (near_m, left_m, 0),
        (near_m, right_m, 0),
    ]
    markers = [
        _marker(
            "radar", Marker.SPHERE_LIST, "#ffffff", 0.06, points=points(radar.antennas.positions_m)
        ),
        _marker(
            "area", Marker.LINE_STRIP, "#888888", (0.02, 0, 0), points=points(np.array(outline_m))
        ),
    ]
    if wall := radar.wall:
        size_m = wall.thickness_m, left_m - right_m, high_m - low_m
        centre_m = (
            wall.distance_m + wall.thickness_m / 2,
            (left_m + right_m) / 2,
            (low_m + high_m) / 2,
        )
        markers.append(_marker("wall", Marker.CUBE, "#b5651d", size_m, centre_m, 0.3))
    return markers
