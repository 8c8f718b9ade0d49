"""The takes that recordings carry: a folder's `truth.npz`, or a bag's skeleton topics."""

import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.mocap.matching import SkeletonMatcher
from twmhar_ros.mocap.take import ABSENT, Take
from twmhar_ros.radar.frames import seconds
from twmhar_ros.radar.recording import TRUTH_FILE, Recording, bag_files, timed
from twmhar_ros.skeleton import JOINTS, UNKNOWN, People, Skeleton

if TYPE_CHECKING:
    from twmhar_ros.radar.bags.reader import BagRecording

MAX_IDS = 64


def skeletons_from_message(message: Any) -> People:
    return {
        each.id: Skeleton(np.array([(p.x, p.y, p.z) for p in each.keypoints]), each.activity)
        for each in message.skeletons
    }


def carries_take(recording: "Recording | BagRecording") -> bool:
    if isinstance(recording, Recording):
        return (recording.path / TRUTH_FILE).exists()
    from twmhar_ros.radar.bags import types

    return any(True for _ in recording.messages(types.LABELS_TOPIC, types.SKELETONS_TOPIC))


def recorded_take(recording: "Recording | BagRecording") -> Take:
    """Its clock is the recording's, from the first frame."""
    if isinstance(recording, Recording):
        return _truth(recording)
    return _assemble(recording.path, _bag_labels(recording))


def breathing_rates_bpm(folder: Path) -> list[float]:
    """Empty where they are not known. A bag's skeleton ids need not be the truth's order."""
    if not (folder / TRUTH_FILE).exists() or bag_files(folder):
        return []
    return _truth_arrays(folder).get("breathing_rate_bpm", np.zeros(0)).tolist()


def _truth_arrays(folder: Path) -> dict[str, np.ndarray]:
    try:
        with np.load(folder / TRUTH_FILE) as truth:
            return dict(truth)
    except FileNotFoundError as error:
        raise InputError(
            f"{folder}: has no {TRUTH_FILE}; name its motion-capture file, or its intervals"
        ) from error
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"{folder / TRUTH_FILE}: {error}") from error


def _truth(recording: Recording) -> Take:
    truth, frames = _truth_arrays(recording.path), len(recording)
    keypoints_m, names = (truth.get(key, np.zeros(0)) for key in ("keypoints", "activity"))
    if not keypoints_m.size and names.shape == (frames, 0):
        keypoints_m = np.zeros((frames, 0, len(JOINTS), 3))
    if names.shape[:1] != (frames,) or keypoints_m.shape != (*names.shape, len(JOINTS), 3):
        raise InputError(
            f"{recording.path / TRUTH_FILE}: expected keypoints [{frames}, people, 17, 3] and "
            f"activity [{frames}, people]"
        )
    activities = np.where(names == UNKNOWN, "", names).astype(object)
    activities[~np.isfinite(keypoints_m).any(axis=(2, 3))] = ABSENT
    people = tuple(str(index + 1) for index in range(names.shape[1]))
    times_s = np.array([time_s for time_s, _ in timed(recording)])
    return Take(times_s, people, keypoints_m, activities)


def _bag_labels(bag: "BagRecording") -> Iterator[tuple[float, People]]:
    """What `mocap_sync` made of the skeletons or, if it did not run, what it would have."""
    from twmhar_ros.radar.bags import types

    start_s = next(iter(bag)).time_s or 0.0
    found = False
    for _, _, message in bag.messages(types.LABELS_TOPIC):
        found = True
        yield seconds(message.header.stamp) - start_s, skeletons_from_message(message)
    if found:
        return
    matcher: SkeletonMatcher[float] = SkeletonMatcher()
    for topic, arrival_s, message in bag.messages(types.FRAMES_TOPIC, types.SKELETONS_TOPIC):
        time_s = seconds(message.header.stamp)
        if topic == types.FRAMES_TOPIC:
            matcher.add_frame(time_s, time_s - start_s, arrival_s)
            yield from matcher.matched()
        else:
            matcher.add_capture(time_s, skeletons_from_message(message), arrival_s)
    yield from matcher.matched(final=True)


def _assemble(path: Path, labels: Iterable[tuple[float, People]]) -> Take:
    rows = list(labels)
    if not rows:
        raise InputError(f"{path}: holds no skeletons near its frames; name a motion-capture file")
    times_s = np.array([time_s for time_s, _ in rows])
    if not np.all(np.diff(times_s) > 0):
        raise InputError(f"{path}: its stamps go back; split it there with `ros2 bag convert`")
    ids = sorted({person for _, people in rows for person in people})
    if len(ids) > MAX_IDS:
        raise InputError(f"{path}: holds {len(ids)} skeleton ids, and the limit is {MAX_IDS}")
    keypoints_m = np.full((len(rows), len(ids), len(JOINTS), 3), np.nan, np.float32)
    activities = np.full((len(rows), len(ids)), ABSENT, object)
    for row, (_, people) in enumerate(rows):
        for person, skeleton in people.items():
            keypoints_m[row, ids.index(person)] = skeleton.keypoints_m
            activities[row, ids.index(person)] = skeleton.activity
    return Take(times_s, tuple(map(str, ids)), keypoints_m, activities)
