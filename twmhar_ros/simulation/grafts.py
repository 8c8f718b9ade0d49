"""Puts one motion's trunk and arms on another's legs.

Few performers were captured, and a network would otherwise tell sitting from standing by whose
gestures they are.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from twmhar_ros import skeleton as sk
from twmhar_ros.simulation import body
from twmhar_ros.simulation.clips import Clip


def grafted_clips(legs: Iterator[Clip], loop: Clip) -> Iterator[Clip]:
    """`legs` face +x. All above the pelvis comes from `loop`, turned to face that way too."""
    turn_rad = np.pi / 2 - np.angle(body.leftward(loop.joints_m.mean(axis=0)))
    upper_m = loop.joints_m[:, sk.SPINE :] - loop.joints_m[:, [sk.PELVIS]]
    upper_m = upper_m @ body.rotation(2, np.array([turn_rad]))[0].T
    for clip in legs:
        joints_m, samples = clip.joints_m.copy(), np.arange(len(clip.joints_m))
        joints_m[:, sk.SPINE :] = joints_m[:, [sk.PELVIS]] + upper_m.take(samples, 0, mode="wrap")
        joints_m[..., 2] = np.maximum(joints_m[..., 2], body.CLEARANCE_M)
        upper_m = np.roll(upper_m, -len(samples), axis=0)
        yield replace(clip, joints_m=joints_m)
