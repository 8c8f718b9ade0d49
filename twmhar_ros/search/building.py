"""The search of one building: radars' results in, and one list, coverage and next pose out."""

import dataclasses
import math
import re
from dataclasses import dataclass

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.occupants.results import Result, Status, Whereabouts
from twmhar_ros.search.entries import Entry, State
from twmhar_ros.search.floor import Floor, JoinedCoverage
from twmhar_ros.search.matching import TOGETHER_S
from twmhar_ros.search.planning import Doubt, Ground, Proposal, covered_share, propose
from twmhar_ros.search.poses import Pose
from twmhar_ros.search.records import Scan, Sighting, travels
from twmhar_ros.search.register import EXPLAINS_M, Register, clears
from twmhar_ros.search.robot_map import RobotMap
from twmhar_ros.search.scanner import SILENT_AFTER_S, Scanner, Step, check_result
from twmhar_ros.search.settings import MAX_SPAN_M, Rectangle, SearchSettings
from twmhar_ros.search.store import Store

# The joined coverage is flat, so a search is of one storey.
STOREY_M = 1.5
REPLAN_EVERY_S = 5.0
# A doubtful entry that this many scans have missed is worth no further look.
SETTLED_BY_MISSES = 2


@dataclass(frozen=True)
class RadarState:
    name: str
    pose: Pose | None  # the last that was known
    status: Status
    scan_id: int | None
    covered_share: float
    heard_s: float


@dataclass(frozen=True, eq=False)
class Snapshot:
    """All that a search knows at one moment. Times are on the search's clock."""

    time_s: float
    simulated: bool
    entries: tuple[Entry, ...]  # most urgent first
    possible_people_m: np.ndarray  # [n, 2]: changes that no person accounts for
    scans: tuple[Scan, ...]
    radars: tuple[RadarState, ...]
    floor: Floor | None
    covered_share: float
    area_m: Rectangle | None
    robot_map: RobotMap | None
    proposal: Proposal | None
    problems: tuple[str, ...]


class BuildingSearch:
    def __init__(
        self,
        store: Store | None = None,
        settings: SearchSettings | None = None,
    ) -> None:
        settings = settings or SearchSettings()
        self.store, self._area_m = store or Store(), settings.rectangle_m
        self.robot_map: RobotMap | None = None
        self._register = Register(self.store, settings.pose_error)
        self._coverage = JoinedCoverage(self._area_m)
        for scan in self.store.scans.values():
            self._check_within_bounds(scan.pose)
            self._coverage.update(scan)
            self._coverage.finish(scan)
        self._scanners: dict[str, Scanner] = {}
        self._planned_s, self._planned_for = -math.inf, object()
        self._proposal: Proposal | None = None
        self._possible_m, self._covered_share = np.zeros((0, 2)), 0.0

    def observe(self, radar: str, time_s: float, result: Result, pose: Pose | InputError) -> None:
        """Takes a radar's newest result, with its pose or the reason why it has none.

        Whatever is wrong with either becomes one of the snapshot's problems.
        """
        scanner = self._scanners.setdefault(radar, Scanner(radar))
        scan, problem = scanner.scan, ""
        try:
            self._check(result)
        except InputError as error:
            result, pose = Result(Status.DEGRADED), error
        try:
            if isinstance(pose, InputError):
                raise pose
            self._check_within_bounds(pose)
        except InputError as error:
            # A radar with no data has no frame to place, and its status says so.
            problem = "" if result.status == Status.NO_DATA else str(error)
            step = scanner.follow(time_s, result, None)
        else:
            step = scanner.follow(time_s, result, pose)
        scanner.problem = problem or scanner.problem
        if scan and scan is not scanner.scan:
            self._coverage.finish(scan)
        if step == Step.BEGIN and scanner.pose and _tells_anything(result):
            scanner.scan = self._new_scan(radar, scanner.pose, scanner.settled_s)
            scanner.scan.frozen_pose = scanner.pose_is_frozen
        if step != Step.WAIT and scanner.scan:
            self._record(scanner, scanner.scan, time_s, result)

    def leave(self, radar: str) -> None:
        """The radar has finished for good, as a recording does."""
        scanner = self._scanners.pop(radar, None)
        if scanner and scanner.scan:
            self._coverage.finish(scanner.scan)

    def _check(self, result: Result) -> None:
        if result.simulated != self.store.simulated and result.status != Status.NO_DATA:
            kinds = ("simulated", "real") if result.simulated else ("real", "simulated")
            raise InputError("its results are {}, and never join a {} search".format(*kinds))
        check_result(result)

    def _check_within_bounds(self, pose: Pose) -> None:
        first = next(iter(self.store.scans.values())).pose if self.store.scans else pose
        middle = first
        if self._area_m:
            middle = Pose(sum(self._area_m[:2]) / 2, sum(self._area_m[2:]) / 2, 0)
        if pose.distance_m(middle) > MAX_SPAN_M:
            raise InputError(
                f"the pose ({pose.x_m:.0f}, {pose.y_m:.0f}) is past the limit of "
                f"{MAX_SPAN_M:.0f} m from the rest of the search"
            )
        if abs(pose.z_m - first.z_m) > STOREY_M:
            raise InputError(
                f"it stands {abs(pose.z_m - first.z_m):.1f} m above or below the first scan; each "
                "storey needs a search of its own"
            )

    def _new_scan(self, radar: str, pose: Pose, start_s: float) -> Scan:
        id = len(self.store.scans) + 1
        earlier = (scan for scan in self.store.scans.values() if scan.trusted)
        viewpoint = next((scan.viewpoint for scan in earlier if scan.pose.is_near(pose)), id)
        return Scan(id, radar, viewpoint, pose, start_s, start_s)

    def _record(self, scanner: Scanner, scan: Scan, time_s: float, result: Result) -> None:
        scan.end_s = time_s
        # A radar that has lost its sight covers nothing now, which leaves what it saw before.
        if result.coverage and (scan.coverage is None or result.coverage.chance.any()):
            scan.coverage = result.coverage
        scan.possible_people_m = [
            (float(each.position_m[0]), float(each.position_m[1]))
            for each in result.possible_people
            if each.whereabouts != Whereabouts.UNFOCUSED
        ]
        self.store.keep(scan)
        self._coverage.update(scan)
        live = []
        travellers_m = (each.position_m[0] for each in result.occupants if travels(each))
        nearest_traveller_m = min(travellers_m, default=math.inf)
        for occupant in result.occupants:
            # A radar goes on listing people whom it saw from its last pose.
            if time_s - occupant.unseen_s < scan.start_s:
                continue
            sighting, age_s = scanner.tracks.get(occupant.id, (None, 0))
            # A walker who was lost may have had another track since, so this one starts anew.
            was_lost = sighting and sighting.travelling and time_s - sighting.listed_s > TOGETHER_S
            if sighting is None or occupant.age_s < age_s or was_lost:
                sighting = Sighting.first(len(self.store.sightings) + 1, scan, occupant, time_s)
            scanner.tracks[occupant.id] = sighting, occupant.age_s
            sighting.update(occupant, time_s, occupant.position_m[0] > nearest_traveller_m)
            self.store.keep(sighting)
            # One with no fresh sign of life keeps its entry, which a new track may then take over.
            if not sighting.entry_id or occupant.unseen_s < SILENT_AFTER_S:
                live.append(sighting)
        self._register.assign(scan, live)

    def mark(self, id: int, verdict: str | None, note: str | None = None) -> int:
        """`verdict` is confirmed, rescued, false or empty. None leaves either as it is."""
        return self._register.mark(id, verdict, note)

    @property
    def has_radars(self) -> bool:
        return bool(self._scanners)

    def problem_of(self, radar: str) -> str:
        return self._scanners[radar].problem

    def snapshot(self, time_s: float, problems: tuple[str, ...] = ()) -> Snapshot:
        """Stores what it shows before it returns. `problems` are shown with the search's own."""
        try:
            self.store.save()
        except InputError as error:
            problems = (f"the list is not being saved: {error}", *problems)
        entries, floor = self._register.entries(time_s), self._coverage.floor
        scans = list(self.store.scans.values())
        radars = tuple(_state(self._scanners[name], time_s) for name in sorted(self._scanners))
        possible_m = _unexplained_m(scans, entries)
        self._plan(time_s, floor, scans, entries, possible_m, radars)
        return Snapshot(
            time_s=time_s,
            simulated=self.store.simulated,
            entries=entries,
            possible_people_m=possible_m,
            scans=tuple(map(dataclasses.replace, scans)),
            radars=radars,
            floor=floor,
            covered_share=self._covered_share,
            area_m=self._area_m,
            robot_map=self.robot_map,
            proposal=self._proposal,
            problems=(*problems, *self._problems(time_s, scans)),
        )

    def _plan(
        self,
        time_s: float,
        floor: Floor | None,
        scans: list[Scan],
        entries: tuple[Entry, ...],
        possible_m: np.ndarray,
        radars: tuple[RadarState, ...],
    ) -> None:
        if floor is None or not scans:
            return
        poses = [radar.pose for radar in radars if radar.pose] or [scans[-1].pose]
        ground = Ground(self._area_m, self.robot_map, poses)
        self._covered_share = covered_share(floor, ground)
        occasion = len(scans), [radar.scan_id for radar in radars], self.robot_map
        if occasion == self._planned_for and abs(time_s - self._planned_s) < REPLAN_EVERY_S:
            return
        self._planned_s, self._planned_for = time_s, occasion
        doubts = [Doubt("a possible person", place_m) for place_m in possible_m]
        doubts += [
            Doubt(f"entry {entry.id}", entry.position_m[:2])
            for entry in entries
            if entry.state == State.DOUBTFUL
            and not entry.roaming
            and len(entry.missed_by) < SETTLED_BY_MISSES
        ]
        self._proposal = propose(floor, scans, doubts, ground)

    def _problems(self, time_s: float, scans: list[Scan]) -> list[str]:
        problems = []
        for name, scanner in sorted(self._scanners.items()):
            if time_s - scanner.heard_s > SILENT_AFTER_S:
                problems.append(f"{name}: nothing is arriving from this radar")
            elif scanner.problem:
                problems.append(f"{name}: nothing is being placed, because {scanner.problem}")
            elif scanner.result.status in (Status.DEGRADED, Status.NO_DATA):
                problems.append(f"{name}: {'; '.join(scanner.result.reasons) or 'it cannot see'}")
        return problems + [_distrust(scan) for scan in scans if not scan.trusted]


def _distrust(scan: Scan) -> str:
    cause = f"{scan.radar} was moved before scan {scan.id}, and its transform did not change"
    if before := scan.jumped_from:
        cause = (
            f"localisation jumped by {before.distance_m(scan.pose):.1f} m and "
            f"{abs(math.degrees(before.turn_rad(scan.pose))):.0f} degrees during scan {scan.id}"
        )
    unplaced = ". It also saw a possible person" * bool(scan.possible_people_m)
    return f"{cause}. That scan covers nothing, and those whom it alone saw are doubtful{unplaced}"


def problem_kind(problem: str) -> str:
    """The same for as long as a problem lasts, while the seconds in its text count up."""
    return re.sub(r"[\d.]+ s\b", "", problem)


def _tells_anything(result: Result) -> bool:
    return bool(result.occupants or result.possible_people or result.coverage) or (
        result.status == Status.OK
    )


def _state(scanner: Scanner, time_s: float) -> RadarState:
    silent = time_s - scanner.heard_s > SILENT_AFTER_S
    return RadarState(
        name=scanner.name,
        pose=scanner.pose,
        status=Status.NO_DATA if silent else scanner.result.status,
        scan_id=scanner.scan.id if scanner.scan and not silent else None,
        covered_share=scanner.result.covered_share,
        heard_s=scanner.heard_s,
    )


def _unexplained_m(scans: list[Scan], entries: tuple[Entry, ...]) -> np.ndarray:
    """The scans' possible people, less those at an entry or in a place that a later scan clears."""
    places_m = np.zeros((0, 2))
    for scan in scans:
        if len(places_m):
            places_m = places_m[~clears(scan, places_m)]
        if scan.possible_people_m and scan.trusted:
            new_m = scan.pose.to_map(scan.possible_people_m)
            places_m = np.concatenate([_apart(places_m, new_m), new_m])
    known_m = [entry.position_m[:2] for entry in entries if not entry.roaming]
    return _apart(places_m, np.reshape(known_m, (-1, 2)))


def _apart(places_m: np.ndarray, others_m: np.ndarray) -> np.ndarray:
    distances_m = np.linalg.norm(places_m[:, None] - others_m, axis=-1)
    return places_m[(distances_m > EXPLAINS_M).all(axis=1)]
