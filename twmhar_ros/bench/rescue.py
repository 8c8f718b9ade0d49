"""Rescue figures that `twmhar evaluate` does not give. All are simulated.

./run python -m twmhar_ros.bench.rescue falls operator vigil moves
"""

from twmhar_ros.process import use_one_thread

use_one_thread()

# ruff: noqa: E402
import sys
from collections import Counter
from typing import Any

from twmhar_ros.imaging.stream import HeatmapStream
from twmhar_ros.occupants.results import EventKind, Result
from twmhar_ros.pipeline import Pipeline
from twmhar_ros.simulation.scenario import Scenario
from twmhar_ros.simulation.simulator import Simulator


def results(seed: int, duration_s: float, person: dict[str, Any]) -> list[Result]:
    """One person, and no background."""
    simulator = Simulator(
        Scenario.model_validate({"seed": seed, "duration_s": duration_s, "people": [person]})
    )
    pipeline = Pipeline(simulator.radar)
    return [pipeline.push(frame.samples) for frame in simulator]


def falls() -> None:
    alarms: Counter[str] = Counter()
    for seed in range(100):
        then = ("falling", "lying", "falling", "sitting" if seed % 8 < 4 else "crawling")[seed % 4]
        script = [
            {"activity": "walking" if seed % 3 else "standing", "duration_s": 3},
            {"activity": then},
        ]
        kinds = {
            event.kind for result in results(seed, 9, {"script": script}) for event in result.events
        }
        alarms["falls" if then == "falling" else "deliberate descents"] += EventKind.FELL in kinds
    print(f"fell events, in 50 of each: {dict(alarms)}")


def operator() -> None:
    for behind_m in (4, 8, 12, 17):
        seen = 0
        for seed in range(8):
            script = [{"activity": "waving" if seed % 2 else "standing"}]
            seen += any(
                r.occupants
                for r in results(seed, 20, {"script": script, "position_m": (-behind_m, 0)})
            )
        print(f"an operator {behind_m} m behind the antennas was reported in {seen} of 8 scenes")


def vigil() -> None:
    script = [{"activity": "walking", "duration_s": 4}, {"activity": "sitting", "still": True}]
    for seed in range(2):
        ids = Counter(
            tuple(o.id for o in r.occupants) for r in results(seed, 606, {"script": script})[60:]
        )
        print(f"ten minutes of sitting still, frames by the ids reported: {dict(ids)}")


def moves() -> None:
    for name, head_counts, start_s, duration_s, by_m in (
        ("30 cm backwards", (0, 1, 2, 3), 2.5, 0.5, (-0.3, 0, 0)),
        ("3 mm forwards", (0, 1, 2, 3), 2.5, 0.5, (0.003, 0, 0)),
        ("20 cm along the wall", (0, 1, 2, 3), 2.5, 0.5, (0, 0.2, 0)),
        ("3 cm along the wall", (0, 1, 2, 3), 2.5, 0.5, (0, 0.03, 0)),
        ("20 cm/s along it, from the start", (0, 1, 2, 3), 0, 4, (0, 0.8, 0)),
        ("2 cm/s along it, from the start", (0, 1, 2, 3), 0, 4, (0, 0.08, 0)),
        ("no move, with six people", (6,), 0, 4, (0, 0, 0)),
    ):
        move, seen = {"start_s": start_s, "duration_s": duration_s, "by_m": by_m}, 0
        for seed in range(40):
            people: list[dict] = [{}] * head_counts[seed % len(head_counts)]
            values = {"seed": seed, "duration_s": 4, "people": people, "sensor_moves": [move]}
            simulator = Simulator(Scenario.model_validate(values))
            stream = HeatmapStream(simulator.radar)
            seen += any(stream.push(frame.samples).sensor_moving for frame in simulator)
        print(f"{name}: sensor_moving in {seen} of 40 scenes")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        {"falls": falls, "operator": operator, "vigil": vigil, "moves": moves}[name]()
