"""What the system says about one frame."""

import json
from dataclasses import dataclass, field
from enum import StrEnum

import numpy as np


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
    unseen_s: float  # since a detection last supported this track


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
    simulated: bool = field(default=False, kw_only=True)

    def to_json(self, frame: int, time_s: float) -> str:
        line = {
            "frame": frame,
            "time_s": round(time_s, 6),
            "status": self.status,
            "reasons": self.reasons,
            "simulated": self.simulated,
            "occupants": [_occupant_fields(occupant) for occupant in self.occupants],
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
    }
