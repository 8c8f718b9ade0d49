"""Each command in a new process, on a small input and on one ten times as long."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from twmhar_ros.bench import Rows
from twmhar_ros.simulation.scenario import Person, Scenario, Step

DURATIONS_S = (20, 200)


class Usage(NamedTuple):
    seconds: float
    peak_mb: float


def command_usage(*arguments: object, exit_code: int = 0) -> Usage:
    """Of `twmhar` in a new process: CPU time, start-up included."""
    command = [sys.executable, "-m", "twmhar_ros.cli", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        complaint = process.stderr.read() if process.stderr else b""
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != exit_code:
        raise ChildProcessError(f"twmhar {arguments[0]} failed: {complaint.decode()}")
    return Usage(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def rows() -> Rows:
    yield "Command", *(f"{duration_s} s of frames" for duration_s in DURATIONS_S)
    columns = []
    for duration_s in DURATIONS_S:
        with tempfile.TemporaryDirectory() as folder:
            columns.append(dict(_usages(Path(folder), duration_s)))
    for name in columns[0]:
        yield (
            name,
            *(f"{each[name].seconds:.1f} s, {each[name].peak_mb:.0f} MB" for each in columns),
        )


def _usages(folder: Path, duration_s: float) -> Iterator[tuple[str, Usage]]:
    scene, walk, bag, data = (folder / name for name in ("scene.yaml", "walk", "bag", "data"))
    walker = Person(script=(Step(activity="walking"),))
    scene.write_text(Scenario(duration_s=duration_s, people=(walker,)).to_yaml())
    survey = folder / "survey.yaml"
    survey.write_text("scans: [{recording: walk, position_m: [0, 0], yaw_deg: 0}]")
    radar, one_core = ("--radar", walk / "radar.yaml"), ("--workers", 1)
    yield "`--help`", command_usage("--help")
    for name, command, output, *arguments in (
        ("`simulate`", "simulate", walk, scene),
        ("`simulate`, a bag", "simulate", bag, scene, "--format", "mcap"),
        ("`analyze`", "analyze", folder, walk),
        ("`analyze`, a bag", "analyze", folder, bag),
        ("`render`", "render", folder / "last.png", walk),
        ("`inspect`", "inspect", folder / "look.png", walk),
        (
            *("`import`", "import", folder / "imported", walk / "frames.npy", *radar),
            *("--axes", "frames,tx,rx,samples"),
        ),
        ("`survey`", "survey", folder / "found", survey),
        ("`calibrate`", "calibrate", folder / "calibrated.yaml", walk),
        ("`align`", "align", folder / "alignment.json", bag),
        ("`label`", "label", folder / "intervals.csv", bag),
        ("`dataset`", "dataset", data, walk, "--validation", *one_core),
        ("`train`, 10 steps", "train", folder / "run", "--data", data, "--steps", 10, *one_core),
        ("`evaluate`", "evaluate", folder / "report", walk, *one_core),
    ):
        yield str(name), command_usage(command, *arguments, "--output", output)
    (walk / "radar.yaml").write_text("sweep: [")
    yield "Refusing a bad file", command_usage("analyze", walk, "--output", folder, exit_code=2)
