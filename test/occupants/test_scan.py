import pytest

from twmhar_ros.occupants.results import Result, Status
from twmhar_ros.occupants.scan import Scan

RESULTS = {
    "m": Result(Status.SENSOR_MOVING, waiting_helps=False),
    "n": Result(Status.NO_DATA, waiting_helps=False),
    "w": Result(Status.WARMING_UP),
    "d": Result(Status.DEGRADED, waiting_helps=False),
    "o": Result(Status.OK, waiting_helps=False),
}


@pytest.mark.parametrize(
    ("seconds", "min_duration_s", "end"),
    [
        ("mmwmmwwwwooo", 0, ("covered", 9)),
        ("mmoooooooooo", 6, ("covered", 7)),
        ("wwwwwwmmwwoo", 0, ("moved", 6)),
        ("wwddwwdddddd", 0, ("waiting_will_not_help", 9)),
        ("wwwwwwwwwwww", 0, ("timed_out", 11)),
        ("nnnnnnnnnnnn", 0, ("timed_out", 11)),
        ("mmmmmmmmmmmm", 0, ("timed_out", 11)),
        ("oonnnnnnnnnn", 5, ("timed_out", 11)),
    ],
)
def test_a_scan_ends_when_and_as_it_should(seconds, min_duration_s, end):
    scan = Scan(11, min_duration_s)
    outcomes = ((scan.update(RESULTS[each], time_s), time_s) for time_s, each in enumerate(seconds))
    assert next(each for each in outcomes if each[0]) == end
