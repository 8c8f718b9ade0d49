"""How well three scans find the people in a simulated furnished room.

./run python -m twmhar_ros.bench.search --rooms 100 --cache /tmp/search-scans

Scanning takes nearly all the time, so `--cache` keeps each scan's results for the next run. Empty
it whenever the simulator or the detector changes.
"""

from twmhar_ros.process import use_one_thread

use_one_thread()

# ruff: noqa: E402
import argparse
import functools
import gzip
import json
import math
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_json

from twmhar_ros.evaluation.scoring import match_on_floor
from twmhar_ros.files import atomically
from twmhar_ros.imaging.coverage import Coverage
from twmhar_ros.occupants.results import Occupant, PossiblePerson, Result, Status
from twmhar_ros.pipeline import Pipeline
from twmhar_ros.progress import print_table
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import Frame
from twmhar_ros.search.building import BuildingSearch, Snapshot
from twmhar_ros.search.entries import Entry
from twmhar_ros.search.poses import Pose, PoseError
from twmhar_ros.search.survey import replay, sampled, while_parked
from twmhar_ros.simulation.scenario import Scenario
from twmhar_ros.simulation.simulator import Simulator
from twmhar_ros.skeleton import PELVIS
from twmhar_ros.workers import in_parallel

SCAN_S = 30
# Rooms for development come from another stream of seeds than those that are scored.
STREAMS = {"scored": 15, "development": 16}
ROOM_Y_M = (-3.2, 3.2)
OUTSIDE_M = 0.35
SIDESTEP_M = 1.5


def room(stream: str, index: int) -> tuple[dict[str, Any], list[Pose]]:
    """Even rooms are scanned through one wall, and odd ones from both ends."""
    rng = np.random.default_rng([STREAMS[stream], index])
    depth_m = rng.uniform(8, 15.5)
    radar = Radar.default().model_dump()
    # Half the samples give the same heatmaps, sooner.
    radar["sweep"]["samples"] = 128
    scenario = {
        "seed": int(rng.integers(2**62)),
        "duration_s": SCAN_S,
        "radar": radar,
        "background_frames": 0,
        "room": {"furnished": True, "y_m": ROOM_Y_M, "depth_m": depth_m},
        "people": [
            {"script": [{"activity": rng.choice(["standing", "sitting", "lying"]), "still": True}]}
            for _ in range(1 + index // 2 % 4)
        ],
    }
    poses = [Pose(0, 0, 0), Pose(0, SIDESTEP_M, 0), Pose(0, -SIDESTEP_M, 0)]
    if index % 2:
        poses[0] = Pose(depth_m + OUTSIDE_M, 0, math.pi)
    return scenario, poses


def scan(scenario: dict[str, Any], pose: Pose) -> dict[str, Any]:
    placed = {"position_m": (pose.x_m, pose.y_m), "yaw_deg": math.degrees(pose.yaw_rad)}
    simulator = Simulator(Scenario.model_validate(scenario | {"radar_pose": placed}))
    frames = list(simulator)
    found = Pipeline(simulator.radar).process_all(
        Frame(number, each.samples) for number, each in enumerate(frames)
    )
    results = zip((each.time_s for each in frames), found, strict=True)
    return {
        "true_m": pose.to_map(frames[-1].keypoints_m[:, PELVIS, :2]),
        "results": [(time_s, asdict(result)) for _, time_s, result in sampled(results)],
    }


def scans_of(stream: str, cache: Path | None, index: int) -> list[dict[str, Any]]:
    path = cache and cache / f"{stream}-{index}.json.gz"
    if path and path.exists():
        return json.loads(gzip.decompress(path.read_bytes()))
    scenario, poses = room(stream, index)
    text = to_json([scan(scenario, pose) for pose in poses], fallback=lambda each: each.tolist())
    if path:
        with atomically(path) as partial:
            partial.write_bytes(gzip.compress(text))
    return json.loads(text)


def _arrays(fields: dict[str, Any]) -> dict[str, Any]:
    names = ("position_m", "velocity_m_s", "covariance_m2", "chance", "masked")
    return fields | {name: np.array(fields[name]) for name in names if name in fields}


def _result(fields: dict[str, Any]) -> Result:
    return Result(
        Status(fields["status"]),
        occupants=tuple(Occupant(**_arrays(each)) for each in fields["occupants"]),
        possible_people=tuple(PossiblePerson(**_arrays(e)) for e in fields["possible_people"]),
        coverage=fields["coverage"] and Coverage(**_arrays(fields["coverage"])),
    )


def searched(stream: str, index: int, scans: list[dict[str, Any]], draw: int = 0) -> Snapshot:
    """The search is told each pose with an error."""
    rng, error = np.random.default_rng([STREAMS[stream], index, draw, 1]), PoseError()
    recordings = []
    for number, (pose, each) in enumerate(zip(room(stream, index)[1], scans, strict=False)):
        x_m, y_m = rng.normal(pose.place_m, error.place_m)
        told = Pose(x_m, y_m, rng.normal(pose.yaw_rad, error.heading_rad))
        results = [(2 * SCAN_S * number + t, _result(fields)) for t, fields in each["results"]]
        recordings.append(while_parked(f"scan {number}", results, told))
    return replay(BuildingSearch(), recordings)


def errors_m(true_m: np.ndarray, entries: list[Entry]) -> list[float]:
    found_m = np.reshape([entry.position_m[:2] for entry in entries], (-1, 2))
    return [math.dist(true_m[t], found_m[f]) for t, f in match_on_floor(true_m, found_m)]


def row(name: str, rooms: list[tuple[np.ndarray, Snapshot]]) -> list[str]:
    people = sum(len(true_m) for true_m, _ in rooms)
    listed = [[each for each in snapshot.entries if each.is_person] for _, snapshot in rooms]
    found_m = [e for (true_m, _), each in zip(rooms, listed) for e in errors_m(true_m, each)]  # noqa: B905
    with_doubtful = sum(len(errors_m(true_m, list(each.entries))) for true_m, each in rooms)
    doubtful = sum(not entry.is_person for _, each in rooms for entry in each.entries)
    return [
        name,
        str(people),
        f"{len(found_m) / people:.1%}",
        f"{with_doubtful / people:.1%}",
        f"{100 * np.median(found_m):.1f} cm",
        f"{(sum(map(len, listed)) - len(found_m)) / len(rooms):.2f}",
        f"{doubtful / len(rooms):.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, default=100)
    parser.add_argument("--stream", choices=STREAMS, default="scored")
    parser.add_argument("--cache", type=Path, metavar="FOLDER")
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()
    work = functools.partial(scans_of, arguments.stream, arguments.cache)
    rooms = list(enumerate(in_parallel(work, range(arguments.rooms), arguments.workers, "rooms")))
    first, three = (
        [
            (np.array(scans[0]["true_m"]), searched(arguments.stream, index, scans[:count]))
            for index, scans in rooms
        ]
        for count in (1, 3)
    )
    heading = ["Scans", "People", "Found", "With the doubtful", "Median error"]
    print_table(
        [
            [*heading, "False or double, a room", "Doubtful, a room"],
            row("The first alone", first),
            row("All three", three),
            row("Three through one wall", three[::2]),
            row("Three from two sides", three[1::2]),
        ]
    )


if __name__ == "__main__":
    main()
