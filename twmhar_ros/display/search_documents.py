"""A search's snapshot as plain values: the list for programs, and the view for the page."""

import base64
import functools
import io
import math
from typing import Any

import numpy as np
from PIL import Image

from twmhar_ros.search.building import Snapshot
from twmhar_ros.search.entries import Entry, State, Urgency
from twmhar_ros.search.floor import CELL_M, COVERED_PERCENT, Floor, is_inside
from twmhar_ros.search.poses import Pose
from twmhar_ros.search.robot_map import FREE, WALL, RobotMap
from twmhar_ros.search.settings import Rectangle

# Okabe and Ito's colours, which stay distinct to colour-blind eyes.
URGENCY_COLOURS = {
    Urgency.ALARM: "#d5271c",
    Urgency.DOWN: "#d55e00",
    Urgency.STILL: "#0072b2",
    Urgency.ON_THE_MOVE: "#007a5a",
    Urgency.DOUBTFUL: "#8a5fa8",
    Urgency.CLOSED: "#6b7280",
}
# Half-seen floor is amber, and never a paler shade of the green that means "covered".
_COVERED_RGBA, _PARTLY_RGB = (190, 230, 208, 255), (250, 222, 160)
# The hatching of unseen floor shows through the map's free cells, which nobody has searched.
_FREE_RGBA, _WALL_RGBA = (255, 255, 255, 175), (40, 46, 56, 255)


def summary(snapshot: Snapshot) -> str:
    """Never says "nobody" of more than the floor that is covered."""
    states = [entry.state for entry in snapshot.entries]
    count = states.count(State.LIKELY) + states.count(State.CONFIRMED)
    parts = [f"{count} {'person' if count == 1 else 'people'}" if count else "Nobody listed yet"]
    for number, name in (
        (states.count(State.DOUBTFUL), "doubtful"),
        (len(snapshot.possible_people_m), "possible"),
        (states.count(State.RESCUED), "rescued"),
    ):
        parts += [f"{number} {name}"] * bool(number)
    of = "the area" if snapshot.area_m else "the scanned floor"
    return f"{', '.join(parts)}; {math.floor(100 * snapshot.covered_share)}% of {of} is covered"


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)


def _pose_fields(pose: Pose) -> dict[str, Any]:
    return {
        "position_m": [round(pose.x_m, 3), round(pose.y_m, 3)],
        "yaw_deg": round(math.degrees(pose.yaw_rad), 1),
    }


@functools.lru_cache(maxsize=1024)
def _entry_fields(entry: Entry) -> dict[str, Any]:
    return {
        "id": entry.id,
        "state": entry.state,
        "position": entry.position_m.round(3).tolist(),
        "position_covariance": entry.covariance_m2.round(5).tolist(),
        "activity": entry.activity,
        "roaming": entry.roaming,
        "breathing_rate_bpm": _rounded(entry.breathing_rate_bpm, 1),
        "breathing_trend_bpm_per_min": _rounded(entry.breathing_trend_bpm_per_min, 2),
        "first_seen_s": round(entry.first_seen_s, 1),
        "last_seen_s": round(entry.last_seen_s, 1),
        "seen_by": entry.seen_by,
        "missed_by": entry.missed_by,
        "remarks": entry.remarks,
        "note": entry.note,
    }


def _shared_fields(snapshot: Snapshot) -> dict[str, Any]:
    proposal = snapshot.proposal
    return {
        "possible_people": [{"position": p} for p in snapshot.possible_people_m.round(3).tolist()],
        "simulated": snapshot.simulated,
        "time_s": round(snapshot.time_s, 1),
        "covered_share": round(snapshot.covered_share, 3),
        "next_pose": proposal and _pose_fields(proposal.pose) | {"reason": proposal.reason},
        "problems": snapshot.problems,
        "scans": [
            {"id": scan.id, "radar": scan.radar, **_pose_fields(scan.pose)}
            | {"start_s": round(scan.start_s, 1), "end_s": round(scan.end_s, 1)}
            for scan in snapshot.scans
        ],
    }


def list_document(snapshot: Snapshot) -> dict[str, Any]:
    entries = snapshot.entries
    return {
        "people": [_entry_fields(each) for each in entries if each.is_person],
        "doubtful": [_entry_fields(each) for each in entries if each.state == State.DOUBTFUL],
        "false": [_entry_fields(each) for each in entries if each.state == State.FALSE],
        **_shared_fields(snapshot),
    }


@functools.lru_cache(maxsize=1024)
def _shown_entry(entry: Entry) -> dict[str, Any]:
    return _entry_fields(entry) | {
        "colour": URGENCY_COLOURS[entry.urgency],
        "trace_percent": [round(100 * value) for value in entry.breath_trace],
        "trace_step_s": entry.breath_step_s,
    }


def view_document(snapshot: Snapshot) -> dict[str, Any]:
    return {
        "summary": summary(snapshot),
        "entries": [_shown_entry(entry) for entry in snapshot.entries],
        "radars": [
            {
                "name": radar.name,
                "pose": radar.pose and _pose_fields(radar.pose),
                "status": radar.status,
                "scan": radar.scan_id,
                "covered_share": round(radar.covered_share, 2),
            }
            for radar in snapshot.radars
        ],
        "area_m": snapshot.area_m,
        "free": snapshot.robot_map and _map_layer(snapshot.robot_map, FREE, _FREE_RGBA),
        "floor": snapshot.floor and _floor_layer(snapshot.floor, snapshot.area_m),
        "walls": snapshot.robot_map and _map_layer(snapshot.robot_map, WALL, _WALL_RGBA),
        **_shared_fields(snapshot),
    }


def _floor_layer(floor: Floor, area_m: Rectangle | None) -> dict[str, Any]:
    rgba = np.zeros((*floor.percent.shape, 4), np.uint8)
    rgba[..., :3], rgba[..., 3] = _PARTLY_RGB, 2.5 * floor.percent.clip(0, 100)
    rgba[floor.percent >= COVERED_PERCENT] = _COVERED_RGBA
    rgba[~is_inside(area_m, floor.centres_m())] = 0
    x_m, y_m = floor.origin_m.tolist()
    return _layer(rgba, Pose(x_m, y_m, 0), CELL_M)


@functools.lru_cache(maxsize=2)
def _map_layer(robot_map: RobotMap, kind: int, colour: tuple[int, ...]) -> dict[str, Any]:
    rgba = (robot_map.cells == kind)[..., None] * np.array(colour, np.uint8)
    return _layer(rgba, robot_map.origin, robot_map.cell_m)


def _layer(rgba: np.ndarray, origin: Pose, cell_m: float) -> dict[str, Any]:
    """The picture's first row is at the origin, with x along it."""
    picture = io.BytesIO()
    Image.fromarray(rgba.swapaxes(0, 1)).save(picture, "png", compress_level=3)
    return _pose_fields(origin) | {
        "size_m": [cell_m * count for count in rgba.shape[:2]],
        "picture": f"data:image/png;base64,{base64.b64encode(picture.getvalue()).decode()}",
    }
