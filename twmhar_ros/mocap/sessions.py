"""A recording with its labels, wherever they come from."""

import dataclasses
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from twmhar_ros.errors import InputError
from twmhar_ros.mocap.alignment import Alignment
from twmhar_ros.mocap.intervals import class_name, people_in, with_intervals
from twmhar_ros.mocap.mapping import Mapping
from twmhar_ros.mocap.recorded import MAX_IDS, carries_take, recorded_take
from twmhar_ros.mocap.take import ABSENT, Take
from twmhar_ros.mocap.tracked import STEP_S, placed, tracks_of
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import Frame
from twmhar_ros.radar.recording import Recording, open_recording, timed
from twmhar_ros.rhacnet.weights import SHIPPED_WEIGHTS
from twmhar_ros.settings import Settings
from twmhar_ros.simulation.scenario import MAX_PEOPLE, Split
from twmhar_ros.skeleton import JOINTS, PELVIS, People

if TYPE_CHECKING:
    from twmhar_ros.radar.bags.reader import BagRecording

NO_CAPTURE = "no motion capture at that time"
UNTRACKED = "someone in the room is not tracked"
# Someone just outside the area still shows at its edge.
AREA_MARGIN_M = 0.3
MIN_SHARE_IN_AREA = 0.5


class Session(Settings):
    recording: Path
    mocap: Path | None = None  # default: the recording's own skeletons or truth
    mapping: Path | None = None
    alignment: Path | None = None
    intervals: Path | None = None
    people: dict[str | int, str] = Field(default_factory=dict)  # the capture's names to real ones
    radar: Path | None = None
    namespace: str | None = None
    split: Split | None = None
    # With intervals and no motion capture, places come from the tracker, run with these weights.
    places: Literal["tracker"] | None = None  # even if the recording carries skeletons
    weights: Path | None = None

    @model_validator(mode="after")
    def _places_have_one_source(self) -> Self:
        if self.places and (self.mocap or self.alignment or not self.intervals):
            raise ValueError("places: tracker needs intervals, and no mocap or alignment")
        return self

    @property
    def files(self) -> list[Path]:
        return [value for _, value in self if isinstance(value, Path)]

    def open(self) -> "Recording | BagRecording":
        radar = Radar.load(self.radar) if self.radar else None
        return open_recording(self.recording, radar, self.namespace)

    def has_capture(self, recording: "Recording | BagRecording") -> bool:
        return not self.places and bool(self.mocap or self.alignment or carries_take(recording))

    def relative_to(self, folder: Path) -> Self:
        paths = {key: value for key, value in self if isinstance(value, Path)}
        return self.model_copy(
            update={key: (folder / path.expanduser()).resolve() for key, path in paths.items()}
        )


class SessionList(Settings):
    recordings: tuple[Session, ...] = Field(min_length=1)


def sessions_from(
    paths: list[Path], radar: Path | None = None, namespace: str | None = None
) -> list[Session]:
    """Each path is a list of recordings, a data set, or a recording that carries its labels."""
    sessions = []
    for path in paths:
        listed = path / "recordings.yaml" if path.is_dir() else path
        if listed.suffix.lower() in (".yaml", ".yml") and (listed == path or listed.exists()):
            sessions += [
                each.relative_to(listed.parent) for each in SessionList.load(listed).recordings
            ]
        else:
            sessions.append(Session(recording=path).relative_to(Path()))
    stated = {"radar": radar and radar.resolve(), "namespace": namespace}
    changes = {key: value for key, value in stated.items() if value}
    return [each.model_copy(update=changes) for each in sessions]


class LabelledRecording:
    def __init__(self, session: Session) -> None:
        self._session, self.recording = session, session.open()
        if session.mocap and not session.alignment:
            raise InputError(f"{session.mocap}: needs an alignment, which `twmhar align` finds")
        self.is_tracked = bool(session.intervals) and not session.has_capture(self.recording)
        self._alignment = Alignment.load(session.alignment) if session.alignment else Alignment()
        if session.intervals and self.is_tracked:
            take = self._blank_take(people_in(session.intervals))
        elif session.mocap:
            take = Take.load(
                session.mocap, Mapping.load(session.mapping) if session.mapping else None
            )
        else:
            take = recorded_take(self.recording)
        if session.intervals:
            take = with_intervals(take, session.intervals)
        tidy = {name: class_name(name) for name in set(take.activities.flat)}
        activities = np.vectorize(tidy.get, [object])(take.activities)
        self._stated = dataclasses.replace(take, activities=activities)
        self.activities = set(tidy.values()) - {"", ABSENT}
        renamed = {str(name): real for name, real in session.people.items()}
        if unknown := renamed.keys() - set(take.people):
            raise InputError(
                f"{session.recording}: people: {', '.join(sorted(unknown))} is not one of "
                f"{', '.join(take.people)}"
            )
        self.people = tuple(renamed.get(name, name) for name in take.people)
        self._check_axes(session)

    def __iter__(self) -> Iterator[tuple[float, Frame]]:
        return timed(self.recording)

    def label(self, time_s: float) -> People | str:
        """The people in the area, or why the frame has no label."""
        people = self._alignment.people_at(self._take, time_s)
        if people is None:
            return NO_CAPTURE
        if not all(np.isfinite(each.keypoints_m).any() for each in people.values()):
            return UNTRACKED
        inside = {
            person: each
            for person, each in people.items()
            if self._in_area(np.nanmean(each.keypoints_m, axis=0))
        }
        return inside if len(inside) <= MAX_PEOPLE else f"more than {MAX_PEOPLE} people"

    @functools.cached_property
    def _take(self) -> Take:
        """Tracking takes as long as analysing, so it waits until a label is asked for."""
        if not self.is_tracked:
            return self._stated
        from twmhar_ros.pipeline import Pipeline

        weights = self._session.weights or SHIPPED_WEIGHTS
        pipeline = Pipeline(self.recording.radar, self.recording.background, weights=weights)
        results = ((time_s, pipeline.process(frame)) for time_s, frame in self)
        return placed(self._stated, tracks_of(results, len(self._stated.times_s)))

    def _blank_take(self, people: tuple[str, ...]) -> Take:
        if len(people) > MAX_IDS:
            raise InputError(f"{self._session.intervals}: names more than {MAX_IDS} people")
        times_s = np.arange(0, max(time_s for time_s, _ in self) + STEP_S, STEP_S)
        shape = len(times_s), len(people)
        keypoints_m = np.full((*shape, len(JOINTS), 3), np.nan, np.float32)
        return Take(times_s, people, keypoints_m, np.full(shape, "", object))

    def _in_area(self, points_m: np.ndarray) -> np.ndarray:
        area = self.recording.radar.area
        low_m, high_m = np.transpose([area.x_m, area.y_m, area.z_m])
        return np.all(abs(points_m - np.clip(points_m, low_m, high_m)) <= AREA_MARGIN_M, axis=-1)

    def _check_axes(self, session: Session) -> None:
        """Labels in the wrong axes would otherwise teach the network that nobody is there."""
        pelvis_m = self._stated.keypoints_m[:, :, PELVIS][self._stated.activities != ABSENT]
        pelvis_m = self._alignment.apply(pelvis_m[np.isfinite(pelvis_m[:, 0])])
        if len(pelvis_m) and (share := self._in_area(pelvis_m).mean()) < MIN_SHARE_IN_AREA:
            raise InputError(
                f"{session.recording}: only {share:.0%} of the skeletons lie in the radar's area. "
                "Give the alignment that `twmhar align` finds, and mark anyone who has left the "
                f"room as {ABSENT}"
            )
