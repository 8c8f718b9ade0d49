"""Fine-tunes the shipped weights on ten simulated minutes of a lab that they do not suit.

./run python benchmarks/lab.py FOLDER [OPTIONS FOR twmhar train]
"""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from twmhar_ros.learning.sessions import Session, SessionList
from twmhar_ros.simulation.scenario import Scenario
from twmhar_ros.skeleton import ACTIVITIES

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


def main(folder: Path, options: list[str]) -> None:
    takes, radar, data, run = (folder / name for name in ("lab.yaml", "radar.yaml", "data", "run"))
    if not takes.exists():
        folder.mkdir()
        splits = [split for split, count in TAKES.items() for _ in range(count)]
        sessions = [Session(recording=f"take{i}", split=split) for i, split in enumerate(splits)]
        for seed, session in enumerate(sessions):
            record(folder / session.recording, seed)
        takes.write_text(SessionList(recordings=sessions).to_yaml())
    one_core, tuned = ("--workers", 1), ("--weights", run / "weights.npz")
    twmhar("calibrate", takes, "--output", radar)
    twmhar("dataset", takes, "--radar", radar, "--output", data, "--validation", *one_core)
    twmhar("train", "--data", data, "--init", "shipped", "--output", run, *one_core, *options)
    twmhar("evaluate", data, *tuned, "--output", folder / "tuned", *one_core)
    twmhar("evaluate", data, "--output", folder / "calibrated", *one_core)
    twmhar("evaluate", takes, "--output", folder / "shipped", *one_core)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
