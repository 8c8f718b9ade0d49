"""Images labelled recordings into shards."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from twmhar_ros.imaging.stream import HeatmapStream
from twmhar_ros.learning.shards import DataSetInfo, Example, write_shard
from twmhar_ros.mocap.sessions import LabelledRecording, Session
from twmhar_ros.skeleton import JOINTS, UNKNOWN

SHARD_EXAMPLES = 250
# The filters start afresh this often, since the network must also work while they settle.
RESTART_EVERY_S = 40.0


@dataclass
class Tally:
    frames: int = 0
    examples: int = 0
    classes: Counter[str] = field(default_factory=Counter)
    rejected: Counter[str] = field(default_factory=Counter)


def write_session(folder: Path, info: DataSetInfo, numbered: tuple[int, Session]) -> Tally:
    number, session = numbered
    tally = Tally()
    examples = _examples(LabelledRecording(session), info, tally)
    for shard, first in enumerate(examples):
        part = itertools.chain([first], itertools.islice(examples, SHARD_EXAMPLES - 1))
        runs = itertools.groupby(part, key=lambda pair: pair[0])
        scenes = ((example for _, example in run) for _, run in runs)
        write_shard(folder / str(session.split) / f"{number:05d}-{shard:05d}", info, scenes)
    return tally


def _examples(
    labelled: LabelledRecording, info: DataSetInfo, tally: Tally
) -> Iterator[tuple[int, Example]]:
    """Each with the number of its run. Within a run, examples are exactly a stride apart."""
    stream = HeatmapStream(labelled.recording.radar, labelled.recording.background)
    run, last = 0, (-1, 0)
    for time_s, frame in labelled:
        heatmaps, tally.frames = stream.process(frame), tally.frames + 1
        now = heatmaps.resets, heatmaps.frame_count
        if heatmaps.age_s >= RESTART_EVERY_S:
            stream.restart()
        if heatmaps.frame_count < 2 or heatmaps.frame_count % info.stride_frames or now == last:
            continue
        people = labelled.label(time_s)
        if heatmaps.sensor_moving or heatmaps.faults:
            people = "the sensor moved" if heatmaps.sensor_moving else "the radar was degraded"
        if isinstance(people, str):
            tally.rejected[people] += 1
            continue
        run, last = run + (now != (last[0], last[1] + info.stride_frames)), now
        names = [each.activity for each in people.values()]
        tally.examples += 1
        tally.classes.update(name or UNKNOWN for name in names)
        keypoints_m = np.reshape(
            [each.keypoints_m for each in people.values()], (-1, len(JOINTS), 3)
        )
        classes = np.array([info.activities.index(name) if name else -1 for name in names], int)
        yield run, Example(heatmaps, keypoints_m, classes)
