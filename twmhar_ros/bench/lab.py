"""Fine-tunes the shipped weights on ten simulated minutes of a lab that they do not suit.

./run python -m twmhar_ros.bench.lab FOLDER mocap|intervals [OPTIONS FOR twmhar train]

With `intervals`, calibrating and training know only a table of who did what and when. Both ways
are scored on the true places in five other minutes.
"""

import itertools
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from twmhar_ros.mocap.intervals import Interval, write_intervals
from twmhar_ros.mocap.sessions import Session, SessionList
from twmhar_ros.simulation.scenario import Scenario
from twmhar_ros.skeleton import ACTIVITIES, UNKNOWN

TAKES = {"train": 20, "test": 10}
TAKE_S = 30
LAB = {
    "lab_seed": 4,
    "wall": {"thickness_m": 0.6, "permittivity": 8, "loss_db": 14},
    "hardware": {"gain_error_db": 2.5, "phase_error_deg": 25},
    "room": {"depth_m": 9},
}
# The lab's seventh class is sitting on the floor.
FLOOR_PELVIS_M = 0.3


def twmhar(*arguments: object) -> None:
    start_s = time.monotonic()
    subprocess.run(["twmhar", *map(str, arguments)], check=True)
    print(f"twmhar {arguments[0]}: {time.monotonic() - start_s:.0f} s", flush=True)


def script(rng: np.random.Generator) -> list[dict]:
    steps: list[dict] = []
    for activity in rng.permutation([*ACTIVITIES, "floor"]).tolist():
        postures = {"floor": "floor", "sitting": str(rng.choice(["chair", "stool"]))}
        posture, activity = postures.get(activity), activity.replace("floor", "sitting")
        steps.append({"activity": activity, "posture": posture, "duration_s": rng.uniform(5, 10)})
    return steps


def record(folder: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    people = [{"script": script(rng)} for _ in range(4)]
    scenario = Scenario.model_validate(LAB | {"seed": seed, "duration_s": TAKE_S, "people": people})
    folder.with_suffix(".yaml").write_text(scenario.to_yaml())
    twmhar("simulate", folder.with_suffix(".yaml"), "--output", folder)
    truth = dict(np.load(folder / "truth.npz"))
    low = (truth["activity"] == "sitting") & (truth["keypoints"][:, :, 0, 2] < FLOOR_PELVIS_M)
    truth["activity"] = np.where(low, "on the floor", truth["activity"])
    np.savez(folder / "truth.npz", **truth)
    write_intervals(folder.with_suffix(".csv"), intervals_of(truth["activity"]))


def intervals_of(activities: np.ndarray) -> list[Interval]:
    """To the nearest half second, as someone with a stopwatch would write them."""
    intervals, frames_per_s = [], len(activities) / TAKE_S
    for person, names in enumerate(activities.T):
        for name, run in itertools.groupby(range(len(names)), key=names.__getitem__):
            frames = list(run)
            start_s, end_s = (
                round(2 * frame / frames_per_s) / 2 for frame in (frames[0], frames[-1])
            )
            if name != UNKNOWN and start_s < end_s:
                intervals.append(Interval(f"person {person + 1}", start_s, end_s, name))
    return intervals


def main(lab: Path, labels: str, options: list[str]) -> None:
    folder, sessions = lab / labels, []
    folder.mkdir(parents=True)
    for seed, split in enumerate(split for split, count in TAKES.items() for _ in range(count)):
        take = (lab / f"take{seed}").resolve()
        if not take.with_suffix(".csv").exists():
            record(take, seed)
        by_table = {"intervals": take.with_suffix(".csv"), "places": "tracker"}
        stated = by_table if (labels, split) == ("intervals", "train") else {}
        sessions.append(Session(recording=take, split=split, **stated))
    takes, radar, data, run = (folder / name for name in ("lab.yaml", "radar.yaml", "data", "run"))
    takes.write_text(SessionList(recordings=sessions).to_yaml())
    one_core, tuned = ("--workers", 1), ("--weights", run / "weights.npz")
    twmhar("calibrate", takes, "--output", radar)
    twmhar("dataset", takes, "--radar", radar, "--output", data, "--validation", *one_core)
    twmhar("train", "--data", data, "--init", "shipped", "--output", run, *one_core, *options)
    twmhar("evaluate", data, *tuned, "--output", folder / "tuned", *one_core)
    if not (lab / "shipped").exists():
        twmhar("evaluate", takes, "--output", lab / "shipped", *one_core)


if __name__ == "__main__":
    if sys.argv[2:3] not in (["mocap"], ["intervals"]):
        sys.exit(__doc__)
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])
