"""Colours and labels that every view shares."""

from twmhar_ros.occupants.results import Occupant, Result, Status

# Okabe and Ito's colours, which stay distinct to colour-blind eyes.
_ACTIVITY_COLOURS = {
    "standing": "#56b4e9",
    "walking": "#009e73",
    "sitting": "#f0e442",
    "lying": "#d55e00",
    "crawling": "#e69f00",
    "waving": "#cc79a7",
}
SHOWN_MAPS = {"static": "static", "dynamic": "dynamic", "breathing": "breathing_steady"}
SHOWN_RANGE_DB = (-5.0, 50.0)


def activity_colour(activity: str) -> str:
    return _ACTIVITY_COLOURS.get(activity, "#bbbbbb")


def status_colour(status: Status) -> str:
    return {Status.OK: "#009e73", Status.WARMING_UP: "#e69f00"}.get(status, "#ff4040")


def occupant_label(occupant: Occupant) -> str:
    rate_bpm = occupant.breathing_rate_bpm
    return f"{occupant.id} {occupant.activity}" + (
        "" if rate_bpm is None else f" {rate_bpm:.0f}/min"
    )


def headline(result: Result) -> str:
    """Says "nobody" only when the status allows it."""
    count = len(result.occupants)
    people = (
        f"{count} detected"
        if count
        else "nobody detected"
        if result.status == Status.OK
        else "CANNOT TELL"
    )
    reasons = f" ({'; '.join(result.reasons)})" if result.reasons else ""
    return f"{'SIMULATED | ' * result.simulated}{result.status}: {people}{reasons}"
