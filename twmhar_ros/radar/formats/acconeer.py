"""Acconeer's A121, as the Exploration Tool saves it in HDF5."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.description import SPEED_OF_LIGHT_M_S, Radar
from twmhar_ros.radar.formats.arrays import array_frames
from twmhar_ros.radar.formats.capture import Capture, Hints, chosen
from twmhar_ros.radar.formats.profiles import profile_conversion, pulsed_radar, to_sweeps
from twmhar_ros.radar.loops import join_loops
from twmhar_ros.radar.stamps import rate_of

CARRIER_HZ = 60.5e9
POINT_M = 0.0025
# The width of an echo at half its height, by profile.
PULSE_WIDTHS_M = {1: 0.04, 2: 0.07, 3: 0.14, 4: 0.19, 5: 0.32}
SLOPE_FRAMES = 20


@dataclass(frozen=True)
class Stretch:
    """The points of one subsweep."""

    result: h5py.Group
    points: slice
    ranges_m: np.ndarray
    bandwidth_hz: float

    def sweeps(self) -> Iterator[np.ndarray]:
        frames = array_frames(self.result["frame"], ("frames", "loops", "bins"))
        return (frame[:, self.points] for frame in frames)

    def flattening(self) -> np.ndarray:
        """An echo's phase runs on from point to point, which would move it out of the band."""
        first = np.concatenate(
            [a for a, _ in zip(self.sweeps(), range(SLOPE_FRAMES), strict=False)]
        )
        slope = np.angle(np.vdot(first[:, :-1], first[:, 1:]))
        return np.exp(-1j * slope * np.arange(len(self.ranges_m)))


def recognises(path: Path) -> bool:
    if not path.is_file() or not h5py.is_hdf5(path):
        return False
    with h5py.File(path) as file:
        return "server_info" in file or "sensor_config_dump" in file


def read(path: Path, radar: Radar | None, hints: Hints) -> Capture:
    file = h5py.File(path)
    if "server_info" not in file:
        raise InputError(
            "is from an A111, and only the A121 is read as it stands; for the IQ service, give "
            "--key data --axes frames,rx,bins --bin-m --first-bin-m --carrier-hz and --radar"
        )
    sensors = _sensors(file)
    stretches = sensors[chosen(list(sensors), hints.key, "sensors and sessions")]
    stretches.sort(key=lambda stretch: stretch.ranges_m[0])
    results = [stretch.result for stretch in stretches]
    count = min(len(result[name]) for result in results for name in ("frame", "tick"))
    if not count:
        raise InputError("holds no whole frame")
    ticks = np.unwrap(results[0]["tick"][:count].astype(float), period=2**32)
    times_s = (ticks - ticks[0]) / json.loads(file["server_info"][()])["ticks_per_second"]
    ranges_m = np.concatenate([stretch.ranges_m for stretch in stretches])
    # Where subsweeps overlap, their phases are unrelated, so only the first is kept.
    kept = np.append(True, ranges_m[1:] > np.maximum.accumulate(ranges_m)[:-1])
    radar = radar or pulsed_radar(
        CARRIER_HZ,
        min(stretch.bandwidth_hz for stretch in stretches),
        ranges_m,
        hints.frame_rate_hz or rate_of(times_s),
    )
    conversion = profile_conversion(ranges_m[kept], radar, CARRIER_HZ)
    flattenings = np.concatenate([stretch.flattening() for stretch in stretches])

    def frames() -> Iterator[np.ndarray]:
        for _, *parts in zip(range(count), *(each.sweeps() for each in stretches), strict=False):
            profile = np.concatenate([_joined(sweeps) for sweeps in parts]) * flattenings
            yield to_sweeps(profile[None, None, kept], conversion)

    saturated = np.any([result["data_saturated"][:count] for result in results], axis=0).sum()
    notes = [f"the sensor marked {saturated} frames as saturated"] if saturated else []
    return Capture(radar, count, frames, times_s, notes)


def _joined(sweeps: np.ndarray) -> np.ndarray:
    spectra = np.fft.ifft(sweeps)[:, None, None]
    return np.fft.fft(join_loops(spectra, in_turn=False)[0, 0])


def _sensors(file: h5py.File) -> dict[str, list[Stretch]]:
    """Older files hold one session, and newer ones a list of them."""
    sessions = dict(file["sessions"]) if "sessions" in file else {"session_0": file["session"]}
    sensors: dict[str, list[Stretch]] = {}
    for name, session in sessions.items():
        for number, group in enumerate(json.loads(session["session_config"][()])["groups"]):
            for entry in session[f"group_{number}"].values():
                sensor = str(entry["sensor_id"][()])
                if stretches := list(_stretches(entry, group[sensor]["subsweeps"])):
                    sensors.setdefault(f"{name}-sensor_{sensor}", []).extend(stretches)
    return sensors


def _stretches(entry: h5py.Group, subsweeps: list[dict]) -> Iterator[Stretch]:
    point_m = json.loads(entry["metadata"][()]).get("base_step_length_m", POINT_M)
    first = 0
    for subsweep in subsweeps:
        count, step = subsweep["num_points"], subsweep["step_length"]
        if subsweep.get("enable_tx", True) and not subsweep.get("enable_loopback"):
            width_m = PULSE_WIDTHS_M[int(str(subsweep["profile"]).removeprefix("PROFILE_"))]
            yield Stretch(
                entry["result"],
                slice(first, first + count),
                (subsweep["start_point"] + step * np.arange(count)) * point_m,
                SPEED_OF_LIGHT_M_S / max(width_m, 2 * step * point_m),
            )
        first += count
