"""A stretch of one person's motion, before it is placed in a room."""

from dataclasses import dataclass

import numpy as np

MOTION_RATE_HZ = 40
# The activity of a person who is between two activities, on purpose or not.
IN_TRANSITION, FALLING = -1, -2


@dataclass(frozen=True)
class Clip:
    joints_m: np.ndarray  # [samples, 17, 3], with the pelvis above the origin
    steps_m: np.ndarray  # [samples, 2], how far the pelvis moves on the floor in each sample
    activity: int  # an index into ACTIVITIES, IN_TRANSITION or FALLING
    travels: bool = False  # may be steered around the room
