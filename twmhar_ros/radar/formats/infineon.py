"""Infineon's BGT60 radars, as Radar Fusion and ifxdaq record them: an array and its settings."""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from twmhar_ros.errors import InputError
from twmhar_ros.radar.description import Radar
from twmhar_ros.radar.formats.arrays import NumpyFile, array_frames
from twmhar_ros.radar.formats.capture import Capture, Hints, chosen, described
from twmhar_ros.radar.loops import join_loops

FRAMES_FILE, CONFIG_FILE, STAMPS_FILE = "radar.npy", "config.json", "radar_timestamp.csv"
# The BGT60TR13C's receivers make an L, given as (left, up) from its corner.
RECEIVERS_M = {1: (-0.0025, 0), 2: (0, -0.0025), 3: (0, 0)}


def recognises(path: Path) -> bool:
    return bool(_folders(path))


def read(path: Path, radar: Radar | None, hints: Hints) -> Capture:
    folders = {folder.name: folder for folder in _folders(path)}
    folder = folders[chosen(sorted(folders), hints.key, "radars")]
    settings = hints.settings or folder / CONFIG_FILE
    config = json.loads(settings.read_bytes())["device_config"]["fmcw_single_shape"]
    transmitters, receivers = _antennas(config, "tx"), _antennas(config, "rx")
    tx = len(transmitters) if config.get("mimo_mode") == "tdm" else 1
    stated = tx * len(receivers), config["num_chirps_per_frame"], config["num_samples_per_chirp"]
    array = NumpyFile(folder / FRAMES_FILE)
    if array.shape[1:] != stated:
        raise InputError(
            f"{FRAMES_FILE} holds frames of {list(array.shape[1:])}, but {settings.name} gives "
            f"{list(stated)} antennas, chirps and samples"
        )
    notes = []
    if radar is None:
        radar = _described(config, transmitters, receivers, hints)
        if len(receivers) > 1:
            notes.append("the antennas are taken to be an upright BGT60TR13C's; or give --radar")

    def frames() -> Iterator[np.ndarray]:
        for chirps in array_frames(array, ("frames", "channels", "loops", "samples")):
            yield join_loops(chirps.reshape(len(chirps), tx, len(receivers), -1), in_turn=True)

    times_s = None
    if (folder / STAMPS_FILE).exists():
        stamps = np.genfromtxt(folder / STAMPS_FILE, delimiter=",", usecols=[-1], ndmin=1)
        times_s = stamps[np.isfinite(stamps)]
        if len(times_s) != array.shape[0]:
            notes.append(f"{STAMPS_FILE} does not stamp each frame once, and is left out")
            times_s = None
    return Capture(radar, array.shape[0], frames, times_s, notes)


def _folders(path: Path) -> list[Path]:
    """The user may name the array, its folder, or the recording that holds one for each radar."""
    if path.is_file():
        is_ours = path.name in (FRAMES_FILE, CONFIG_FILE) and (path.parent / CONFIG_FILE).exists()
        return [path.parent] if is_ours else []
    return [file.parent for up in ("", "RadarIfx*/") for file in path.glob(up + FRAMES_FILE)]


def _antennas(config: dict, kind: str) -> list[int]:
    if f"{kind}_mask" in config:
        return [bit + 1 for bit in range(4) if config[f"{kind}_mask"] >> bit & 1]
    return sorted(config[f"{kind}_antennas"])


def _described(config: dict, transmitters: list[int], receivers: list[int], hints: Hints) -> Radar:
    if transmitters != [1] or not set(receivers) <= set(RECEIVERS_M):
        raise InputError("only the BGT60TR13C's antennas are known; give --radar")
    # Older tools name the band's ends differently.
    start, end = ("lower", "upper") if "lower_frequency_Hz" in config else ("start", "end")
    sweep = {
        "start_frequency_hz": config[f"{start}_frequency_Hz"],
        "bandwidth_hz": config[f"{end}_frequency_Hz"] - config[f"{start}_frequency_Hz"],
        "samples": config["num_samples_per_chirp"],
        "sample_type": "real",
    }
    rate_hz = hints.frame_rate_hz or round(1 / config["frame_repetition_time_s"], 4)
    return described(sweep, rate_hz, rx_m=[RECEIVERS_M[number] for number in receivers])
