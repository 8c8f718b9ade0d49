"""Tells a rhythm of the radar itself from one in the room."""

import numpy as np

from twmhar_ros.detection.detections import BODY_M
from twmhar_ros.detection.history import EchoHistory, power_of

MAX_WITNESSES = 10
# A breath turns a body's echo by more than this. Less could only be a breath beside furniture.
SLIGHT_TURN_RAD = 0.02
# How many other echoes must turn too, and by what share as much. A person's own ghosts can supply
# a few, and the shade of someone at the antennas turns them all by a fifth.
WITNESSES_OF_SLIGHT_TURN, WITNESSES = (2, 0.15), (5, 0.4)
AGREEING_SHARE = 0.6


def moves_the_scene(
    signature: np.ndarray,
    still: np.ndarray,
    voxel: tuple[int, int, int],
    history: EchoHistory,
    samples: int,
) -> bool:
    """Whether the room's other strong echoes turn as the one at `voxel` does.

    `signature` is a unit waveform's amplitude in each voxel, and `still` is the scene itself.
    Both are in units of the noise.
    """
    turn = signature[voxel] / (still[voxel] + 1e-9)
    power = power_of(still).swapaxes(0, 1).reshape(still.shape[1], -1)
    strongest, depth = power.max(axis=1), round(BODY_M / history.grid.cell_m[0])
    rows = history.strongest_rows(strongest)
    # Only an echo strong enough to show that turn above the noise can bear witness.
    rows = rows[(abs(rows - voxel[1]) > depth) & (strongest[rows] * abs(turn) ** 2 > 3)]
    rows = rows[:MAX_WITNESSES]
    z, y = np.divmod(power[rows].argmax(axis=1), still.shape[2])
    ratios = signature[z, rows, y] / (turn * still[z, rows, y])
    is_slight = abs(turn) / np.sqrt(samples) < SLIGHT_TURN_RAD
    needed, least_ratio = WITNESSES_OF_SLIGHT_TURN if is_slight else WITNESSES
    # A sideways shake turns the left and the right of the room in opposite senses.
    agree = np.count_nonzero(np.abs(ratios.real) > np.maximum(2 * np.abs(ratios.imag), least_ratio))
    return bool(agree >= max(needed, AGREEING_SHARE * len(rows)))
