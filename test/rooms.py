"""Long scenes at little cost: a small room, and a small radar that has no weights."""

import math

from support import RADAR, radar_with, scene

from twmhar_ros.occupants.results import Status

SMALL = radar_with(
    sweep={"samples": 64},
    frame_rate_hz=10,
    antennas={"tx": RADAR.antennas.tx[1:2], "rx": RADAR.antennas.rx},
    area={"x_m": (0.5, 7.5), "y_m": (-2, 2)},
)


def small_scene(*people, **values):
    return scene(*people, **{"radar": SMALL, "background_frames": 0, "duration_s": 20} | values)


def near(result, x_m, y_m):
    return [each for each in result.occupants if math.dist(each.position_m[:2], (x_m, y_m)) < 0.75]


def is_clear(result):
    return result.status == Status.OK and not result.occupants


def ids(results):
    return {tuple(each.id for each in result.occupants) for result in results}


def kinds(results):
    return [event.kind for result in results for event in result.events]
