"""Turns the stream of occupants into the moments that a robot reacts to."""

from collections.abc import Iterator
from dataclasses import dataclass

from twmhar_ros.occupants.results import Event, EventKind, Occupant
from twmhar_ros.skeleton import HEAD

FALL_PROBABILITY = 0.5
# Nobody gets up and falls again within this time.
ONE_FALL_S = 4.0
# For weights with no close-up: a head that goes from upright to the floor this quickly has fallen.
FALL_WITHIN_S = 0.67
UPRIGHT_HEAD_M = 1.3
FLOOR_HEAD_M = 0.55
# The head must have been up, and must stay down, for this long. Neither time is a whole number of
# frames, where rounding would decide.
FALL_CONFIRM_S = 0.53
WAVING_FOR_S = 2.0
# Longer than the pause between two slow breaths.
LIFELESS_S = 10.0


@dataclass
class _History:
    last: Occupant
    upright_s: float = 0.0
    since_upright_s: float = float("inf")
    down_s: float = 0.0
    since_fall_s: float = float("inf")
    waving_s: float = 0.0


class EventWatcher:
    def __init__(self) -> None:
        self._histories: dict[int, _History] = {}

    def update(self, occupants: tuple[Occupant, ...], step_s: float) -> tuple[Event, ...]:
        present = {occupant.id for occupant in occupants}
        happenings = [
            (EventKind.LOST, self._histories.pop(gone).last)
            for gone in sorted(self._histories.keys() - present)
        ]
        for occupant in occupants:
            happenings += [(kind, occupant) for kind in self._follow(occupant, step_s)]
        return tuple(Event(kind, who.id, who.position_m, who.activity) for kind, who in happenings)

    def _follow(self, occupant: Occupant, step_s: float) -> Iterator[EventKind]:
        if occupant.id not in self._histories:
            self._histories[occupant.id] = _History(occupant)
            yield EventKind.FOUND
        history = self._histories[occupant.id]
        if occupant.activity != history.last.activity:
            yield EventKind.ACTIVITY_CHANGED
        if (occupant.unseen_s > LIFELESS_S) != (history.last.unseen_s > LIFELESS_S):
            is_lost = occupant.unseen_s > LIFELESS_S
            yield EventKind.SIGN_OF_LIFE_LOST if is_lost else EventKind.SIGN_OF_LIFE_REGAINED
        history.last = occupant
        waved_s, history.waving_s = (
            history.waving_s,
            (history.waving_s + step_s) * (occupant.activity == "waving"),
        )
        if waved_s < WAVING_FOR_S <= history.waving_s:
            yield EventKind.WAVING_FOR_HELP
        history.since_fall_s += step_s
        if _has_fallen(history, occupant, step_s) and history.since_fall_s > ONE_FALL_S:
            history.since_fall_s = 0.0
            yield EventKind.FELL


def _has_fallen(history: _History, occupant: Occupant, step_s: float) -> bool:
    if occupant.fall_probability is not None:
        return occupant.fall_probability > FALL_PROBABILITY
    keypoints_m = occupant.keypoints_m
    return keypoints_m is not None and _head_has_dropped(history, keypoints_m[HEAD, 2], step_s)


def _head_has_dropped(history: _History, head_m: float, step_s: float) -> bool:
    history.upright_s = (history.upright_s + step_s) * (head_m > UPRIGHT_HEAD_M)
    history.down_s = (history.down_s + step_s) * (head_m < FLOOR_HEAD_M)
    history.since_upright_s = (
        0 if history.upright_s >= FALL_CONFIRM_S else history.since_upright_s + step_s
    )
    fell = (
        history.down_s >= FALL_CONFIRM_S
        and history.since_upright_s - history.down_s <= FALL_WITHIN_S
    )
    if fell:
        history.since_upright_s = float("inf")
    return bool(fell)
