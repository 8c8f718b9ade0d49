"""`twmhar dataset`."""

import functools
import json
import time
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from twmhar_ros.cli.common import check_outputs
from twmhar_ros.errors import InputError
from twmhar_ros.evaluation.splits import assign_splits
from twmhar_ros.files import atomically
from twmhar_ros.imaging.grid import Grid
from twmhar_ros.learning.shards import INFO_FILE, DataSetInfo
from twmhar_ros.mocap.sessions import LabelledRecording, Session, SessionList, sessions_from
from twmhar_ros.rhacnet.architecture import SIZES
from twmhar_ros.rhacnet.fit import misfit
from twmhar_ros.skeleton import ACTIVITIES
from twmhar_ros.workers import in_parallel

if TYPE_CHECKING:
    from twmhar_ros.learning.datasets import Tally


def run(arguments: Namespace) -> None:
    check_outputs(arguments, arguments.output)
    sessions = sessions_from(arguments.inputs, arguments.radar)
    info, members = _survey(sessions, arguments)
    stated = [each.split for each in sessions]
    splits = assign_splits(members, stated, arguments.validation, arguments.test or ())
    mixed = [str(each.recording) for each, split in zip(sessions, splits, strict=True) if not split]
    sessions = [
        each.model_copy(update={"split": split})
        for each, split in zip(sessions, splits, strict=True)
        if split
    ]
    if "train" not in splits:
        raise InputError("no recording is left to train on; name fewer with --validation")

    from twmhar_ros.learning.datasets import write_session

    start_s = time.monotonic()
    with atomically(arguments.output) as partial:
        work = functools.partial(write_session, partial, info)
        done = in_parallel(work, list(enumerate(sessions)), arguments.workers, "imaging")
        report = _report(sessions, done, partial)
        report["frames_per_s"] = round(report["frames"] / (time.monotonic() - start_s))
        report["left_out_for_mixing_splits"] = mixed
        if not report["train"]["examples"]:
            raise InputError(f"no training frame has a label: {report['train']['rejected']}")
        (partial / INFO_FILE).write_text(info.to_yaml(), "utf-8")
        listed = SessionList(recordings=tuple(sessions)).to_yaml()
        (partial / "recordings.yaml").write_text(listed, "utf-8")
        (partial / "report.json").write_text(json.dumps(report, indent=1) + "\n")
    print(json.dumps(report, indent=1, ensure_ascii=False))


def _survey(sessions: list[Session], arguments: Namespace) -> tuple[DataSetInfo, list[set[str]]]:
    """Reads every label before any imaging, so that a mistake shows at once."""
    seen = Counter((each.recording, each.namespace) for each in sessions)
    if repeated := [path for (path, _), count in seen.items() if count > 1]:
        raise InputError(f"{repeated[0]} is listed twice")
    activities: set[str] = set()
    members, radars, simulated = [], [], 0
    for session in sessions:
        labelled = LabelledRecording(session)
        radars.append(labelled.recording.radar)
        if why := misfit(
            radars[0], Grid.for_radar(radars[0]), radars[-1], Grid.for_radar(radars[-1])
        ):
            raise InputError(f"{session.recording}: is of another radar than the first: {why}")
        activities |= labelled.activities
        simulated += labelled.recording.simulated
        by_person = arguments.split_by == "person"
        members.append(set(labelled.people) if by_person else {session.recording.name})
    usual = [name for name in ACTIVITIES if name in activities or not activities]
    counts = {"real": len(sessions) - simulated, "simulated": simulated}
    values = {
        "format_version": 2,
        "radar": radars[0],
        "grid": Grid.for_radar(radars[0]),
        "activities": (*usual, *sorted(activities - set(usual))),
        "stride_frames": SIZES[arguments.size].stride_frames,
        # Until it is calibrated, an array's errors make its left unlike its right.
        "mirrors": all(each.is_symmetric and each.corrections.phase_deg for each in radars),
        "origin": " and ".join(f"{n} {kind} recordings" for kind, n in counts.items() if n),
    }
    return DataSetInfo.from_values(values, "the labels"), members


def _report(sessions: list[Session], tallies: "list[Tally]", folder: Path) -> dict[str, Any]:
    report: dict[str, Any] = {}
    for split in ("train", "validation", "test"):
        pairs = [pair for pair in zip(sessions, tallies, strict=True) if pair[0].split == split]
        if pairs:
            report[split] = {
                "recordings": [session.recording.name for session, _ in pairs],
                "examples": sum(tally.examples for _, tally in pairs),
                "classes": dict(sum((tally.classes for _, tally in pairs), Counter())),
                "rejected": dict(sum((tally.rejected for _, tally in pairs), Counter())),
            }
    report["frames"] = sum(tally.frames for tally in tallies)
    size = sum(path.stat().st_size for path in folder.rglob("*.npy"))
    return report | {"bytes_per_frame": round(size / report["frames"])}
