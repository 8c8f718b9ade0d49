"""Decides when a parked robot has watched for long enough."""

from enum import StrEnum

from twmhar_ros.occupants.results import Result, Status

# A robot rocks for a moment after it stops, and a fault may pass.
SETTLED_S = 3.0


class Outcome(StrEnum):
    COVERED = "covered"
    WAITING_WILL_NOT_HELP = "waiting_will_not_help"
    TIMED_OUT = "timed_out"
    MOVED = "moved"
    CANCELLED = "cancelled"


class Scan:
    def __init__(self, timeout_s: float, min_duration_s: float) -> None:
        self._timeout_s, self._min_duration_s = timeout_s, min_duration_s
        self._parked_s = self._hopeful_s = 0.0
        self._watched_s = 0.0

    def update(self, result: Result, elapsed_s: float) -> Outcome | None:
        """The outcome, once there is one."""
        blind = result.status in (Status.SENSOR_MOVING, Status.NO_DATA)
        if result.status == Status.SENSOR_MOVING and self._watched_s > SETTLED_S:
            return Outcome.MOVED
        if blind:
            self._parked_s = elapsed_s
        else:
            self._watched_s = elapsed_s - self._parked_s
        if blind or result.waiting_helps:
            self._hopeful_s = elapsed_s
        is_late = elapsed_s >= self._timeout_s
        if not blind and (is_late or self._watched_s >= self._min_duration_s):
            if result.status == Status.OK:
                return Outcome.COVERED
            if elapsed_s - self._hopeful_s > SETTLED_S:
                return Outcome.WAITING_WILL_NOT_HELP
        return Outcome.TIMED_OUT if is_late else None
