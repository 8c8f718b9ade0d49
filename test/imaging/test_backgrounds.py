import numpy as np
import pytest

from twmhar_ros.imaging.backgrounds import DroppedBackground

ROOM, OTHER_ROOM = np.ones(4, np.complex64), np.zeros(4, np.complex64)


@pytest.mark.parametrize(
    ("run_id", "later", "allowed"),
    [
        ("", ("", ROOM, 1200), False),
        ("", ("", ROOM, 300), True),
        ("", ("", OTHER_ROOM, 1200), True),
        ("monday", ("monday", ROOM, 0), False),
        ("monday", ("tuesday", ROOM, 1200), True),
    ],
)
def test_a_drop_outlives_a_restart_and_not_a_new_run(tmp_path, run_id, later, allowed):
    first = DroppedBackground(tmp_path / "note", run_id)
    assert first.allows(ROOM, 0)
    first.drop(50)
    for sequence in range(50, 1000):
        first.follow(sequence)
    assert DroppedBackground(tmp_path / "note", later[0]).allows(*later[1:]) == allowed
