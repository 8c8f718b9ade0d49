"""Images labelled recordings into shards."""

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from twmhar_ros.imaging.heatmaps import Heatmaps
from twmhar_ros.imaging.stream import HeatmapStream
from twmhar_ros.learning.look_runs import LABEL_FRAMES, Labelled, LookCollector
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
    imaged = _Imaged(LabelledRecording(session), info, tally, np.random.default_rng(number))
    examples = iter(imaged)
    for shard, first in enumerate(examples):
        part = itertools.chain([first], itertools.islice(examples, SHARD_EXAMPLES - 1))
        runs = itertools.groupby(part, key=lambda pair: pair[0])
        scenes = ((example for _, example in run) for _, run in runs)
        path = folder / str(session.split) / f"{number:05d}-{shard:05d}"
        write_shard(path, info, scenes, imaged.collector.take_runs)
    return tally


class _Imaged:
    """Examples, each with the number of its run. Within a run, they are exactly a stride apart."""

    def __init__(
        self, labelled: LabelledRecording, info: DataSetInfo, tally: Tally, rng: np.random.Generator
    ) -> None:
        self._labelled, self._info, self._tally = labelled, info, tally
        self.collector = LookCollector(labelled.recording.radar, rng, knows_falls=False)

    def __iter__(self) -> Iterator[tuple[int, Example]]:
        recording, stride, tally = self._labelled.recording, self._info.stride_frames, self._tally
        stream = HeatmapStream(recording.radar, recording.background)
        run, last = 0, (-1, 0)
        for time_s, frame in self._labelled:
            heatmaps, tally.frames = stream.process(frame), tally.frames + 1
            now = heatmaps.resets, heatmaps.frame_count
            if heatmaps.age_s >= RESTART_EVERY_S:
                stream.restart()
            is_look = self.collector.memory.follow(heatmaps)
            is_example = heatmaps.frame_count % stride == 0 and now != last
            if heatmaps.frame_count < 2 or not (is_example or now[1] % LABEL_FRAMES == 0):
                continue
            people = self._people(time_s, heatmaps)
            if now[1] % LABEL_FRAMES == 0:
                self.collector.label({} if isinstance(people, str) else people, now[1])
                if is_look and not isinstance(people, str):
                    self.collector.look(people, now[1], heatmaps)
            if is_example and isinstance(people, str):
                tally.rejected[people] += 1
            elif is_example and not isinstance(people, str):
                run, last = run + (now != (last[0], last[1] + stride)), now
                yield run, self._example(heatmaps, people)

    def _people(self, time_s: float, heatmaps: Heatmaps) -> Labelled | str:
        """Or why the frame has no label."""
        if heatmaps.sensor_moving or heatmaps.faults:
            return "the sensor moved" if heatmaps.sensor_moving else "the radar was degraded"
        people, names = self._labelled.label(time_s), self._info.activities
        if isinstance(people, str):
            return people
        return {
            person: (each.keypoints_m, names.index(each.activity) if each.activity else -1)
            for person, each in people.items()
        }

    def _example(self, heatmaps: Heatmaps, people: Labelled) -> Example:
        keypoints_m = np.reshape([each for each, _ in people.values()], (-1, len(JOINTS), 3))
        classes = np.array([index for _, index in people.values()], int)
        self._tally.examples += 1
        self._tally.classes.update((*self._info.activities, UNKNOWN)[index] for index in classes)
        return Example(heatmaps, keypoints_m, classes)
