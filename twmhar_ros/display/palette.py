"""Colours and labels that every view shares."""

from twmhar_ros.display.shapes import Sight, range_arc_m
from twmhar_ros.occupants.results import Occupant, PossiblePerson, Result, Status, Whereabouts

# Okabe and Ito's colours, which stay distinct to colour-blind eyes.
_ACTIVITY_COLOURS = {
    "standing": "#56b4e9",
    "walking": "#009e73",
    "sitting": "#f0e442",
    "lying": "#d55e00",
    "crawling": "#e69f00",
    "waving": "#cc79a7",
}
POSSIBLE_COLOUR = "#ff4040"
SIGHT_COLOURS = {
    Sight.MASKED: "#8060c0",
    Sight.UNSEEN: "#d55e00",
    Sight.PARTLY: "#f0e442",
    Sight.COVERED: "#009e73",
}
_WHEREABOUTS = {
    Whereabouts.IN_AREA: "",
    Whereabouts.MASKED_ZONE: " in a masked zone",
    Whereabouts.OUTSIDE_AREA: " outside the area",
    Whereabouts.UNFOCUSED: " at this range",
}
LONG_UNSEEN_S = 5.0
SHOWN_MAPS = {"static": "static", "dynamic": "dynamic", "breathing": "breathing_steady"}
SHOWN_RANGE_DB = (-5.0, 50.0)


def activity_colour(activity: str) -> str:
    return _ACTIVITY_COLOURS.get(activity, "#bbbbbb")


def status_colour(status: Status) -> str:
    return {Status.OK: "#009e73", Status.WARMING_UP: "#e69f00"}.get(status, "#ff4040")


def is_long_unseen(occupant: Occupant) -> bool:
    return occupant.unseen_s >= LONG_UNSEEN_S


def occupant_remarks(occupant: Occupant) -> list[str]:
    """Never implies that someone is not breathing."""
    range_only = range_arc_m(occupant.position_m, occupant.covariance_m2) is not None
    return [
        *[f"last seen {occupant.unseen_s:.0f} s ago"] * is_long_unseen(occupant),
        *["bearing unsure"] * range_only,
    ]


def occupant_label(occupant: Occupant) -> str:
    rate_bpm = occupant.breathing_rate_bpm
    rate = "" if rate_bpm is None else f" {rate_bpm:.0f}/min"
    return ", ".join([f"{occupant.id} {occupant.activity}{rate}", *occupant_remarks(occupant)])


def possible_label(possible: PossiblePerson) -> str:
    return f"possible person{_WHEREABOUTS[possible.whereabouts]}"


def verdict(result: Result) -> str:
    """Says "nobody" only when the status allows it."""
    if result.occupants and result.status == Status.NO_DATA:
        people = f"CANNOT TELL, {len(result.occupants)} seen before"
    elif result.occupants:
        people = f"{len(result.occupants)} detected"
    else:
        people = "nobody detected" if result.status == Status.OK else "CANNOT TELL"
    if result.possible_people:
        people += f", {len(result.possible_people)} possible"
    # Rounded down, so that 100% is all of it.
    covered = f"{int(100 * result.covered_share + 1e-4)}% covered"
    return f"{'SIMULATED | ' * result.simulated}{result.status}: {people}, {covered}"


def headline(result: Result) -> str:
    return verdict(result) + (f" ({'; '.join(result.reasons)})" if result.reasons else "")
