"""A result with one of everything that a view must show."""

import numpy as np

from twmhar_ros.imaging.coverage import Coverage
from twmhar_ros.occupants.results import Occupant, PossiblePerson, Result, Status, Whereabouts


def occupant(number, x_m, y_m, across_m=0.1, unseen_s=0.0):
    return Occupant(
        id=number,
        position_m=np.array([x_m, y_m, 0.25]),
        velocity_m_s=np.zeros(3),
        covariance_m2=np.diag([0.01, across_m**2, 0.01]),
        confidence=0.75,
        activity="lying",
        activity_probabilities={"lying": 1.0},
        keypoints_m=None,
        breathing_rate_bpm=None,
        age_s=60.0,
        unseen_s=unseen_s,
        range_m=float(x_m),
        moving=True,
        breath_trace=(0.5, -1.0),
        breath_step_s=0.25,
    )


def full_result():
    """Covered up to x = 10.5 m, with a masked zone at x 0.5 to 2.5 m and y 2 to 3 m."""
    chance, masked = np.full((60, 24), 0.95), np.zeros((60, 24), bool)
    chance[40:], chance[50:], masked[:8, 20:] = 0.9499, 0.1, True
    coverage = Coverage((0.5, -3.0), 0.25, chance * ~masked, masked)
    return Result(
        Status.DEGRADED,
        ("the far end of the area, from x = 10.5 m on, is not covered, and waiting will help",),
        (occupant(1, 1, -1, unseen_s=42.0), occupant(2, 6, 0, across_m=3)),
        possible_people=(
            PossiblePerson(np.array([2, 2.5, 1]), np.eye(3) / 4, Whereabouts.MASKED_ZONE),
        ),
        covered_share=0.64,
        waiting_helps=False,
        coverage=coverage,
        notices=("the weights do not fit this radar",),
    )
