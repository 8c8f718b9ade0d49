"""One entry of the list: what all the sightings of a person say, and how urgent it is."""

import math
from dataclasses import dataclass
from enum import IntEnum, StrEnum

import numpy as np

from twmhar_ros.search.fusion import Fusion, present
from twmhar_ros.search.records import BRIEF_S, Mark, Scan, Sighting

# START triage calls for immediate care outside these rates.
SLOW_BPM = 10.0
FAST_BPM = 30.0
# Longer than the pause between the slowest breaths that the radar follows.
SILENT_S = 20.0
# A radar that drops a person at rest and watches on for this long has taken them back.
WITHDRAWN_S = 5.0
# Each older sighting counts this much less, so that a sure new activity always wins.
OLDER_WEIGHT = 0.45
TREND_OVER_S = 600.0
TREND_NEEDS_S = 60.0


class State(StrEnum):
    LIKELY = "likely"
    DOUBTFUL = "doubtful"
    CONFIRMED = "confirmed"
    RESCUED = "rescued"
    FALSE = "false"


class Urgency(IntEnum):
    """An order of attention, which is no medical triage."""

    ALARM = 0  # signs of life lost, breathing out of bounds, or waving
    DOWN = 1
    STILL = 2
    ON_THE_MOVE = 3
    DOUBTFUL = 4
    CLOSED = 5


@dataclass(frozen=True, eq=False)
class Entry:
    id: int
    state: State
    urgency: Urgency
    remarks: tuple[str, ...]
    note: str
    position_m: np.ndarray  # [3], the pelvis on the map
    covariance_m2: np.ndarray  # [2, 2]
    activity: str
    roaming: bool
    breathing_rate_bpm: float | None
    breathing_trend_bpm_per_min: float | None
    breath_trace: tuple[float, ...]
    breath_step_s: float
    first_seen_s: float
    last_seen_s: float
    seen_by: tuple[int, ...]
    missed_by: tuple[int, ...]

    @property
    def is_person(self) -> bool:
        return self.state not in (State.DOUBTFUL, State.FALSE)


def describe(
    id: int,
    sightings: list[Sighting],
    missed_by: list[Scan],
    mark: Mark | None,
    fusion: Fusion,
    correction_m: np.ndarray | float,
) -> Entry:
    known = present(sightings, fusion.scans)
    newest, estimate = known[0], fusion.join(known)
    rates = sorted(rate for each in sightings for rate in each.rates_bpm)
    rate_bpm, activity = rates[-1][1] if rates else None, _activity(known)
    traced = max(sightings, key=lambda each: (bool(each.breath_trace), each.last_s))
    doubts = _doubts(sightings, known, missed_by, fusion)
    state = State.DOUBTFUL if doubts else State.LIKELY
    if mark and mark.verdict:
        state = State(mark.verdict.value)
    later = [] if state == State.DOUBTFUL else [s for s in missed_by if s.start_s > newest.last_s]
    alarms = _alarms(newest, later, rate_bpm, activity)
    return Entry(
        id=id,
        state=state,
        urgency=_urgency(state, bool(alarms), activity, newest.roaming),
        remarks=(*alarms, *doubts) if state not in (State.RESCUED, State.FALSE) else (),
        note=mark.note if mark else "",
        position_m=np.append(
            estimate.place_m + correction_m, newest.height_m + fusion.scans[newest.scan_id].pose.z_m
        ),
        covariance_m2=estimate.covariance_m2,
        activity=activity,
        roaming=newest.roaming,
        breathing_rate_bpm=rate_bpm,
        breathing_trend_bpm_per_min=_trend(rates),
        breath_trace=traced.breath_trace,
        breath_step_s=traced.breath_step_s,
        first_seen_s=min(each.first_s for each in sightings),
        last_seen_s=newest.last_s,
        seen_by=tuple(sorted({each.scan_id for each in sightings})),
        missed_by=tuple(sorted(scan.id for scan in missed_by)),
    )


def _activity(newest_first: list[Sighting]) -> str:
    votes: dict[str, float] = {}
    for age, sighting in enumerate(newest_first):
        weight = OLDER_WEIGHT**age * min(1, (1 + sighting.seen_s) / (1 + 2 * BRIEF_S))
        for name, probability in sighting.activities.items():
            if name != "unknown":
                votes[name] = votes.get(name, 0) + probability * weight
    return max(votes, key=votes.__getitem__, default="unknown")


def _trend(rates: list[tuple[float, float]]) -> float | None:
    """From the older half's median to the newer half's, which one misreading cannot sway."""
    recent = [rate for rate in rates if rate[0] >= rates[-1][0] - TREND_OVER_S]
    if len(recent) < 4 or recent[-1][0] - recent[0][0] < TREND_NEEDS_S:
        return None
    half = len(recent) // 2
    (then_s, then_bpm), (now_s, now_bpm) = (
        [sorted(column)[half // 2] for column in zip(*part, strict=True)]
        for part in (recent[:half], recent[-half:])
    )
    return 60 * (now_bpm - then_bpm) / (now_s - then_s) if now_s > then_s else None


def _doubts(
    sightings: list[Sighting], known: list[Sighting], missed_by: list[Scan], fusion: Fusion
) -> list[str]:
    scans = [fusion.scans[each.scan_id] for each in known]
    if not any(scan.trusted for scan in scans):
        if not scans[0].jumped_from:
            return [f"Scan {scans[0].id} was not made where its transform says"]
        x_m, y_m = scans[0].jumped_from.to_map(known[0].place_m)
        return [
            f"Localisation jumped during scan {scans[0].id}: they may be at ({x_m:.1f}, {y_m:.1f})"
        ]
    # Glimpses of one place add up. Those of a walker are anywhere, as a walker's ghosts are.
    if (max if known[0].roaming else sum)(each.proven_s for each in sightings) < BRIEF_S:
        return ["Seen only for a moment"]
    standing = [each for each, scan in zip(known, scans, strict=True) if not _withdrawn(each, scan)]
    # Most ghosts are in another place from each viewpoint, so two that agree have seen a person.
    # Furniture that a walker shades stays put, but has no breath and is missed from other sides.
    has_breathed = any(each.rates_bpm for each in sightings)
    against = {scan.viewpoint for scan in missed_by if scan.start_s < known[0].last_s}
    if len(standing) > 1 and (has_breathed or len(against) < len(standing)):
        return []
    if missed_by:
        return [f"Not seen by {_scans(missed_by)}, which covered the place"]
    if len(known) == 1 and not standing:
        return [f"Dropped by {_scans(scans)}, which had seen them"]
    return []


def _withdrawn(sighting: Sighting, scan: Scan) -> bool:
    return not sighting.roaming and scan.end_s - sighting.listed_s > WITHDRAWN_S


def _alarms(
    newest: Sighting, missed_since: list[Scan], rate_bpm: float | None, activity: str
) -> list[str]:
    alarms = []
    if (silent_s := newest.listed_s - newest.last_s) > SILENT_S:
        alarms.append(f"The radar saw no sign of life for {math.floor(silent_s)} s")
    elif missed_since:
        alarms.append(f"No sign of life seen in {_scans(missed_since)}; they may have moved")
    if rate_bpm is not None and not SLOW_BPM <= rate_bpm <= FAST_BPM:
        alarms.append(f"Breathing {'slowly' if rate_bpm < SLOW_BPM else 'fast'}")
    if activity == "waving":
        alarms.append("Waving")
    return alarms


def _urgency(state: State, alarmed: bool, activity: str, roaming: bool) -> Urgency:
    if state in (State.RESCUED, State.FALSE):
        return Urgency.CLOSED
    if state == State.DOUBTFUL:
        return Urgency.DOUBTFUL
    if alarmed:
        return Urgency.ALARM
    if activity in ("lying", "crawling"):
        return Urgency.DOWN
    return Urgency.ON_THE_MOVE if roaming else Urgency.STILL


def _scans(scans: list[Scan]) -> str:
    return f"scan{'s' * (len(scans) > 1)} {', '.join(str(scan.id) for scan in scans)}"
