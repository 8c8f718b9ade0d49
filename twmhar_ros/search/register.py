"""The list: which sightings are of which person, and which scans should have seen them."""

import math
from collections import defaultdict

import numpy as np
from scipy.optimize import linear_sum_assignment

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.coverage import COVERED_CHANCE
from twmhar_ros.search.adjustment import adjustable, corrections_m
from twmhar_ros.search.entries import Entry, describe
from twmhar_ros.search.fusion import Fusion, is_arc, last_travel_s, present
from twmhar_ros.search.matching import MAX_ROAM_M, NO_MATCH, match
from twmhar_ros.search.poses import PoseError
from twmhar_ros.search.records import SMOOTHING_S, Mark, Scan, Sighting, Verdict
from twmhar_ros.search.store import Store

MAX_NOTE_CHARACTERS = 1000
# No two views of a person at rest are further apart than this, and their own deviations.
NEARBY_M = 3.0
# A place counts as covered only if the floor around it is, since neither is known exactly.
MARGIN_M = 0.3
_AROUND_M = MARGIN_M * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])
# A scan that saw an unexplained change this near to a person has not missed them.
EXPLAINS_M = 1.0
# A link gives way only to a clearly better one, so that entries do not flicker.
LOYALTY = 1.0
# People who have rested for a while are matched afresh, and poses are corrected, only this often.
RECONSIDER_EVERY_S = 5.0
ADJUST_EVERY_S = 15.0
NOTICEABLE_M = 0.002


class Register:
    def __init__(self, store: Store, pose_error: PoseError) -> None:
        self._store, self._fusion = store, Fusion(store.scans, pose_error)
        self._members: dict[int, list[Sighting]] = defaultdict(list)
        for sighting in store.sightings.values():
            self._members[sighting.entry_id].append(sighting)
        self._last_id = max([0, *self._members, *store.merged])
        self._entries: dict[int, Entry] = {}
        # For each entry: x, y, and how far from there another view of them might be.
        self._reach_m: dict[int, tuple[float, float, float]] = {}
        # For each entry: the scans that covered its place, and the place that was asked about.
        self._covering: dict[int, set[int]] = defaultdict(set)
        self._asked_at_m: dict[int, tuple[float, float]] = {}
        self._changed_scans: set[int] = set()
        self._changed: set[int] = set()
        self._considered_s: dict[int, float] = {}  # by scan
        self._corrections_m: dict[int, np.ndarray] = {}
        self._adjusted_s = -math.inf
        for id in self._members:
            self._relocate(id)

    def assign(self, scan: Scan, live: list[Sighting]) -> None:
        """Decides afresh whom each of a scan's live sightings is, as their places sharpen."""
        self._changed_scans.add(scan.id)
        before = {each.entry_id for each in live} - {0}
        is_due = scan.end_s - self._considered_s.get(scan.id, -math.inf) >= RECONSIDER_EVERY_S
        if is_due or any(each.travelling or each.seen_s < SMOOTHING_S for each in live):
            self._considered_s[scan.id] = scan.end_s
            self._match(scan, live)
        for id in before | {each.entry_id for each in live}:
            if id in self._members:
                self._relocate(id)

    def _match(self, scan: Scan, live: list[Sighting]) -> None:
        free = [each for each in live if not self._verdict_closes(each.entry_id)]
        ids, odds = self._odds(free, live, scan)
        # The columns past the entries stand for "someone new".
        choices = np.hstack([np.maximum(odds, -1), np.zeros((len(free), len(free)))])
        rows, columns = linear_sum_assignment(choices, maximize=True)
        for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
            sighting, id = free[row], ids[column] if column < len(ids) else None
            is_alone = len(self._members.get(sighting.entry_id, ())) == 1
            if id is None and not is_alone:
                self._last_id += 1
                self._move(sighting, self._last_id)
            elif id is not None and id != sighting.entry_id:
                if is_alone:
                    self._merge(sighting.entry_id, id)
                else:
                    self._move(sighting, id)

    def _odds(
        self, free: list[Sighting], live: list[Sighting], scan: Scan
    ) -> tuple[list[int], np.ndarray]:
        """`[sightings, entries]`, for the entries that any of them might be."""
        if not (free and self._reach_m):
            return [], np.zeros((len(free), 0))
        ids, reach_m = list(self._reach_m), np.array(list(self._reach_m.values()))
        odds: dict[int, list[float]] = defaultdict(lambda: [NO_MATCH] * len(free))
        for row, sighting in enumerate(free):
            near = np.zeros(len(ids), bool)
            slack_m = 3 * math.sqrt(sighting.covariance_m2[1][1]) if is_arc(sighting) else 0
            travelled = sighting.first_travel_s is not None
            for place_m in [sighting.place_m] + [sighting.first_place_m] * travelled:
                for pose in filter(None, (scan.pose, scan.jumped_from)):
                    apart_m = np.hypot(*(reach_m[:, :2] - pose.to_map(place_m)).T)
                    near |= apart_m < reach_m[:, 2] + slack_m
            for id in {ids[index] for index in np.flatnonzero(near)} | {sighting.entry_id} - {0}:
                others = [each for each in self._members[id] if each not in live]
                if others and self._may_join(sighting, scan, id):
                    linked = id == sighting.entry_id
                    odds[id][row] = match(self._fusion, sighting, others, linked) + LOYALTY * linked
        return list(odds), np.reshape(list(odds.values()), (len(odds), len(free))).T

    def _verdict_closes(self, id: int) -> bool:
        mark = self._store.marks.get(id)
        return mark is not None and mark.verdict in (Verdict.RESCUED, Verdict.FALSE)

    def _may_join(self, sighting: Sighting, scan: Scan, id: int) -> bool:
        """A mark must never hide someone whom the operator has not looked at."""
        marks = self._store.marks
        if id != sighting.entry_id and id in marks and sighting.entry_id in marks:
            return False
        if not self._verdict_closes(id):
            return True
        # The same viewpoint sees the same ghost again.
        return marks[id].verdict == Verdict.FALSE and any(
            self._store.scans[each.scan_id].viewpoint == scan.viewpoint
            and each.last_travel_s is None
            and sighting.last_travel_s is None
            for each in self._members[id]
        )

    def _move(self, sighting: Sighting, id: int) -> None:
        if sighting.entry_id:
            self._members[sighting.entry_id].remove(sighting)
        if id in self._members and not sighting.travelling:
            self._adjusted_s = -math.inf
        sighting.entry_id = id
        self._members[id].append(sighting)
        self._store.keep(sighting)

    def _merge(self, one: int, other: int) -> None:
        """The id that an operator has marked, or else the older, lives on."""
        kept, gone = sorted((one, other), key=lambda id: (id not in self._store.marks, id))
        for sighting in list(self._members[gone]):
            self._move(sighting, kept)
        for table in (self._members, self._entries, self._reach_m, self._covering):
            table.pop(gone, None)
        self._changed.discard(gone)
        self._store.merge(gone, kept)
        self._relocate(kept)

    def _relocate(self, id: int) -> None:
        newest = present(self._members[id], self._store.scans)[0]
        scan = self._store.scans[newest.scan_id]
        x_m, y_m = scan.pose.to_map(newest.place_m).tolist()
        reach_m = MAX_ROAM_M if newest.roaming else NEARBY_M
        reach_m += 3 * math.sqrt(newest.covariance_m2[1][1])
        if scan.jumped_from:
            reach_m += math.dist(scan.jumped_from.to_map(newest.place_m), (x_m, y_m))
        self._reach_m[id] = x_m, y_m, reach_m
        self._changed.add(id)

    def mark(self, id: int, verdict: str | None, note: str | None) -> int:
        """None keeps what is there. Returns the entry's id, which a merger may have changed."""
        while id in self._store.merged:
            id = self._store.merged[id]
        if id not in self._members:
            raise InputError(f"the list has no entry {id}")
        if verdict and verdict not in tuple(Verdict):
            raise InputError(f"the mark {verdict[:40]!r} is none of {', '.join(Verdict)}")
        if note and len(note) > MAX_NOTE_CHARACTERS:
            raise InputError(f"the note is past the limit of {MAX_NOTE_CHARACTERS} characters")
        old = self._store.marks.get(id, Mark(None, ""))
        self._store.mark(
            id,
            Mark(
                old.verdict if verdict is None else Verdict(verdict) if verdict else None,
                old.note if note is None else note,
            ),
        )
        self._changed.add(id)
        return id

    def entries(self, time_s: float) -> tuple[Entry, ...]:
        """Most urgent first. An entry that has not changed is the same object as before."""
        self._changed |= {
            id
            for id, entry in self._entries.items()
            if not self._changed_scans.isdisjoint(entry.seen_by)
        }
        if abs(time_s - self._adjusted_s) >= ADJUST_EVERY_S:
            self._adjusted_s = time_s
            self._adjust()
        for id in self._changed:
            self._describe(id)
        for id in self._ask_scans():
            self._describe(id)
        self._changed, self._changed_scans = set(), set()
        return tuple(sorted(self._entries.values(), key=lambda entry: (entry.urgency, entry.id)))

    def _adjust(self) -> None:
        known = {id: present(each, self._store.scans) for id, each in self._members.items()}
        people = {id: each for id, each in known.items() if adjustable(self._fusion, each)}
        fresh_m = corrections_m(self._fusion, people)
        for id in self._members:
            correction_m = fresh_m.get(id, np.zeros(2))
            if math.dist(correction_m, self._corrections_m.get(id, (0, 0))) > NOTICEABLE_M:
                self._corrections_m[id] = correction_m
                self._changed.add(id)

    def _describe(self, id: int) -> None:
        sightings = self._members[id]
        seen_by, moved_s = {each.scan_id for each in sightings}, last_travel_s(sightings)
        missed_by = [self._store.scans[each] for each in sorted(self._covering[id] - seen_by)]
        if missed_by:
            # Scans from before they came say nothing, and none can miss someone with no one place.
            known = present(sightings, self._store.scans)
            unplaced = known[0].roaming or (len(known) == 1 and is_arc(known[0]))
            missed_by = [scan for scan in missed_by if scan.end_s > moved_s and not unplaced]
        if missed_by:
            # Nor has a scan missed them that saw someone there who is under another's mark.
            for other in filter(self._verdict_closes, self._store.marks.keys() - {id}):
                if math.dist(self._reach_m[other][:2], self._reach_m[id][:2]) < EXPLAINS_M:
                    saw = {each.scan_id for each in self._members[other]}
                    missed_by = [scan for scan in missed_by if scan.id not in saw]
        mark = self._store.marks.get(id)
        self._entries[id] = describe(
            id, sightings, missed_by, mark, self._fusion, self._corrections_m.get(id, 0.0)
        )

    def _ask_scans(self) -> set[int]:
        """Brings `_covering` up to date, and returns the entries for which it has changed."""
        moved = [
            id
            for id in self._changed
            if not self._entries[id].roaming
            and math.dist(self._entries[id].position_m[:2], self._asked_at_m.get(id, (math.inf, 0)))
            > MARGIN_M / 2
        ]
        self._asked_at_m |= {id: tuple(self._entries[id].position_m[:2].tolist()) for id in moved}
        everyone = [id for id in self._entries if id in self._asked_at_m]
        changed: set[int] = set()
        unchanged_scans = self._store.scans.keys() - self._changed_scans
        for ids, scan_ids in ((everyone, self._changed_scans), (moved, unchanged_scans)):
            places_m = np.array([self._asked_at_m[id] for id in ids])
            for scan_id in scan_ids if ids else ():
                now = {ids[i] for i in np.flatnonzero(clears(self._store.scans[scan_id], places_m))}
                flipped = now ^ {id for id in ids if scan_id in self._covering[id]}
                for id in flipped:
                    self._covering[id] ^= {scan_id}
                changed |= flipped
        return changed


def clears(scan: Scan, places_m: np.ndarray) -> np.ndarray:
    """For `[n, 2]` places: the scan covered it well, and saw nothing unexplained there."""
    if not scan.trusted:
        return np.zeros(len(places_m), bool)
    clear = scan.chances(places_m[:, None] + _AROUND_M).min(axis=1) >= COVERED_CHANCE
    for possible_m in scan.possible_people_m:
        clear &= np.hypot(*(places_m - scan.pose.to_map(possible_m)).T) > EXPLAINS_M
    return clear
