"""Where the antennas are on TI's evaluation boards."""

import re
from dataclasses import dataclass

Steps = tuple[tuple[int, int], ...]
ROW = ((0, 0), (1, 0), (2, 0), (3, 0))
RAISED_MIDDLE = ((0, 0), (2, 1), (4, 0))


@dataclass(frozen=True)
class Board:
    """Antennas are (left, up) as the radar looks, in steps of about half a wavelength."""

    step_m: float
    tx: Steps
    rx: Steps
    # Receivers that are fed from the other side, and so hear everything inverted.
    inverted_rx: tuple[int, ...] = ()


BOARDS = {
    "iwr6843isk": Board(0.0025, RAISED_MIDDLE, ROW),
    "iwr6843ods": Board(
        0.002426, ((0, 0), (2, 0), (2, -2)), ((0, 0), (0, -1), (1, -1), (1, 0)), (1, 2)
    ),
    "iwr6843aop": Board(
        0.0025, ((0, 0), (2, -2), (0, -2)), ((1, -1), (1, 0), (0, -1), (0, 0)), (1, 3)
    ),
    "xwr1443boost": Board(0.0019, RAISED_MIDDLE, ROW),
    "xwr1642boost": Board(0.0019, ((0, 0), (4, 0)), ROW),
    "xwr1843boost": Board(0.0019, RAISED_MIDDLE, ROW),
    "awr1843aop": Board(0.0019, ((0, 0), (0, -1), (0, -2)), ROW[::-1]),
}
# By whether the band is 60 GHz: patterns in a platform's or a file's name, the surest first.
NAMES = {
    True: {r"aop": "iwr6843aop", r"(?<![a-z])ods": "iwr6843ods", r"(?<![a-z])isk": "iwr6843isk"},
    False: {
        r"aop": "awr1843aop",
        r"r16(42|xx)": "xwr1642boost",
        r"r18(43|xx)": "xwr1843boost",
        r"r(12|14|22)(43|xx)": "xwr1443boost",
    },
}


def named_board(text: str, is_60_ghz: bool) -> str | None:
    found = (name for pattern, name in NAMES[is_60_ghz].items() if re.search(pattern, text.lower()))
    return next(found, None)
