"""What the system says about one frame."""

import json
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum

import numpy as np

from twmhar_ros.imaging.coverage import Coverage


class Status(StrEnum):
    """Only OK with no occupants means that nobody was detected."""

    OK = "ok"
    WARMING_UP = "warming_up"
    SENSOR_MOVING = "sensor_moving"
    DEGRADED = "degraded"
    NO_DATA = "no_data"


class EventKind(StrEnum):
    FOUND = "found"
    LOST = "lost"
    ACTIVITY_CHANGED = "activity_changed"
    FELL = "fell"
    WAVING_FOR_HELP = "waving_for_help"
    # The radar has stopped seeing them move or breathe, which never means that they do not.
    SIGN_OF_LIFE_LOST = "sign_of_life_lost"
    SIGN_OF_LIFE_REGAINED = "sign_of_life_regained"


class Whereabouts(StrEnum):
    IN_AREA = "in_area"
    MASKED_ZONE = "masked_zone"
    OUTSIDE_AREA = "outside_area"
    UNFOCUSED = "unfocused"  # the echo has a range, and the antennas agree on no bearing


@dataclass(frozen=True)
class Occupant:
    id: int
    position_m: np.ndarray  # the pelvis
    velocity_m_s: np.ndarray
    covariance_m2: np.ndarray  # [3, 3], of the position
    confidence: float  # that this is a person
    activity: str
    activity_probabilities: dict[str, float]
    keypoints_m: np.ndarray | None  # [17, 3]
    breathing_rate_bpm: float | None  # None means not measured, never "not breathing"
    age_s: float
    unseen_s: float  # since any sign of life
    range_m: float = 0.0  # from the middle of the antennas, along the floor
    moving: bool = False  # does more than breathe
    # The chest's recent movement, oldest first, from -1 to 1, with samples `breath_step_s` apart.
    breath_trace: tuple[float, ...] = ()
    breath_step_s: float = 0.0
    # Where they face or, if they lie or crawl, where the head points: anticlockwise from x.
    heading_rad: float | None = None
    heading_confidence: float = 0.0  # the chance that it is right to within 45 degrees
    fall_probability: float | None = None  # that they have just fallen, where a close-up can say


@dataclass(frozen=True)
class PossiblePerson:
    """A change above the noise that no occupant and no known machine accounts for."""

    position_m: np.ndarray
    covariance_m2: np.ndarray  # [3, 3]
    whereabouts: Whereabouts


@dataclass(frozen=True)
class Event:
    kind: EventKind
    occupant_id: int
    position_m: np.ndarray
    activity: str


@dataclass(frozen=True)
class Result:
    status: Status
    reasons: tuple[str, ...] = ()
    occupants: tuple[Occupant, ...] = ()
    events: tuple[Event, ...] = ()
    _: KW_ONLY
    simulated: bool = False
    possible_people: tuple[PossiblePerson, ...] = ()
    covered_share: float = 0.0
    waiting_helps: bool = True  # more of the area will be covered if the radar stays where it is
    # The same object until it next changes, about once a second. None while nothing is seen.
    coverage: Coverage | None = None
    # Limits that hold whatever the status, such as weights that do not fit the radar.
    notices: tuple[str, ...] = ()

    def to_json(self, frame: int, time_s: float) -> str:
        line = {
            "frame": frame,
            "time_s": round(time_s, 6),
            "status": self.status,
            "reasons": self.reasons,
            "simulated": self.simulated,
            "occupants": [_occupant_fields(occupant) for occupant in self.occupants],
            "possible_people": [_possible_fields(each) for each in self.possible_people],
            "covered_share": round(self.covered_share, 3),
            "waiting_helps": self.waiting_helps,
            "notices": self.notices,
            "events": [{"kind": event.kind, "id": event.occupant_id} for event in self.events],
        }
        return json.dumps(line, allow_nan=False)


def _occupant_fields(occupant: Occupant) -> dict[str, object]:
    keypoints_m, rate_bpm = occupant.keypoints_m, occupant.breathing_rate_bpm
    return {
        "id": occupant.id,
        "position": occupant.position_m.round(3).tolist(),
        "activity": occupant.activity,
        "confidence": round(occupant.confidence, 3),
        "keypoints": None if keypoints_m is None else keypoints_m.round(3).tolist(),
        "breathing_rate_bpm": None if rate_bpm is None else round(rate_bpm, 2),
        "velocity": occupant.velocity_m_s.round(3).tolist(),
        "position_covariance": occupant.covariance_m2.round(5).tolist(),
        "activity_probabilities": {
            name: round(p, 3) for name, p in occupant.activity_probabilities.items()
        },
        "age_s": round(occupant.age_s, 3),
        "unseen_s": round(occupant.unseen_s, 3),
        "range_m": round(occupant.range_m, 3),
        "moving": occupant.moving,
        "heading_rad": None if occupant.heading_rad is None else round(occupant.heading_rad, 3),
        "heading_confidence": round(occupant.heading_confidence, 3),
    }


def _possible_fields(possible: PossiblePerson) -> dict[str, object]:
    return {
        "position": possible.position_m.round(3).tolist(),
        "position_covariance": possible.covariance_m2.round(5).tolist(),
        "whereabouts": possible.whereabouts,
    }
