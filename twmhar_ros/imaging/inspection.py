"""A first look at a recording: is the radar working, and is it described rightly?"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.imaging.calibration.gates import Profiles
from twmhar_ros.imaging.calibration.stated_wall import wall_report
from twmhar_ros.imaging.health import dead_channels
from twmhar_ros.imaging.integrity import FrameIntegrity
from twmhar_ros.imaging.sight import MIRRORED, is_mirrored
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.frames import Frame, as_complex, is_saturated

PICTURE_ROWS = 600


@dataclass(frozen=True)
class Inspection:
    facts: dict[str, str]
    problems: list[str]
    channel_power: np.ndarray  # [tx, rx]
    profile_power: np.ndarray  # [bins]
    change_power: np.ndarray  # [bins]
    change_over_time: np.ndarray  # [rows, bins]


def inspect(radar: Radar, frames: Iterable[Frame], count: int) -> Inspection:
    window = np.hanning(radar.sweep.samples + 2)[1:-1]
    power, change = np.zeros((2, *radar.frame_shape))
    total = np.zeros(radar.frame_shape, complex)
    over_time = np.zeros((min(count, PICTURE_ROWS), radar.sweep.samples))
    tally: Counter[str] = Counter()
    refused: Counter[str] = Counter()
    integrity, to_profiles = FrameIntegrity(radar), Profiles(radar)
    first = previous = last_profiles = None
    for index, frame in enumerate(frames):
        tally["lost"] += max(0, frame.sequence - previous.sequence - 1) if previous else 0
        first, previous = first or frame, frame
        try:
            with np.errstate(over="ignore"):
                tally["saturated"] += is_saturated(as_complex(frame.samples, radar))
            samples = integrity.usable(frame.samples)
        except InputError as error:
            refused[str(error)] += 1
            continue
        tally["usable"] += 1
        profiles = to_profiles(samples)
        power += np.abs(profiles) ** 2
        total += profiles
        if last_profiles is not None:
            step = np.abs(profiles - last_profiles) ** 2 / 2
            change += step
            row = over_time[index * len(over_time) // count]
            np.maximum(row, step.mean(axis=(0, 1)), out=row)
        last_profiles = profiles
    problems = [f"{n} of {count} frames are unusable: {why}" for why, n in refused.most_common()]
    if tally["usable"] < 2 or not first or not previous:
        raise InputError("; ".join(["fewer than two frames are usable", *problems]))
    power, change = power / tally["usable"], change / (tally["usable"] - 1)
    profile_power, change_power = power.mean(axis=(0, 1)), change.mean(axis=(0, 1))
    range_m = np.arange(radar.sweep.samples) * radar.sweep.range_resolution_m
    in_area = (range_m >= radar.area.x_m[0]) & (
        range_m <= radar.area.x_m[1] + radar.sweep.range_resolution_m
    )
    noise_power = np.median(change_power[in_area]) + 1e-300
    facts = {
        "shape": f"{count} frames of {' x '.join(map(str, radar.frame_shape))} (tx x rx x "
        f"samples), {first.samples.dtype}",
        "rate": f"{radar.frame_rate_hz:g} Hz stated, so {count / radar.frame_rate_hz:.2f} s",
        "noise": f"{np.sqrt(noise_power / np.square(window).sum()):.3g} RMS in a sample",
        "strongest echo": f"{10 * np.log10(profile_power.max() / noise_power + 1e-30):.0f} dB over "
        f"the noise, at {range_m[profile_power.argmax()]:.2f} m",
    }
    if radar.wall and radar.frame_shape[:2] != (1, 1):
        facts["wall"] = wall_report(total, radar)
    problems += [
        f"{tally[kind]} frames are {kind}" for kind in ("lost", "saturated") if tally[kind]
    ]
    if first.time_s is not None and previous.time_s is not None and previous.time_s > first.time_s:
        rate_hz = (count - 1 + tally["lost"]) / (previous.time_s - first.time_s)
        facts["rate"] += f"; {rate_hz:.2f} Hz by the stamps"
        problems += ["the stamps disagree with frame_rate_hz"] * (
            abs(rate_hz / radar.frame_rate_hz - 1) > 0.03
        )
    if dead := np.argwhere(dead_channels(power.sum(axis=-1), change.sum(axis=-1))).tolist():
        problems.append(f"dead channels, as [tx, rx]: {dead}")
    if is_mirrored(radar, profile_power):
        problems.append(MIRRORED)
    return Inspection(facts, problems, power.sum(axis=-1), profile_power, change_power, over_time)
