"""Wide random scenarios to train on."""

from pathlib import Path
from typing import Any

import numpy as np

from twmhar_ros.radar.description import Radar
from twmhar_ros.simulation.draws import log_uniform
from twmhar_ros.simulation.scenario import (
    CASUALTY_POSTURES,
    NO_TAIL_DB,
    Hardware,
    Interference,
    Pause,
    Person,
    Room,
    Scenario,
    Step,
    TrueWall,
    Vibration,
)
from twmhar_ros.skeleton import ACTIVITIES

RESTING = ("standing", "sitting", "lying")
UPRIGHT = ("standing", "sitting", "waving")
GRAFT_CHANCE = 0.4
MOVING = ("walking", "crawling", "waving")
# Standing, sitting and waving are the hard ones to tell apart, so training sees more of them.
TRAINING_CHANCES = (0.24, 0.11, 0.25, 0.12, 0.08, 0.2)
CHANGING_CHANCES = (0.23, 0, 0.23, 0.11, 0.08, 0.23, 0.12)
HEAD_COUNT_CHANCES = (0.02, 0.1, 0.16, 0.21, 0.19, 0.16, 0.12, 0.04)
RESCUE_HEAD_COUNT_CHANCES = (0.15, 0.15, 0.2, 0.25, 0.15, 0.1)
# A breath shows least in someone who lies.
RESCUE_CHANCES = (0.25, 0.25, 0.5)
# Short scenes hold the most people for their cost. A rescue scene is long and nearly still, to
# teach what only breathing can show. Scenes take these kinds in turn.
KINDS = (
    *["short"] * 8,
    "rescue",
    "changing",
    *["short"] * 9,
    "rescue",
    *["short"] * 4,
    "long",
)
CLOSE_KINDS = (*["short"] * 23, "descending")
# Of whole scenes and of close ones, whose people cost less in a bare room.
FURNISHED_CHANCES = (0.72, 0.15)
# The close-up learns more from another person than from a longer look at the same one.
CLOSE_DURATIONS_S = (1.2, 1.2, 1.2, 1.2, 2.4, 3.6)
# From a low robot to a tripod, against the height at which the radar is described.
MOUNTS_M, MOUNT_CHANCES = (0.0, -0.45, -0.25, 0.25, 0.5), (0.74, 0.08, 0.06, 0.06, 0.06)
NAMED_WALLS_M = {
    "brick": (0.11, 0.37), "concrete": (0.12, 0.4), "reinforced_concrete": (0.12, 0.36),
    "hollow_block": (0.14, 0.3), "wood": (0.03, 0.2), "plasterboard": (0.08, 0.15),
    "glass": (0.004, 0.02), "none": (0.1, 0.2),
}  # fmt: skip
# Scored scenes come from other streams of seeds, so none was ever trained on.
_TRAINING_STREAM = 0


def training_scenario(
    radar: Radar, motion_folder: Path | None, seed: int, index: int, close: bool = False
) -> Scenario:
    """A `close` scene is for the close-up alone, and holds as many people as a room can."""
    rng = np.random.default_rng([_TRAINING_STREAM, index, seed, close])
    kinds = CLOSE_KINDS if close else KINDS
    kind = kinds[index % len(kinds)]
    rescue = kind == "rescue"
    chances = RESCUE_HEAD_COUNT_CHANCES if rescue else HEAD_COUNT_CHANCES
    head_count = rng.choice(len(chances), p=chances)
    if kind == "changing":
        # What people did before lingers in the slow filters, and must not be taken for the present.
        duration_s = rng.uniform(9, 16)
        people = [_changing_person(rng) for _ in range(rng.integers(2, 6))]
    elif kind == "descending":
        duration_s, people = 6.4, [_descending_person(rng) for _ in range(rng.integers(4, 8))]
    elif close:
        duration_s = rng.choice(CLOSE_DURATIONS_S)
        people = [_training_person(rng, motion_folder, 3, kind) for _ in range(rng.integers(4, 9))]
    else:
        duration_s = rng.uniform(*{"short": (2.8, 5.5), "long": (10, 26), "rescue": (19, 26)}[kind])
        people = [_training_person(rng, motion_folder, duration_s, kind) for _ in range(head_count)]
    if rng.random() < (0.25 if rescue else 0.08):
        # Someone who was there for the background and has gone.
        people.append(Person(script=(_step(rng, RESTING),), in_background=True, leaves_s=0))
    (near_m, far_m), (right_m, left_m) = radar.area.x_m, radar.area.y_m
    room: dict[str, Any] = {}
    # A robot may park near a corner, so that a side wall mirrors people within the area.
    if rng.random() < 0.25:
        inset_m = (left_m - right_m) * rng.permutation(rng.uniform(0, (0.15, 0.42)))
        room["y_m"] = right_m + inset_m[0], left_m - inset_m[1]
    if rng.random() < 0.25:
        room["depth_m"] = near_m + (far_m - near_m) * rng.uniform(0.4, 1)
    if rng.random() < FURNISHED_CHANCES[close]:
        room["furnished"] = True
        # Each kind of ghost is sometimes alone, so that none is known only by its company.
        if rng.random() < 0.45:
            room["tail_db"] = NO_TAIL_DB
        if rng.random() < 0.5:
            room["furniture"] = int(rng.integers(0, 15))
    for nuisance in ("machines", "curtains", "flickering"):
        room[nuisance] = int(rng.random() < (0.05 if head_count else 0.25))
    return Scenario(
        seed=int(rng.integers(2**62)),
        duration_s=duration_s,
        radar=mounted(radar, rng.choice(MOUNTS_M, p=MOUNT_CHANCES)),
        background_frames=int(rng.choice([10, 20, 40, 40, 100])),
        people=tuple(people),
        room=Room(
            bounce=rng.uniform(0.3, 1.25),
            fans=int(rng.binomial(3, (0.3 if rescue else 0.1) if head_count else 0.7)),
            moved_furniture=int(rng.random() < 0.06),
            **room,
        ),
        wall=_training_wall(rng) if radar.wall else TrueWall(loss_db=0),
        hardware=_training_hardware(rng, kind),
    )


def mounts_m(radar: Radar) -> tuple[float, float]:
    """The least and the most that training raises the antennas by. None goes into the floor."""
    lowest_m = min(0, 0.1 - float(radar.antennas.positions_m[:, 2].min()))
    return round(max(min(MOUNTS_M), lowest_m), 3), max(MOUNTS_M)


def mounted(radar: Radar, raised_m: float) -> Radar:
    raised_m = max(raised_m, mounts_m(radar)[0])
    groups = {
        name: tuple((x, y, z + float(raised_m)) for x, y, z in getattr(radar.antennas, name))
        for name in ("tx", "rx")
    }
    return radar.model_copy(update={"antennas": radar.antennas.model_copy(update=groups)})


def named_wall(rng: np.random.Generator) -> TrueWall:
    material = rng.choice(list(NAMED_WALLS_M))
    return TrueWall(material=material, thickness_m=rng.uniform(*NAMED_WALLS_M[material]))


def _training_wall(rng: np.random.Generator) -> TrueWall:
    if rng.random() < 0.1:
        return named_wall(rng)
    mismatch = rng.choice([0.05, 0.15, 0.36], p=[0.3, 0.4, 0.3])
    return TrueWall(loss_db=rng.uniform(2, 28), mismatch=mismatch)


def _training_hardware(rng: np.random.Generator, kind: str) -> Hardware:
    shake = Vibration(
        frequency_hz=rng.uniform(3, 60),
        amplitude_m=tuple(rng.normal(size=3) * log_uniform(rng, 1e-5, 1e-4)),
    )
    bursts = Interference(samples=int(rng.integers(1, 6)), level_db=rng.uniform(-55, -35))
    return Hardware(
        snr_db=rng.uniform(44, 57) + 12 * (rng.random() < 0.06),
        gain_error_db=rng.uniform(0, 2) * rng.random() ** 0.5,
        phase_error_deg=rng.uniform(0, 28 if rng.random() < 0.2 else 15) * rng.random() ** 0.5,
        drift_rad_s=log_uniform(rng, 1e-3, 8e-3) if rng.random() < 0.12 else None,
        vibration=shake if kind == "short" and rng.random() < 0.015 else None,
        interference=bursts if rng.random() < 0.02 else None,
    )


def _step(rng: np.random.Generator, activities: tuple[str, ...], **values: Any) -> Step:
    return Step(activity=rng.choice(activities), **values)


def _changing_person(rng: np.random.Generator) -> Person:
    script: list[Step] = []
    for _ in range(3):
        if rng.random() < 0.6:
            script.append(Step(activity="walking", duration_s=rng.uniform(0.5, 3)))
        activity = rng.choice([*ACTIVITIES, "falling"], p=CHANGING_CHANCES)
        still = activity not in MOVING and rng.random() < 0.3
        script.append(Step(activity=activity, duration_s=rng.uniform(2, 9), still=still))
    return Person(script=tuple(script))


def _descending_person(rng: np.random.Generator) -> Person:
    """Falls, or goes down on purpose."""
    upright = _step(rng, ("standing", "walking", "waving"), duration_s=rng.uniform(0.5, 2))
    down = rng.choice(["falling", "lying", "crawling", "sitting"], p=[0.45, 0.3, 0.1, 0.15])
    if down == "falling":
        upright = upright.model_copy(update={"duration_s": rng.uniform(0.5, 4)})
    still = down != "crawling" and rng.random() < 0.5
    return Person(script=(upright, Step(activity=down, still=still)))


def _training_person(
    rng: np.random.Generator, motion_folder: Path | None, duration_s: float, kind: str
) -> Person:
    folder, long = motion_folder if rng.random() < 0.72 else None, kind != "short"
    changing, resting = {"short": (0.04, 0.14), "long": (0.25, 0.5), "rescue": (0.05, 0.85)}[kind]
    draw = rng.random()
    if draw < changing:
        script = []
        for _ in range(4):
            activity = rng.choice([*ACTIVITIES, "walking", "falling"])
            still = activity not in MOVING and rng.random() < 0.5
            seconds = rng.uniform(0.5, max(1, duration_s / 2))
            script.append(Step(activity=activity, duration_s=seconds, still=still))
        person = Person(script=tuple(script))
    elif draw < resting:
        step = Step(activity=rng.choice(RESTING, p=RESCUE_CHANCES if long else None), still=True)
        person = Person(script=(step,), motion_folder=folder)
    else:
        step = Step(activity=rng.choice(ACTIVITIES, p=TRAINING_CHANCES))
        person = Person(script=(step,), motion_folder=folder)
    changes: dict[str, Any] = {"in_background": rng.random() < 0.04}
    activity = person.script[0].activity
    if person.motion_folder and activity in UPRIGHT and rng.random() < GRAFT_CHANCE:
        changes["gestures"] = activity if activity == "waving" else str(rng.choice(UPRIGHT[:2]))
    if rng.random() < (0.15 if long else 0.03):
        changes[str(rng.choice(["enters_s", "leaves_s"], p=[0.3, 0.7]))] = (
            rng.uniform(0.1, 0.8) * duration_s
        )
    if rng.random() < 0.09:
        changes |= {"height_m": rng.uniform(1.0, 2.05), "girth": rng.uniform(0.8, 1.6)}
    if not person.motion_folder and activity in CASUALTY_POSTURES and rng.random() < 0.35:
        step = person.script[0].model_copy(
            update={"posture": str(rng.choice(CASUALTY_POSTURES[activity]))}
        )
        changes["script"] = (step, *person.script[1:])
    if rng.random() < 0.3:
        changes["breathing_rate_bpm"] = log_uniform(rng, 4, 60)
    if rng.random() < 0.5:
        changes["breathing_wander"] = rng.uniform(0, 0.15)
    if long and rng.random() < 0.1:
        pause = Pause(start_s=rng.uniform(0, duration_s), duration_s=rng.uniform(2, 8))
        changes["breathing_pauses"] = (pause,)
    return person.model_copy(update=changes)
