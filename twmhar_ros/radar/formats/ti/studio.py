"""mmWave Studio's settings: its exported JSON, its log of a capture, and its Lua scripts."""

import json
import re
from pathlib import Path
from typing import Any

from twmhar_ros.radar.formats.ti.settings import ChipSettings, Chirp, Framing, Profile

ALL_LANES = 0b1111


def read_json(path: Path, text: str) -> ChipSettings:
    settings = ChipSettings(path.name, by_studio=True)
    device, *others = json.loads(text)["mmWaveDevices"]
    radio, capture = device["rfConfig"], device["rawDataCaptureConfig"]
    if others or "advanced" in radio.get("waveformType", "").lower():
        raise settings.refusal("uses several chips, or subframes")
    if radio.get("rlBpmChirps"):
        raise settings.refusal("codes its transmitters by phase")
    settings.rx_mask = _mask(radio["rlChanCfg_t"]["rxChannelEn"])
    converter = radio["rlAdcOutCfg_t"]["fmt"]
    settings.set_converter(converter["b2AdcBits"], converter["b2AdcOutFmt"])
    for profile in (each["rlProfileCfg_t"] for each in radio["rlProfiles"]):
        settings.profiles[profile["profileId"]] = Profile(
            profile["startFreqConst_GHz"],
            profile["adcStartTimeConst_usec"],
            profile["freqSlopeConst_MHz_usec"],
            profile["numAdcSamples"],
            profile["digOutSampleRate"],
        )
    for chirp in (each["rlChirpCfg_t"] for each in radio["rlChirps"]):
        changes = ("startFreqVar", "freqSlopeVar", "adcStartTimeVar")
        is_varied = any(value for key, value in chirp.items() if key.startswith(changes))
        settings.set_chirps(
            chirp["chirpStartIdx"],
            chirp["chirpEndIdx"],
            Chirp(chirp["profileId"], _mask(chirp["txEnable"]), is_varied),
        )
    keys = ("chirpStartIdx", "chirpEndIdx", "numLoops", "numFrames", "framePeriodicity_msec")
    settings.framing = Framing(*(radio["rlFrameCfg_t"][key] for key in keys))
    settings.q_first = bool(capture["rlDevDataFmtCfg_t"]["iqSwapSel"])
    settings.four_lanes = _mask(capture.get("rlDevLaneEnable_t", {}).get("laneEn", 0)) == ALL_LANES
    return settings


def _mask(value: Any) -> int:
    return int(str(value), 0)


def read_log(path: Path, text: str) -> ChipSettings:
    """The log holds a whole sitting, in the chip's own units, so the last of each command holds."""
    settings = ChipSettings(path.name, by_studio=True)
    settings.platform = " ".join(re.findall(r"select_chip_version,(\w+)", text)[-1:])
    step_ghz = (2.7 if re.search(r"6[48]43", settings.platform) else 3.6) / 2**26
    for command, numbers in re.findall(r"API:(\w+),([-\d,]+),\s*$", text, re.MULTILINE):
        match command, [int(number) for number in numbers.split(",")]:
            case "ChannelConfig", [_, rx_mask, *_]:
                settings.rx_mask = rx_mask
            case "DataFmtConfig", [_, bits, form, q_first, *_]:
                settings.set_converter(bits, form)
                settings.q_first = bool(q_first)
            case "LaneConfig", [lanes, *_]:
                settings.four_lanes = lanes == ALL_LANES
            case "ProfileConfig", [number, start, _, adc, _, _, _, slope, _, samples, rate, *_]:
                slope_mhz_us = slope * step_ghz * 900e3
                profile = Profile(start * step_ghz, adc / 100, slope_mhz_us, samples, rate)
                settings.profiles[number] = profile
            case "ChirpConfig", [first, last, number, start, slope, _, adc, tx_mask, *_]:
                settings.set_chirps(first, last, Chirp(number, tx_mask, any((start, slope, adc))))
            case "FrameConfig", [first, last, frames, loops, period, *_]:
                settings.framing = Framing(first, last, loops, frames, period * 5e-6)
    return settings


def read_lua(path: Path, text: str) -> ChipSettings:
    """The script is never run, so only numbers, and names that are set once to one, are known."""
    settings = ChipSettings(path.name, by_studio=True)
    text = re.sub(r"--\[\[.*?\]\]|--[^\n]*", "", text, flags=re.DOTALL)
    settings.platform = " ".join(re.findall(r'SelectChipVersion\("(\w+)', text))
    names: dict[str, str] = {}
    for name, value in re.findall(r"^\s*(?:local\s+)?(\w+)\s*=\s*([^\n;]+)", text, re.MULTILINE):
        names[name] = "unknown" if name in names else value.strip()
    seen: dict[tuple[str, float], list[float]] = {}
    commands = "ChanNAdcConfig|LVDSLaneConfig|ProfileConfig|ChirpConfig|FrameConfig"
    for command, arguments in re.findall(rf"ar1\.({commands})\(([^)]*)\)", text):
        words = [word.strip() for word in arguments.split(",")]
        try:
            values = [float(names.get(word, word)) for word in words]
        except ValueError:
            raise settings.refusal(f"works out the values of {command} as it runs") from None
        number = values[0] if command in ("ProfileConfig", "ChirpConfig") else 0
        if seen.setdefault((command, number), values) != values:
            raise settings.refusal(f"chooses between several of {command} as it runs")
        _apply_lua(settings, command, values)
    return settings


def _apply_lua(settings: ChipSettings, command: str, values: list[float]) -> None:
    match command, values:
        case "ChanNAdcConfig", [_, _, _, *receivers, bits, form, q_first]:
            settings.rx_mask, settings.q_first = _flags(receivers), bool(q_first)
            settings.set_converter(bits, form)
        case "LVDSLaneConfig", [_, *lanes, _, _, _]:
            settings.four_lanes = _flags(lanes) == ALL_LANES
        case "ProfileConfig", [number, start, _, adc, *_, slope, _, samples, rate, _, _, _]:
            settings.profiles[int(number)] = Profile(start, adc, slope, samples, rate)
        case "ChirpConfig", [first, last, number, start, slope, _, adc, *transmitters]:
            chirp = Chirp(int(number), _flags(transmitters), any((start, slope, adc)))
            settings.set_chirps(first, last, chirp)
        case "FrameConfig", [first, last, frames, loops, period_ms, *_]:
            settings.framing = Framing(first, last, loops, frames, period_ms)


def _flags(flags: list[float]) -> int:
    return sum(int(flag) << bit for bit, flag in enumerate(flags))
