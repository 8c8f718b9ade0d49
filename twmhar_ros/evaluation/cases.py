"""The named kinds of scene that are scored."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np

from twmhar_ros.evaluation.scenes import MOVING, RESTING, mounted, named_wall
from twmhar_ros.radar.description import Area, Radar
from twmhar_ros.simulation.scenario import Hardware, Person, Room, Scenario, Split, Step, TrueWall
from twmhar_ros.skeleton import ACTIVITIES

_STREAMS = {"validation": 1, "test": 2, "train": 3}


@dataclass(frozen=True)
class Case:
    """A kind of scene to score."""

    head_counts: tuple[int, ...]
    activities: tuple[str, ...]
    duration_s: float
    scored_from_s: float
    background: bool = False
    still: bool = False
    fan_chance: float = 0.0
    wall_mismatch: float = 0.15
    changes: bool = False  # people go from one activity to another
    scattering: Literal["surface"] | None = None
    furnished: bool = False
    wall_loss_db: tuple[float, float] | None = None
    named_wall: bool = False  # of any material and thickness, whatever the radar states
    postures: tuple[str, ...] = ()  # procedural, since no performer was captured in them
    height_m: tuple[float, float] | None = None
    girth: tuple[float, float] | None = None
    mount_m: float = 0.0
    area: Area | None = None
    phase_error_deg: float | None = None


def _usual(activities: tuple[str, ...] = ACTIVITIES, **changes: Any) -> Case:
    return Case((1, 2, 3), activities, 6, 2, background=True, **changes)


CASES = {
    "background": _usual(),
    "crowd": Case((4, 5, 6), ACTIVITIES, 6, 2, background=True),
    "transfer": _usual(scattering="surface"),
    "changing": Case((1, 2, 3), ACTIVITIES, 30, 2, background=True, changes=True),
    "moving": Case((1, 2, 3), MOVING, 7, 3, wall_mismatch=1 / 3),
    "motionless": Case((1, 2, 3), RESTING, 24, 20, still=True, wall_mismatch=1 / 3),
    "restless": Case((1, 2, 3), RESTING, 24, 20),
    "empty": Case((0,), (), 30, 5, fan_chance=0.5),
    "furnished": _usual(furnished=True),
    "furnished_motionless": Case((1, 2, 3), RESTING, 24, 20, still=True, furnished=True),
    "lying": Case((1, 2, 3), ("lying",), 122, 120, still=True),
    "thick_walls": Case((1, 2, 3), RESTING, 30, 20, still=True, wall_loss_db=(8, 40)),
    "no_background": Case((1, 2, 3), ACTIVITIES, 7, 3),
    "children": _usual(height_m=(1.0, 1.4)),
    "large": _usual(height_m=(1.8, 2.05), girth=(1.3, 1.6)),
    "seats": _usual(("sitting",), postures=("chair", "stool", "floor")),
    "slumped": _usual(("sitting",), postures=("slumped", "kneeling")),
    "curled": _usual(("lying",), postures=("curled", "side")),
    "weak_wave": _usual(("waving",), postures=("supine", "slumped")),
    "low_mount": _usual(mount_m=-0.4),
    "tripod": _usual(mount_m=0.4),
    "small_area": _usual(area=Area(x_m=(0.5, 7), y_m=(-2, 2), z_m=(0, 2.4))),
    "uncalibrated": _usual(phase_error_deg=25),
    "unknown_wall": _usual(named_wall=True),
}


def scored_scenario(
    case: Case, radar: Radar, motion_folder: Path | None, split: Split, index: int
) -> Scenario:
    rng = np.random.default_rng([_STREAMS[split], index, 1])
    people = tuple(
        Person() if case.changes else _person(rng, case, motion_folder, split)
        for _ in range(case.head_counts[index % len(case.head_counts)])
    )
    radar = mounted(radar, case.mount_m).model_copy(update={"area": case.area or radar.area})
    return Scenario(
        seed=int(rng.integers(2**62)),
        duration_s=case.duration_s,
        radar=radar,
        background_frames=40 * case.background,
        people=people,
        room=Room(fans=int(rng.random() < case.fan_chance), furnished=case.furnished),
        wall=named_wall(rng)
        if case.named_wall
        else TrueWall(mismatch=case.wall_mismatch, loss_db=_within(rng, case.wall_loss_db)),
        hardware=Hardware(phase_error_deg=case.phase_error_deg),
    )


def _person(
    rng: np.random.Generator, case: Case, motion_folder: Path | None, split: Split
) -> Person:
    activity = rng.choice(case.activities)
    posture = str(rng.choice(case.postures)) if case.postures else None
    return Person(
        script=(Step(activity=activity, still=case.still, posture=posture),),
        motion_folder=None if posture else motion_folder,
        split=split,
        scattering=case.scattering,
        height_m=_within(rng, case.height_m),
        girth=_within(rng, case.girth),
    )


def _within(rng: np.random.Generator, limits: tuple[float, float] | None) -> float | None:
    return rng.uniform(*limits) if limits else None
