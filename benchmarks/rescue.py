"""Rescue figures that `twmhar evaluate` does not give. All are simulated.

./run python benchmarks/rescue.py falls operator vigil
"""

from twmhar_ros.process import use_one_thread

use_one_thread()

# ruff: noqa: E402
import sys
from collections import Counter
from typing import Any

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


if __name__ == "__main__":
    for name in sys.argv[1:]:
        {"falls": falls, "operator": operator, "vigil": vigil}[name]()
