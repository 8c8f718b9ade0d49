"""Reads a bag as a recording."""

import contextlib
import logging
import math
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Connection
from rosbags.rosbag2 import Reader

from twmhar_ros.errors import InputError
from twmhar_ros.radar.bags import types
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import BackgroundChange, Frame, seconds
from twmhar_ros.radar.recording import bag_files
from twmhar_ros.radar.timeline import NEAR_S, Timeline, takes_effect

RECOVERY = "`mcap recover` repairs a cut .mcap file, and sqlite3's `.recover` a cut .db3"


class BagRecording:
    """Opens the storage files themselves, since `metadata.yaml` is absent after a crash, and
    can make a reindexed bag read as empty."""

    live = False
    # Whoever sets this takes `Frame.radar` into account. Others are refused a change of wall.
    follows_radar = False

    def __init__(
        self, path: Path, radar: Radar | None = None, namespace: str | None = None
    ) -> None:
        self.path = path
        counts = _frame_counts(path)
        chosen = [
            p
            for p in counts
            if counts[p] and (namespace is None or p.strip("/") == namespace.strip("/"))
        ]
        if len(chosen) > 1:
            raise InputError(
                f"{path}: holds radars in {', '.join(chosen)}; choose with --namespace"
            )
        if not chosen:
            raise InputError(
                f"{path}: holds no frames on {namespace or ''}/radar/frames. If it was cut short, "
                f"{RECOVERY}"
            )
        self._prefix, self._count = chosen[0], counts[chosen[0]]
        with contextlib.closing(self.messages(types.INFO_TOPIC)) as infos:  # type: ignore[type-var]
            first: Any = next(infos, [None])[-1]
        self._info = first
        if not (first or radar):
            raise InputError(f"{path}: holds no radar/info; give the description with --radar")
        self.radar = radar or Radar.from_yaml(first.description, f"{path}: radar/info")
        self.background = self._info and self._background(self._info.background_iq)
        self.simulated = bool(self._info and self._info.simulated)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Frame]:
        backgrounds, moves, zones = timelines = self._timelines()
        info = newest = self._info
        radar, count, last_s = self.radar, 0, -math.inf
        for topic, _, message in self.messages(types.FRAMES_TOPIC, types.INFO_TOPIC):
            if topic == types.INFO_TOPIC:
                newest = newest if _same_info(message, newest) else message
                continue
            time_s = seconds(message.header.stamp)
            if time_s < last_s - NEAR_S:
                for timeline in timelines:
                    timeline.rewind()
            background, before = backgrounds.take(time_s), radar
            if newest is not info and takes_effect(seconds(newest.header.stamp), time_s):
                if newest.description != info.description:
                    radar = self._changed(radar, info, newest, count)
                if not background and not _same_background(newest, info):
                    background = BackgroundChange(self._background(newest.background_iq))
                info = newest
            shape = message.transmitters, message.receivers, message.samples, 2
            whole = message.iq.size == np.prod(shape, dtype=float)
            yield Frame(
                message.sequence,
                message.iq.reshape(shape) if whole else message.iq,
                time_s=time_s,
                background=background,
                moved=bool(moves.take(time_s, within_s=NEAR_S)),
                radar=None if radar is before else radar,
                masked_zones_m=zones.take(time_s),
            )
            count, last_s = count + 1, time_s
        if count < self._count:
            if not count:
                raise InputError(
                    f"{self.path}: none of its {self._count} frames can be read; {RECOVERY}"
                )
            logging.getLogger(__name__).warning(
                f"{self.path}: only {count} of {self._count} frames can be read"
            )

    def _timelines(self) -> tuple[Timeline, Timeline, Timeline]:
        """Read ahead, since a change is recorded after the frame before which it took effect."""
        backgrounds, moves, zones = {}, {}, {}
        topics = types.BACKGROUND_TOPIC, types.MOVEMENT_TOPIC, types.ZONES_TOPIC
        for topic, _, message in self.messages(*topics):
            if topic == types.MOVEMENT_TOPIC:
                moves[seconds(message.stamp)] = True
            elif topic == types.ZONES_TOPIC:
                zones[seconds(message.header.stamp)] = tuple(message.zones_m.tolist())
            else:
                change = BackgroundChange(self._background(message.iq))
                backgrounds[seconds(message.header.stamp)] = change
        return Timeline(backgrounds), Timeline(moves), Timeline(zones)

    def _changed(self, radar: Radar, info: Any, newest: Any, count: int) -> Radar:
        """`radar`, which may be a stated one, with the bag's change of wall or area."""
        origin = f"{self.path}: radar/info"
        old, new = (Radar.from_yaml(each.description, origin) for each in (info, newest))
        changes = {key: value for key, value in new if value != getattr(old, key)}
        if changes and not (self.follows_radar and changes.keys() <= {"wall", "area"}):
            raise InputError(
                f"{self.path}: the radar's description changes after frame {count}; split "
                "the bag there with `ros2 bag convert`"
            )
        return Radar.from_values(dict(radar) | changes, origin) if changes else radar

    def _background(self, iq: np.ndarray) -> list[np.ndarray] | None:
        shape = (*self.radar.frame_shape, 2)
        if iq.size not in (0, np.prod(shape)):
            raise InputError(
                f"{self.path}: the background's {iq.size} values do not fit frames of {list(shape)}"
            )
        return [iq.reshape(shape)] if iq.size else None

    def messages(self, *topics: str) -> Iterator[tuple[str, float, Any]]:
        """Each with its topic and the time at which the recorder got it."""
        names = {self._prefix + topic: topic for topic in topics}
        for topic, arrival_s, message in _messages(self.path, lambda each: each.topic in names):
            yield names[topic], arrival_s, message


def _same_background(one: Any, other: Any) -> bool:
    return one.background_iq.tobytes() == other.background_iq.tobytes()


def _same_info(one: Any, other: Any) -> bool:
    return one.description == other.description and _same_background(one, other)


def radar_namespaces(path: Path) -> list[str]:
    """Each can be given as `namespace`."""
    return [prefix.rstrip("/") or "/" for prefix, count in _frame_counts(path).items() if count]


def bag_messages(path: Path, msgtype: str) -> Iterator[tuple[str, float, Any]]:
    """From every topic of one type, each with its topic and the time of its arrival."""
    return _messages(path, lambda each: each.msgtype == msgtype)


def topic_messages(path: Path, topic: str) -> Iterator[Any]:
    return (message for *_, message in _messages(path, lambda each: each.topic == topic))


def _messages(path: Path, wants: Callable[[Connection], bool]) -> Iterator[tuple[str, float, Any]]:
    for file in _storage_files(path):
        with _opened(file) as reader:
            wanted = list(filter(wants, reader.connections))
            for topic, arrival_ns, data in reader.messages(wanted) if wanted else ():
                message = types.typestore().deserialize_cdr(data, topic.msgtype)
                yield topic.topic, arrival_ns * 1e-9, message


def _frame_counts(path: Path) -> Counter[str]:
    """By the prefix of each radar's topics."""
    counts: Counter[str] = Counter()
    for file in _storage_files(path):
        with _opened(file) as reader:
            for topic in reader.connections:
                if topic.msgtype == types.FRAME and topic.topic.endswith(types.FRAMES_TOPIC):
                    counts[topic.topic.removesuffix(types.FRAMES_TOPIC)] += topic.msgcount
    return counts


def _storage_files(path: Path) -> list[Path]:
    files = bag_files(path)
    if any(file.suffix == ".zstd" for file in files):
        raise InputError(f"{path}: is compressed; decompress it with `ros2 bag convert`")
    for file in files:
        _fold_in_log(file)
    return files


def _fold_in_log(file: Path) -> None:
    """A killed recorder leaves its last seconds in a write-ahead log, which rosbags ignores."""
    log = file.with_name(f"{file.name}-wal")
    if not log.exists() or not log.stat().st_size:
        return
    try:
        with contextlib.closing(sqlite3.connect(file)) as database:
            database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    except sqlite3.Error as error:
        raise InputError(
            f"{log}: holds the bag's last messages, and cannot be merged into it ({error}); copy "
            "the whole bag to a disk that can be written"
        ) from error


@contextlib.contextmanager
def _opened(file: Path) -> Iterator[Reader]:
    try:
        with Reader(file) as reader:
            yield reader
    except Exception as error:  # each storage library has errors of its own
        raise InputError(
            f"{file}: cannot be read ({error}). If it was cut short, {RECOVERY}"
        ) from error
