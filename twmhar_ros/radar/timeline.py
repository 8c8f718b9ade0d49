"""Changes from outside the frames, each tied by its stamp to the frame that it comes before."""

import math
from collections.abc import Mapping
from typing import Generic, TypeVar

Value = TypeVar("Value")
# Stamps further apart than this are not of neighbouring frames.
NEAR_S = 1.0
MAX_PENDING = 100


def takes_effect(change_s: float, frame_s: float) -> bool:
    """A change stamped far ahead is on another clock, and must not wait for it."""
    return not 0 < change_s - frame_s < NEAR_S


class Timeline(Generic[Value]):
    """Each change is taken once, however often it is repeated."""

    def __init__(self, recorded: Mapping[float, Value]) -> None:
        self._recorded = sorted(recorded.items(), key=lambda each: -each[0])
        self.rewind()

    def rewind(self) -> None:
        self._ahead = list(self._recorded)
        self._pending: dict[float, Value] = {}
        self._taken_s = -math.inf

    def add(self, time_s: float, value: Value) -> None:
        if time_s > self._taken_s and len(self._pending) < MAX_PENDING:
            self._pending[time_s] = value

    def supersede(self, time_s: float) -> None:
        """Nothing up to this time is taken any more."""
        self.take(time_s)
        self._taken_s = time_s

    def take(self, frame_s: float, within_s: float = math.inf) -> Value | None:
        """The newest change that is due by this frame, unless it is older than `within_s`."""
        due = {time_s: self._pending.pop(time_s) for time_s in self._due_by(frame_s)}
        while self._ahead and self._ahead[-1][0] <= frame_s:
            due.update([self._ahead.pop()])
        if not due:
            return None
        self._taken_s = max(due)
        return due[self._taken_s] if frame_s - self._taken_s <= within_s else None

    def _due_by(self, frame_s: float) -> list[float]:
        return [time_s for time_s in self._pending if time_s <= frame_s]
