"""Joint angles over time for each activity."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from twmhar_ros.simulation import body as b
from twmhar_ros.simulation.draws import Wander, log_uniform
from twmhar_ros.simulation.postures import draw_posture, set_arm
from twmhar_ros.simulation.scenario import POSTURES, Step

SIDES = np.array([0, np.pi])
# Arm ranges in degrees, and the angles that swing: overhead, at the shoulder, beckoning,
# flapping, and two with the forearm alone.
_WAVES = (
    (((0, 30), (115, 160), (60, 90), (15, 50)), (b.ARM_SPREAD, b.ELBOW)),
    (((10, 40), (55, 95), (70, 100), (75, 105)), (b.ELBOW,)),
    (((45, 95), (0, 35), (-20, 20), (50, 90)), (b.ELBOW, b.ARM_FLEX)),
    (((0, 30), (60, 100), (0, 60), (5, 30)), (b.ARM_SPREAD,)),
    (((45, 90), (10, 45), (-30, 20), (70, 100)), (b.ARM_TURN, b.ARM_SPREAD)),
    (((10, 45), (5, 35), (-10, 40), (95, 130)), (b.ARM_TURN, b.ELBOW)),
)
# One forearm, lifted by someone who has little strength left.
_WEAK_WAVE = ((10, 60), (10, 40), (-20, 20), (50, 90)), (b.ELBOW, b.ARM_TURN)


@dataclass(frozen=True)
class Behaviour:
    angles: Callable[[np.ndarray], np.ndarray]  # from times in seconds to [times, angles]
    speed_m_s: float = 0.0
    on_feet: bool = False
    on_floor: bool = False


def draw_behaviour(rng: np.random.Generator, step: Step, leg_m: float) -> Behaviour:
    posture = step.posture or str(rng.choice(POSTURES.get(step.activity, ("standing",))))
    rest = draw_posture(rng, posture)
    if step.activity == "walking":
        return _walk(rng, rest, leg_m)
    if step.activity == "crawling":
        return _crawl(rng, rest, posture == "belly")
    on_floor = posture not in ("standing", "chair", "stool")
    # Captured people who sit or stand move their chests at 2 to 17 cm/s, and so do the lively here.
    restlessness = rng.uniform(0.8, 2) if rng.random() < 0.6 else log_uniform(rng, 0.03, 1)
    restlessness *= (not step.still) * (0.5 if step.activity in ("lying", "falling") else 1)
    if step.activity == "waving":
        weak = posture in ("supine", "slumped")
        angles = _wave(
            rng, _fidget(rng, rest, rng.uniform(0.3, 2) / (1 + 4 * weak), on_floor), weak
        )
    else:
        angles = _fidget(rng, rest, restlessness, on_floor)
    return Behaviour(angles, on_feet=posture == "standing", on_floor=on_floor)


def _fidget(
    rng: np.random.Generator, rest: np.ndarray, restlessness: float, on_floor: bool
) -> Callable[[np.ndarray], np.ndarray]:
    """Slow sway everywhere, and now and then a gesture of the arms, the trunk or the legs."""
    sway, gesture = Wander(rng, b.ANGLE_COUNT, 0.03, 0.5), Wander(rng, b.ANGLE_COUNT, 0.1, 1.0)
    bursts = Wander(rng, 1, 0.05, 0.25)
    sway_rad, gesture_rad = np.full(b.ANGLE_COUNT, 0.05), np.zeros(b.ANGLE_COUNT)
    sway_rad[[b.PITCH, b.LEAN, b.LIFT_M]] = 0.004 if on_floor else 0.015, 0.015, 0
    sway_rad[b.YAW], sway_rad[b.NOD] = 0.01 if on_floor else 0.1, 0.12
    sway_rad[b.HIP_FLEX] = sway_rad[b.HIP_SPREAD] = 0.015
    if rng.random() < 0.75:
        gesture_rad[[b.BEND, b.TWIST, b.LEAN, b.PITCH]] = rng.random(4) * (0.25, 0.3, 0.08, 0.06)
    if rng.random() < 0.5:
        gesture_rad[b.KNEE], gesture_rad[b.HIP_SPREAD] = rng.random((2, 2)) * [[0.15], [0.06]]
    if rng.random() < 0.6:
        gesture_rad[b.ELBOW], gesture_rad[b.ARM_TURN] = rng.uniform(0, 0.35, (2, 2))
        gesture_rad[b.ARM_FLEX] = rng.uniform(0, 0.15, 2)

    def angles(time_s: np.ndarray) -> np.ndarray:
        burst = 0.5 + 0.5 * np.tanh(2 * bursts(time_s))
        return rest + restlessness * (
            sway_rad * sway(time_s) + gesture_rad * burst * gesture(time_s)
        )

    return angles


def _wave(
    rng: np.random.Generator, fidget: Callable[[np.ndarray], np.ndarray], weak: bool
) -> Callable[[np.ndarray], np.ndarray]:
    raised, swing_rad = np.full(b.ANGLE_COUNT, np.nan), np.zeros(b.ANGLE_COUNT)
    phase = rng.normal(0, 0.4, b.ANGLE_COUNT) + rng.uniform(0, 2 * np.pi)
    ranges_deg, swinging = _WEAK_WAVE if weak else _WAVES[rng.integers(len(_WAVES))]
    for side in (0, 1) if rng.random() < 0.45 and not weak else (int(rng.integers(2)),):
        set_arm(rng, raised, side, ranges_deg)
        for column in swinging:
            swing_rad[column.start + side] = rng.uniform(0.3, 0.75) / len(swinging) ** 0.5
    rate_hz, tempo = rng.uniform(0.6, 2.2) / (1 + weak), Wander(rng, 2, 0.05, 0.3)

    def angles(time_s: np.ndarray) -> np.ndarray:
        lag, vigour = tempo(time_s).T[..., None]
        swing = np.sin(2 * np.pi * rate_hz * time_s[:, None] + phase + 0.6 * lag)
        held = np.where(np.isnan(raised), fidget(time_s), raised)
        return held + swing_rad * (1 + 0.3 * vigour) * swing

    return angles


def _walk(rng: np.random.Generator, rest: np.ndarray, leg_m: float) -> Behaviour:
    speed_m_s = rng.uniform(0.35, 1.6)
    stride_hz = (0.55 + 0.3 * speed_m_s) * rng.uniform(0.9, 1.1)
    # The stance foot stays put when each step is as long as the legs' scissor.
    hip_rad = np.arcsin(min(0.5, speed_m_s / stride_hz / (4 * leg_m)))
    knee_rad, arm_rad = rng.uniform(0.7, 1.1), hip_rad * rng.uniform(0.2, 1.1)
    start, fidget = rng.uniform(0, 2 * np.pi), _fidget(rng, rest, 0.3, False)

    def angles(time_s: np.ndarray) -> np.ndarray:
        phase = 2 * np.pi * stride_hz * time_s[:, None] + start + SIDES
        pose = fidget(time_s)
        lift = np.maximum(np.cos(phase + 0.4), 0) ** 2
        pose[:, b.HIP_FLEX] = pose[:, [b.PITCH]] + 0.05 + hip_rad * np.sin(phase) + 0.3 * lift
        pose[:, b.KNEE] = 0.1 + knee_rad * lift
        pose[:, b.HIP_SPREAD] *= 0.3
        pose[:, b.ARM_FLEX] -= arm_rad * np.sin(phase)
        pose[:, b.TWIST] -= 0.25 * hip_rad * np.sin(phase[:, 0])
        pose[:, b.LEAN] += 0.025 * np.cos(phase[:, 0])
        return pose

    return Behaviour(angles, speed_m_s, on_feet=True)


def _crawl(rng: np.random.Generator, rest: np.ndarray, on_belly: bool) -> Behaviour:
    speed_m_s = rng.uniform(0.12, 0.45) if on_belly else rng.uniform(0.2, 0.7)
    stride_hz = (0.35 + 0.7 * speed_m_s) * rng.uniform(0.85, 1.15)
    reach_rad, start = rng.uniform(0.25, 0.45), rng.uniform(0, 2 * np.pi)
    fidget = _fidget(rng, rest, 0.5, True)

    def angles(time_s: np.ndarray) -> np.ndarray:
        phase = 2 * np.pi * stride_hz * time_s[:, None] + start + SIDES
        pose, reach = fidget(time_s), reach_rad * np.sin(phase)
        pose[:, b.HIP_SPREAD if on_belly else b.HIP_FLEX] += reach
        pose[:, b.KNEE] += reach
        pose[:, b.ARM_FLEX] -= reach
        pose[:, b.ELBOW] += 0.5 * np.maximum(-np.cos(phase), 0) ** 2
        pose[:, b.ROLL] += (0.2 if on_belly else 0.06) * np.sin(phase[:, 0])
        return pose

    return Behaviour(angles, speed_m_s * (-0.7 if rng.random() < 0.15 else 1), on_floor=True)
