"""RViz markers: people, labels, the status, coverage, the wall and the radar."""

import textwrap
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Pose, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from twmhar_ros.display import palette
from twmhar_ros.display.shapes import Sight, range_arc_m, sight
from twmhar_ros.imaging.coverage import Coverage
from twmhar_ros.nodes.conversion import points
from twmhar_ros.occupants.results import Occupant, PossiblePerson, Result
from twmhar_ros.radar.description import Radar
from twmhar_ros.skeleton import BONES

# Markers vanish by themselves if this node dies.
LIFETIME = Duration(sec=1)
STATUS_LETTERS, STATUS_LINE_M = 48, 0.22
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
        self._coverage: Coverage | None = None
        self._floor: list[Marker] = []

    def draw(self, result: Result, radar: Radar | None, header: Header) -> MarkerArray:
        if radar is not self._radar:
            self._radar, self._fixtures = radar, _fixtures(radar) if radar else []
        if result.coverage is not self._coverage:
            self._coverage = result.coverage
            self._floor = _floor(result.coverage) if result.coverage else []
        markers = [_status(result), *self._fixtures, *self._floor]
        for occupant in result.occupants:
            markers += _person(occupant, result.simulated)
        for number, possible in enumerate(result.possible_people):
            markers += _possible(possible, number)
        shown = {(marker.ns, marker.id) for marker in markers}
        markers += [
            Marker(ns=ns, id=number, action=Marker.DELETE)
            for ns, number in sorted(self._shown - shown)
        ]
        self._shown = shown
        for marker in markers:
            marker.header = header
        return MarkerArray(markers=markers)


def _status(result: Result) -> Marker:
    """Below the floor and behind the radar, where nobody's label can be."""
    texts = palette.verdict(result), *result.reasons, *(f"note: {n}" for n in result.notices)
    lines = [texts[0]] + [
        line for text in texts[1:] for line in textwrap.wrap(text, STATUS_LETTERS)
    ]
    return _marker(
        "status",
        Marker.TEXT_VIEW_FACING,
        palette.status_colour(result.status),
        STATUS_LINE_M,
        (-0.5, 0, -0.7 - len(lines) * STATUS_LINE_M / 2),
        text="\n".join(lines),
    )


def _floor(coverage: Coverage) -> list[Marker]:
    """Two triangles for each run of like cells, which is far fewer points than one a cell."""
    levels, markers = sight(coverage), []
    for level in Sight:
        edges = np.diff(np.equal(levels.T, level), axis=1, prepend=False, append=False)
        rows, ends = np.nonzero(edges)
        if len(rows):
            x = np.column_stack([ends[::2], ends[1::2]])[:, [0, 1, 1, 0, 1, 0]]
            y = rows[::2, None] + np.array([0, 0, 1, 0, 1, 1])
            corners_m = np.stack([x, y, 0 * x], axis=-1) * coverage.cell_m + (*coverage.origin_m, 0)
            markers.append(
                _marker(
                    "masked_zones" if level == Sight.MASKED else "coverage",
                    Marker.TRIANGLE_LIST,
                    palette.SIGHT_COLOURS[level],
                    1,
                    alpha=0.15 if level == Sight.COVERED else 0.4,
                    id=int(level),
                    points=points(corners_m),
                )
            )
    return markers


def _blob(name: str, someone: Occupant | PossiblePerson, colour: str, **fields: Any) -> Marker:
    """For someone with no pose: a ball, or an arc where only the range is known."""
    arc_m = range_arc_m(someone.position_m, someone.covariance_m2)
    if arc_m is None:
        return _marker(name, Marker.SPHERE, colour, 0.5, someone.position_m, **fields)
    return _marker(name, Marker.LINE_STRIP, colour, (0.15, 0, 0), points=points(arc_m), **fields)


def _label(name: str, number: int, text: str, colour: str, over_m: Any) -> Marker:
    at_m = np.add(over_m, (0, 0, 0.35 + 0.11 * text.count("\n")))
    return _marker(name, Marker.TEXT_VIEW_FACING, colour, 0.22, at_m, id=number, text=text)


def _person(occupant: Occupant, simulated: bool) -> list[Marker]:
    colour, keypoints_m = palette.activity_colour(occupant.activity), occupant.keypoints_m
    look: Any = {"id": occupant.id, "alpha": 0.4 if palette.is_long_unseen(occupant) else 0.9}
    if keypoints_m is None:
        top_m = occupant.position_m[2] + 0.3
        body = _blob("people", occupant, colour, **look)
    else:
        top_m, joints = keypoints_m[:, 2].max(), points(keypoints_m)
        ends = [joints[joint] for joint in _BONE_ENDS]
        body = _marker("people", Marker.LINE_LIST, colour, (0.05, 0, 0), points=ends, **look)
    text = palette.occupant_label(occupant).replace(", ", "\n") + " (simulated)" * simulated
    return [body, _label("labels", occupant.id, text, colour, (*occupant.position_m[:2], top_m))]


def _possible(possible: PossiblePerson, number: int) -> list[Marker]:
    colour, text = palette.POSSIBLE_COLOUR, palette.possible_label(possible)
    return [
        _blob("possible_people", possible, colour, id=number, alpha=0.4),
        _label(
            "possible_labels", number, text, colour, possible.position_m + np.array((0, 0, 0.3))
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
