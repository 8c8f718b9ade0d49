"""A search from recordings: the survey file, and the replay of its scans in order of time."""

import dataclasses
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Self

from pydantic import ConfigDict, Field, model_validator

from twmhar_ros.errors import InputError
from twmhar_ros.occupants.results import Result, Status
from twmhar_ros.search.building import BuildingSearch, Snapshot, problem_kind
from twmhar_ros.search.poses import Pose
from twmhar_ros.search.scanner import POSE_HOLDS_S, SAMPLE_EVERY_S
from twmhar_ros.search.settings import SearchSettings
from twmhar_ros.settings import Settings

MAX_SCANS = 1000
# Far enough for UTM coordinates.
MapCoordinate = Annotated[float, Field(ge=-1e7, le=1e7)]


class SurveyScan(Settings):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    recording: str = Field(min_length=1)
    position_m: tuple[MapCoordinate, MapCoordinate] | None = None
    yaw_deg: float | None = Field(None, ge=-720, le=720)
    start_s: float | None = Field(None, ge=-1e10, le=1e10)
    namespace: str | None = None  # which radar of a bag; all of them, if it holds transforms

    @model_validator(mode="after")
    def _pose_is_whole(self) -> Self:
        if (self.position_m is None) != (self.yaw_deg is None):
            raise ValueError("position_m and yaw_deg go together")
        return self

    @property
    def pose(self) -> Pose | None:
        if self.position_m is None or self.yaw_deg is None:
            return None
        return Pose(*self.position_m, math.radians(self.yaw_deg))


class Survey(SearchSettings):
    scans: tuple[SurveyScan, ...] = Field(min_length=1, max_length=MAX_SCANS)
    map: Path | None = None  # the YAML file of nav2's map saver


@dataclass(frozen=True)
class Observation:
    radar: str
    time_s: float
    result: Result
    pose: Pose | InputError


def sampled(results: Iterable[tuple[float, Result]]) -> Iterator[tuple[int, float, Result]]:
    """As the node sees them, and also each change of status and the last. Each with its index."""
    due_s, status, last = -math.inf, None, None
    for index, (time_s, result) in enumerate(results):
        last = index, time_s, result
        if not due_s - SAMPLE_EVERY_S <= time_s < due_s - 1e-6 or result.status != status:
            yield last
            due_s, status, last = time_s + SAMPLE_EVERY_S, result.status, None
    if last:
        yield last


def while_parked(
    name: str, results: Iterable[tuple[float, Result]], pose: Pose
) -> list[Observation]:
    """A stated pose holds only until the radar is moved. It may still be parking at first."""
    observations: list[Observation] = []
    placed: Pose | InputError = pose
    parked_s = None
    for time_s, result in results:
        if result.status != Status.SENSOR_MOVING:
            parked_s = time_s if parked_s is None else parked_s
        elif parked_s is not None and time_s - parked_s < POSE_HOLDS_S:
            observations, parked_s = [], None
        elif parked_s is not None and placed is pose:
            placed = InputError(f"the radar was moved from its stated pose at {time_s:.0f} s")
        observations.append(Observation(name, time_s, result, placed))
    return observations


@dataclass
class _Trouble:
    """One problem that a radar had, whatever the numbers in its text were."""

    text: str
    times_s: list[float] = field(default_factory=list)
    lasted: bool = False


def replay(search: BuildingSearch, recordings: list[list[Observation]]) -> Snapshot:
    """Each list is one radar's. What could not be placed is among the snapshot's problems."""
    last = {id(each[-1]) for each in recordings if each}
    observations = sorted((one for each in recordings for one in each), key=lambda o: o.time_s)
    troubles: dict[tuple[str, str], _Trouble] = {}
    before: dict[str, str] = {}
    for observation in observations:
        radar, result = observation.radar, observation.result
        search.observe(radar, observation.time_s, result, observation.pose)
        problem = search.problem_of(radar)
        kind = problem_kind(problem)
        if problem:
            trouble = troubles.setdefault((radar, kind), _Trouble(problem))
            trouble.times_s.append(observation.time_s)
            # A transform is often missing for the first moment of a bag, which costs nothing.
            trouble.lasted |= before.get(radar) == kind or id(observation) in last
        before[radar] = kind
        if id(observation) in last:
            search.leave(radar)
    problems = [
        f"{radar}: {len(trouble.times_s) * SAMPLE_EVERY_S:.0f} s were left out: {trouble.text}"
        for (radar, _), trouble in troubles.items()
        if trouble.lasted
    ]
    problems += [
        f"{each[-1].radar}: ends as {each[-1].result.status}: {'; '.join(each[-1].result.reasons)}"
        for each in recordings
        if each and each[-1].result.status == Status.DEGRADED
    ]
    return search.snapshot(observations[-1].time_s, tuple(problems))


def starting_at(start_s: float, recordings: list[list[Observation]]) -> list[list[Observation]]:
    by_s = start_s - min(each[0].time_s for each in recordings)
    return [
        [dataclasses.replace(one, time_s=one.time_s + by_s) for one in each] for each in recordings
    ]
